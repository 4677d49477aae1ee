/* A search's connection to one server. Sending never waits, so that neither side can block the
 * other. */
#ifndef RUNNER_SERVER_CONNECTION_H
#define RUNNER_SERVER_CONNECTION_H

#include "runner/serialise.h"

#include <pthread.h>

/* A new socket to a server of that rank, or -1. Called from any thread. */
typedef int (*rank_dialer)(int rank);

/* Starts as {0}. */
typedef struct server_connection {
    bool open, threaded;
    int socket;
    pthread_t thread;
    text unsent;
    size_t sent;
} server_connection;

/* Rank 0 is this process, where the server gets a thread. */
hone_status server_connection_open(server_connection *peer, int rank, rank_dialer dial);

/* Queues and frees the message. */
hone_status server_connection_send(server_connection *peer, wire *message);

/* Sends what the socket will take. If the server has gone, reading finds that out. */
void server_connection_flush(server_connection *peer);

static inline bool server_connection_is_flushed(const server_connection *peer) {
    return peer->unsent.length == 0;
}

/* Does not wait, so that many servers can end at once. */
void server_connection_shut_down(server_connection *peer);

/* Waits until the server has ended its workers. */
void server_connection_close(server_connection *peer);

#endif
