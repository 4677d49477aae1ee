/* Whether a launch left the right data behind. */
#ifndef MEASURE_CHECK_BUFFERS_H
#define MEASURE_CHECK_BUFFERS_H

#include "measure/launch.h"

/* These mark the measurement wrong; a failed status means that the device failed. */
hone_status check_guards(test_harness *harness, const loaded_candidate *candidate,
                         trial_result *result);
hone_status check_inputs(test_harness *harness, const trial_findings *findings,
                         trial_result *result);

/* It may launch the candidate again, and then leaves the buffers reset. */
hone_status check_outputs(trial *run, const trial_entry *entry);

/* Takes the outputs as the reference, and notes which inputs were written to. */
hone_status check_adopt_reference(test_harness *harness, const loaded_candidate *candidate,
                                  trial_findings *findings);

#endif
