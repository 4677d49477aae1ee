/* The tuner's side of one worker: orders, replies and time limits. */
#ifndef RUNNER_WORKER_H
#define RUNNER_WORKER_H

#include "runner/process.h"
#include "runner/protocol.h"
#include "runner/runner.h"

typedef enum worker_state {
    WORKER_ABSENT,
    WORKER_STARTING,
    WORKER_IDLE,
    WORKER_BUILDING,
    WORKER_HOLDING, /* it has built its job, and waits for the device */
    WORKER_MEASURING,
    WORKER_RETIRED /* it could not start */
} worker_state;

/* What all workers of a pool share. */
typedef struct crew {
    runner *owner;
    char *program;
    bool on_cpu;
    bool short_of_memory; /* the device has no room for workers that stand by */
} crew;

typedef struct worker {
    crew *shared;
    bool builds, has_device;
    bool reused; /* it came from the reserve */
    worker_state state;
    process running;
    job *work;
    activity_message latest;
    double seconds_left;
    double build_started, build_seconds;
} worker;

/* A failure retires the worker. */
hone_status worker_start(worker *hand);

/* MESSAGE_BUILD or MESSAGE_MEASURE. */
hone_status worker_order(worker *hand, message_kind kind, job *work);

/* Handles one message, or the worker's death. Fails, and retires it, if it could not start. */
hone_status worker_listen(worker *hand);

/* Counts time against what it is doing, and ends it past the limit. Fails like worker_listen. */
hone_status worker_charge(worker *hand, double seconds);

/* Passes the process to the reserve, or else kills it without waiting. worker_stop must follow. */
void worker_dismiss(worker *hand);

/* Ends the process. Its job, if any, goes back to waiting. */
void worker_stop(worker *hand);

static inline bool worker_is_busy(const worker *hand) {
    return hand->state == WORKER_STARTING || hand->state == WORKER_BUILDING ||
           hand->state == WORKER_MEASURING;
}

#endif
