/* Worker processes that build many candidates at once and time them one at a time. */
#ifndef RUNNER_LOCAL_H
#define RUNNER_LOCAL_H

#include "measure/job.h"
#include "runner/device_lock.h"

typedef struct local_runner local_runner;

typedef struct runner_settings {
    const hone_device *device;
    const workload *data; /* outlives the local_runner */
    size_t jobs;
    double launch_limit_s, build_limit_s;
    device_lock *turns; /* NULL unless other pools use the same hardware */
    size_t sharers;     /* those and this one */
} runner_settings;

/* Workers start when there is work for them. Use the pool from one thread. */
hone_status local_runner_create(const runner_settings *settings, local_runner **created);

/* Ends the workers and frees unfinished jobs. */
void local_runner_release(local_runner *workers);

/* Takes the job. */
void local_runner_submit(local_runner *workers, job *work);

/* Whether one more job would keep the workers busier. */
bool local_runner_wants_work(const local_runner *workers);
size_t local_runner_pending(const local_runner *workers);

/* Until there is a reference, candidates are built but not measured. */
typedef enum admission {
    ADMIT_ALL,
    ADMIT_NONE,
    ADMIT_NEXT_AS_DEFAULT /* the next one built becomes a TRIAL_DEFAULT, and the rest wait */
} admission;

void local_runner_set_admission(local_runner *workers, admission admitted);

/* The time to beat, which decides how many samples a candidate gets. */
void local_runner_set_best(local_runner *workers, double best_ms);
const trial_findings *local_runner_findings(const local_runner *workers);

/* Takes over which inputs are rewritten, from the pool that ran the reference. */
void local_runner_set_rewritten(local_runner *workers, const trial_findings *findings);

/* Makes local_runner_wait return once this can be read. */
void local_runner_wake_on(local_runner *workers, int descriptor);

/* Works for at most `seconds`. `finished` is a job for the caller to free, or NULL. Fails only if
 * no worker can run at all. */
hone_status local_runner_wait(local_runner *workers, double seconds, job **finished);

/* Does not wait. NULL if no job has finished. */
job *local_runner_take_finished(local_runner *workers);

/* Drops every job that has not finished. */
void local_runner_abandon(local_runner *workers);

#endif
