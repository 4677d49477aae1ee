/* What measures for a search: a pool on the search's own thread, or a remote runner. */
#ifndef RUNNER_RUNNER_H
#define RUNNER_RUNNER_H

#include "runner/remote.h"

typedef struct runner runner;

/* These are as in pool.h. Without `slots` it is a pool on the settings' device. */
hone_status runner_create(const runner_settings *settings, const slot_list *slots,
                          runner **created);
void runner_release(runner *workers);
void runner_submit(runner *workers, job *work);
bool runner_wants_work(const runner *workers);
size_t runner_pending(const runner *workers);
void runner_set_admission(runner *workers, admission admitted);
void runner_set_best(runner *workers, double best_ms);
const trial_findings *runner_findings(const runner *workers);
hone_status runner_wait(runner *workers, double seconds, job **finished);
job *runner_take_finished(runner *workers);
void runner_abandon(runner *workers);

#endif
