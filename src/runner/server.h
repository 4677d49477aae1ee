/* A server runs one local runner for a search that is on another thread or machine.
 *
 * The search sends OPEN, and then the other requests in any order. The server answers each JOB
 * with DONE, which for a reference follows its outputs. A server that cannot go on sends FAILED and
 * disconnects. DESCRIBE takes a connection of its own. */
#ifndef RUNNER_SERVER_H
#define RUNNER_SERVER_H

#include "runner/runner.h"
#include "runner/worker_protocol.h"

#include <sched.h>

enum {
    HOST_BYTES = 72
};

typedef enum server_message_kind {
    SERVER_DESCRIBE = 1,
    SERVER_OPEN,
    SERVER_DATA,
    SERVER_ADMIT,
    SERVER_BEST,
    SERVER_JOB,
    SERVER_ABANDON, /* answered with ABANDON, after the jobs that had finished */
    SERVER_DONE,
    SERVER_FAILED
} server_message_kind;

/* Serves until the other side disconnects, and closes the socket. Only a caller in this process can
 * share its memory. */
void server_run(int socket, bool same_process);

typedef struct open_request {
    setup_message setup;
    size_t jobs, sharers;
    uint64_t device_lock_key;
    double launch_limit_s, build_limit_s;
} open_request;

/* The host, cores and devices of one rank. */
typedef struct rank_info {
    char host[HOST_BYTES];
    cpu_set_t cores;
    const hone_device **devices;
    size_t device_count;
} rank_info;

hone_status rank_info_describe(arena *memory, rank_info *here);

server_message_kind wire_server_kind(wire *message, server_message_kind kind);
void wire_open(wire *message, open_request *request);

/* Received devices can be asked about, but not opened. */
void wire_rank_info(wire *message, rank_info *described);

/* The status and message of a FAILED whose kind has been read. */
hone_status wire_take_failure(wire *message);

/* Sends the next piece from `*at` on of the data that a search starts with, or else of the outputs
 * that a reference computes. False after the last. */
bool wire_next_data(wire *message, const workload *data, bool computed, size_t *at);

/* Takes such a piece, whose kind has been read. */
hone_status wire_take_data(wire *message, const workload *data);

#endif
