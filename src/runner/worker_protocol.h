/* The messages between a local runner and its workers.
 *
 * The tuner sends SETUP, then BUILD or MEASURE. The worker answers each with READY or DONE, and
 * meanwhile sends ACTIVITY, so that the tuner knows which time limit applies. A later SETUP starts
 * another run on the same device, and is followed by the descriptor of its shared memory. */
#ifndef RUNNER_WORKER_PROTOCOL_H
#define RUNNER_WORKER_PROTOCOL_H

#include "measure/job.h"
#include "runner/serialise.h"

/* Descriptors that a worker starts with. */
enum {
    WORKER_SOCKET = 3,
    WORKER_SHARED_MEMORY = 4
};

typedef enum message_kind {
    MESSAGE_SETUP = 1,
    MESSAGE_READY,
    MESSAGE_BUILD,
    MESSAGE_MEASURE,
    MESSAGE_ACTIVITY,
    MESSAGE_DONE
} message_kind;

/* Both sides must come from the same version, as structures travel as they are. */
const char *protocol_version(void);

typedef struct setup_message {
    const char *device_id, *device_name;
    const char *compile_for; /* an architecture if the worker only compiles, else "" */
    workload data;
    hone_backend backend;
} setup_message;

typedef struct ready_message {
    hone_status status;
    const char *error;
} ready_message;

/* After BUILD a worker with a device keeps the program for the next MEASURE. */
typedef struct order_message {
    trial_kind kind;
    trial_findings findings;
    double best_ms, final_seconds;
    size_t launches;
    bool warm; /* launch once as part of building */
    job_entry *entries;
    size_t count;
    bool keep;
    sized_launch *sizes;
    size_t size_count;
} order_message;

typedef struct activity_message {
    activity doing;
    size_t entry;
} activity_message;

typedef struct done_message {
    trial_findings findings;
    trial_result *results; /* when received, their logs belong to the wire */
    size_t count;
    const void *binary;
    size_t binary_bytes;
    sized_launch *sizes; /* only their times travel */
    size_t size_count;
} done_message;

/* Starts a message, or tells what a received one is. */
message_kind wire_kind(wire *message, message_kind kind);

void wire_setup(wire *message, setup_message *setup);
void wire_ready(wire *message, ready_message *ready);
void wire_order(wire *message, order_message *order);
void wire_done(wire *message, done_message *done);

#endif
