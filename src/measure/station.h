/* A station runs one pool for a search that is on another thread or machine.
 *
 * The search sends OPEN, and then the other requests in any order. The station answers each JOB
 * with DONE, which for a reference follows its outputs. A station that cannot go on says FAILED and
 * hangs up. DESCRIBE is a conversation of its own. */
#ifndef MEASURE_STATION_H
#define MEASURE_STATION_H

#include "measure/pool.h"

#include <sched.h>

enum {
    HOST_BYTES = 72
};

typedef enum station_word {
    STATION_DESCRIBE = 1,
    STATION_OPEN,
    STATION_DATA,
    STATION_ADMIT,
    STATION_BEST,
    STATION_JOB,
    STATION_ABANDON, /* answered in kind, after the jobs that had finished */
    STATION_DONE,
    STATION_FAILED
} station_word;

/* Serves until the other side hangs up, and closes the socket. Only a caller in this process can
 * share its memory. */
void station_serve(int socket, bool same_process);

typedef struct open_request {
    setup_message setup;
    size_t jobs, sharers;
    uint64_t gate_key;
    double launch_limit_s, build_limit_s;
} open_request;

/* What one process of a cluster has to offer. */
typedef struct site {
    char host[HOST_BYTES];
    cpu_set_t cores;
    const hone_device **devices;
    size_t device_count;
} site;

hone_status site_describe(arena *memory, site *here);

station_word wire_word(wire *message, station_word word);
void wire_open(wire *message, open_request *request);

/* Received devices can be asked about, but not opened. */
void wire_site(wire *message, site *described);

/* What a FAILED, whose word has been read, says. */
hone_status wire_take_failure(wire *message);

/* Sends the next piece from `*at` on of the data that a search starts with, or else of the outputs
 * that a reference computes. False after the last. */
bool wire_next_data(wire *message, const workload *data, bool computed, size_t *at);

/* Takes such a piece, whose word has been read. */
hone_status wire_take_data(wire *message, const workload *data);

#endif
