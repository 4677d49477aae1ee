/* A search's connection to one station. Sending never waits, so that neither side can block the
 * other. */
#ifndef MEASURE_LINK_H
#define MEASURE_LINK_H

#include "measure/wire.h"

#include <pthread.h>

/* A new socket to a station of that rank, or -1. Called from any thread. */
typedef int (*rank_dialer)(int rank);

/* Starts as {0}. */
typedef struct station_link {
    bool open, threaded;
    int socket;
    pthread_t thread;
    text outbox;
    size_t sent;
} station_link;

/* Rank 0 is this process, where the station gets a thread. */
hone_status link_open(station_link *line, int rank, rank_dialer dial);

/* Queues and frees the message. */
hone_status link_post(station_link *line, wire *message);

/* Sends what the socket will take. If the station has gone, reading finds that out. */
void link_flush(station_link *line);

static inline bool link_is_clear(const station_link *line) {
    return line->outbox.length == 0;
}

/* Does not wait, so that many stations can end at once. */
void link_hang_up(station_link *line);

/* Waits until the station has ended its workers. */
void link_close(station_link *line);

#endif
