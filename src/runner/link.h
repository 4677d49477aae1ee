/* A search's connection to one server. Sending never waits, so that neither side can block the
 * other. */
#ifndef RUNNER_LINK_H
#define RUNNER_LINK_H

#include "runner/wire.h"

#include <pthread.h>

/* A new socket to a server of that rank, or -1. Called from any thread. */
typedef int (*rank_dialer)(int rank);

/* Starts as {0}. */
typedef struct server_link {
    bool open, threaded;
    int socket;
    pthread_t thread;
    text outbox;
    size_t sent;
} server_link;

/* Rank 0 is this process, where the server gets a thread. */
hone_status link_open(server_link *line, int rank, rank_dialer dial);

/* Queues and frees the message. */
hone_status link_post(server_link *line, wire *message);

/* Sends what the socket will take. If the server has gone, reading finds that out. */
void link_flush(server_link *line);

static inline bool link_is_clear(const server_link *line) {
    return line->outbox.length == 0;
}

/* Does not wait, so that many servers can end at once. */
void link_hang_up(server_link *line);

/* Waits until the server has ended its workers. */
void link_close(server_link *line);

#endif
