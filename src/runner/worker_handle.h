/* A local runner's handle on one worker process: its jobs, replies and time limits.
 *
 * A worker goes ABSENT, STARTING, IDLE, and then for each job BUILDING, BUILT, MEASURING and IDLE
 * again. It skips the steps that another worker does. A crash or timeout makes it ABSENT. */
#ifndef RUNNER_WORKER_HANDLE_H
#define RUNNER_WORKER_HANDLE_H

#include "runner/runner.h"
#include "runner/spawn_worker.h"
#include "runner/worker_protocol.h"

typedef enum worker_state {
    WORKER_ABSENT,
    WORKER_STARTING,
    WORKER_IDLE,
    WORKER_BUILDING,
    WORKER_BUILT, /* it has built its job, and waits for the device */
    WORKER_MEASURING,
    WORKER_DISABLED /* it could not start */
} worker_state;

/* What all workers of a local runner share. */
typedef struct worker_context {
    runner *owner;
    char *program;
    bool on_cpu;
    bool short_of_memory; /* the device has no room for workers that stand by */
} worker_context;

typedef struct worker {
    worker_context *shared;
    bool builds, has_device;
    bool reused; /* it is one of the idle workers of an earlier run */
    worker_state state;
    process running;
    job *work;
    activity_message latest;
    double seconds_left;
    double build_started, build_seconds;
} worker;

/* A failure disables the worker. */
hone_status worker_start(worker *self);

/* MESSAGE_BUILD or MESSAGE_MEASURE. */
hone_status worker_send_job(worker *self, message_kind kind, job *work);

/* Handles one message, or the worker's death. Fails, and disables it, if it could not start. */
hone_status worker_receive(worker *self);

/* Counts time against what it is doing, and ends it past the limit. Fails like worker_receive. */
hone_status worker_count_time(worker *self, double seconds);

/* Keeps the process for a later run, or kills it without waiting. worker_stop must follow. */
void worker_release(worker *self);

/* Ends the process. Its job, if any, goes back to waiting. */
void worker_stop(worker *self);

static inline bool worker_is_busy(const worker *self) {
    return self->state == WORKER_STARTING || self->state == WORKER_BUILDING ||
           self->state == WORKER_MEASURING;
}

#endif
