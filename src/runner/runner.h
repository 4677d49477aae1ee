/* Where candidates run. A local runner has worker processes on one device; a remote runner has a
 * server for each of several devices or MPI ranks. Use a runner from one thread.
 *
 * A submitted job belongs to the runner, and counts as pending, until it is taken back finished or
 * is abandoned. */
#ifndef RUNNER_RUNNER_H
#define RUNNER_RUNNER_H

#include "measure/job.h"
#include "runner/device_lock.h"

typedef struct runner runner;
typedef struct device_slot_list device_slot_list;

typedef struct runner_settings {
    const hone_device *device;
    const workload *data; /* outlives the runner */
    size_t jobs;          /* worker processes; 0 is in_process.h */
    double launch_limit_s, build_limit_s;
    device_lock *lock; /* NULL unless other runners use the same hardware */
    size_t sharers;    /* those and this one */
} runner_settings;

/* Until there is a reference, candidates are built but not measured. */
typedef enum admission {
    ADMIT_ALL,
    ADMIT_NONE,
    ADMIT_NEXT_AS_DEFAULT /* the next one built becomes a TRIAL_DEFAULT, and the rest wait */
} admission;

/* What a kind of runner implements. The functions below say what each does. */
typedef struct runner_operations {
    void (*submit)(runner *self, job *work);
    hone_status (*wait)(runner *self, double seconds, job **finished);
    job *(*take_finished)(runner *self);
    void (*abandon)(runner *self);
    void (*release)(runner *self);
} runner_operations;

/* The first member of each kind's own structure. */
struct runner {
    const runner_operations *operations;
    runner_settings settings;
    size_t pending, capacity; /* jobs that it holds, and that it takes to keep it busy */
    trial_findings findings;

    /* The caller sets these. */
    admission admitted;
    double best_ms; /* the time to beat, which decides how many samples a candidate gets */
};

/* Remote with `slots`, and otherwise local. Workers start when there is work for them. */
hone_status runner_create(const runner_settings *settings, const device_slot_list *slots,
                          runner **created);

static inline void runner_submit(runner *self, job *work) {
    self->pending++;
    self->operations->submit(self, work);
}

/* Works for at most `seconds`. `finished` is a job for the caller to free, or NULL. Fails only if
 * no worker can run at all. */
static inline hone_status runner_wait(runner *self, double seconds, job **finished) {
    return self->operations->wait(self, seconds, finished);
}

/* Does not wait. NULL if no job has finished. */
static inline job *runner_take_finished(runner *self) {
    return self->operations->take_finished(self);
}

/* Drops every job that has not finished. */
static inline void runner_abandon(runner *self) {
    self->operations->abandon(self);
}

/* Ends the workers and frees all pending jobs. */
static inline void runner_release(runner *self) {
    if (self) {
        self->operations->release(self);
    }
}

static inline const trial_findings *runner_findings(const runner *self) {
    return &self->findings;
}

#endif
