/* Launching a trial's candidates, and telling the tuner which time limit applies. */
#ifndef MEASURE_LAUNCH_H
#define MEASURE_LAUNCH_H

#include "measure/timing_samples.h"
#include "measure/trial.h"

/* A candidate in a trial. */
typedef struct trial_entry {
    loaded_candidate *candidate;
    trial_result *result;
    size_t index, repeats;
} trial_entry;

static inline bool entry_is_ok(const trial_entry *entry) {
    return entry->result->outcome == HONE_OUTCOME_OK;
}

void launch_announce(const trial *run, activity doing, const trial_entry *entry);

/* Whether a launch changes this input, which must then be restored before the next. */
bool launch_updates(const trial *run, size_t argument);
hone_status launch_restore_updated(trial *run);

/* Launches can share a sample only if nothing has to happen between them. */
bool launch_can_repeat(const trial *run);

/* By the device's timer, unless that is in doubt. */
double launch_trusted_ms(const trial *run, launch_span took);

hone_status launch_timed(trial *run, const trial_entry *entry, size_t launches, launch_span *took);

/* Once, on the problem's inputs and with poisoned outputs. */
hone_status launch_from_reset(trial *run, const trial_entry *entry, launch_span *took);

/* Once, on the inputs that the caller has written. */
hone_status launch_probe(trial *run, const trial_entry *entry);

#endif
