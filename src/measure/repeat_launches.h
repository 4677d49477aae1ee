/* The checks that take many launches, and so are only for a reference or a winner. */
#ifndef MEASURE_REPEAT_LAUNCHES_H
#define MEASURE_REPEAT_LAUNCHES_H

#include "measure/launch.h"

/* These mark the measurement wrong; a failed status means that the device failed. */

/* That an output just adopted repeats, and owes nothing to the memory around the buffers. */
hone_status verify_reference(trial *run, const trial_entry *entry);

/* Says so in the log of a wrong candidate, if it differs from itself as well as from given data. */
hone_status explain_mismatch_with_data(trial *run, const trial_entry *entry);

/* Compares launch after launch, under every kind of guard. With a `reference`, which may be NULL,
 * it also looks for lost terms, and may mark the reference wrong. */
hone_status verify_candidate(trial *run, const trial_entry *entry, const trial_entry *reference);

#endif
