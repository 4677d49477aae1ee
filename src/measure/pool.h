/* Worker processes that build many candidates at once and time them one at a time. */
#ifndef MEASURE_POOL_H
#define MEASURE_POOL_H

#include "measure/gate.h"
#include "measure/job.h"

typedef struct pool pool;

typedef struct pool_settings {
    const hone_device *device;
    const workload *data; /* outlives the pool */
    size_t jobs;
    double launch_limit_s, build_limit_s;
    gate *turns;    /* NULL unless other pools use the same hardware */
    size_t sharers; /* those and this one */
} pool_settings;

/* Workers start when there is work for them. Use the pool from one thread. */
hone_status pool_create(const pool_settings *settings, pool **created);

/* Ends the workers and frees unfinished jobs. */
void pool_release(pool *workers);

/* Takes the job. */
void pool_submit(pool *workers, job *work);

/* Whether one more job would keep the workers busier. */
bool pool_wants_work(const pool *workers);
size_t pool_pending(const pool *workers);

/* Until there is a reference, candidates are built but not measured. */
typedef enum admission {
    ADMIT_ALL,
    ADMIT_NONE,
    ADMIT_NEXT_AS_DEFAULT /* the next one built becomes a TRIAL_DEFAULT, and the rest wait */
} admission;

void pool_set_admission(pool *workers, admission admitted);

/* The time to beat, which decides how many samples a candidate gets. */
void pool_set_best(pool *workers, double best_ms);
const trial_findings *pool_findings(const pool *workers);

/* Takes over which inputs are rewritten, from the pool that ran the reference. */
void pool_set_rewritten(pool *workers, const trial_findings *findings);

/* Makes pool_wait return once this can be read. */
void pool_wake_on(pool *workers, int descriptor);

/* Works for at most `seconds`. `finished` is a job for the caller to free, or NULL. Fails only if
 * no worker can run at all. */
hone_status pool_wait(pool *workers, double seconds, job **finished);

/* Does not wait. NULL if no job has finished. */
job *pool_take_finished(pool *workers);

/* Drops every job that has not finished. */
void pool_abandon(pool *workers);

#endif
