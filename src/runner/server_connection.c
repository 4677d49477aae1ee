#include "runner/server_connection.h"

#include "base/clock.h"
#include "runner/server.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static const double CLOSE_LIMIT_SECONDS = 30;

static void *serve_here(void *socket) {
    server_run((int)(intptr_t)socket, true);
    return NULL;
}

hone_status server_connection_open(server_connection *peer, int rank, rank_dialer dial) {
    int ends[2] = {-1, -1};
    if (rank > 0) {
        ends[0] = dial(rank);
    } else if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0) {
        void *far_end = (void *)(intptr_t)ends[1]; /* NOLINT(performance-no-int-to-ptr) */
        const int cause = pthread_create(&peer->thread, NULL, serve_here, far_end);
        if (cause != 0) {
            close(ends[0]);
            close(ends[1]);
            return FAIL(HONE_ERROR_SYSTEM, "cannot start a thread: %s", strerror(cause));
        }
    }
    if (ends[0] < 0) {
        return FAIL(HONE_ERROR_SYSTEM, "cannot open a connection: %s", strerror(errno));
    }
    peer->socket = ends[0];
    peer->open = true;
    peer->threaded = rank == 0;
    return HONE_OK;
}

hone_status server_connection_send(server_connection *peer, wire *message) {
    const hone_status status = wire_frame(message, &peer->unsent);
    wire_free(message);
    if (status == HONE_OK) {
        server_connection_flush(peer);
    }
    return status;
}

void server_connection_flush(server_connection *peer) {
    while (peer->sent < peer->unsent.length) {
        const ssize_t moved = send(peer->socket, peer->unsent.data + peer->sent,
                                   peer->unsent.length - peer->sent, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (moved <= 0) {
            return;
        }
        peer->sent += (size_t)moved;
    }
    text_clear(&peer->unsent);
    peer->sent = 0;
}

void server_connection_shut_down(server_connection *peer) {
    if (peer->open) {
        shutdown(peer->socket, SHUT_WR);
    }
}

void server_connection_close(server_connection *peer) {
    if (!peer->open) {
        return;
    }
    server_connection_shut_down(peer);
    const double deadline = clock_seconds() + CLOSE_LIMIT_SECONDS;
    char unread[4096];
    while (clock_seconds() < deadline &&
           (poll(&(struct pollfd){peer->socket, POLLIN, 0}, 1, 1000) <= 0 ||
            recv(peer->socket, unread, sizeof unread, 0) > 0)) {
    }
    close(peer->socket);
    if (peer->threaded) {
        pthread_join(peer->thread, NULL);
    }
    text_free(&peer->unsent);
    *peer = (server_connection){0};
}
