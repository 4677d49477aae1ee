#include "runner/link.h"

#include "base/clock.h"
#include "runner/server.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static const double FAREWELL_SECONDS = 30;

static void *serve_here(void *socket) {
    server_run((int)(intptr_t)socket, true);
    return NULL;
}

hone_status link_open(server_link *line, int rank, rank_dialer dial) {
    int ends[2] = {-1, -1};
    if (rank > 0) {
        ends[0] = dial(rank);
    } else if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0) {
        void *far_end = (void *)(intptr_t)ends[1]; /* NOLINT(performance-no-int-to-ptr) */
        const int cause = pthread_create(&line->thread, NULL, serve_here, far_end);
        if (cause != 0) {
            close(ends[0]);
            close(ends[1]);
            return FAIL(HONE_ERROR_SYSTEM, "cannot start a thread: %s", strerror(cause));
        }
    }
    if (ends[0] < 0) {
        return FAIL(HONE_ERROR_SYSTEM, "cannot open a connection: %s", strerror(errno));
    }
    line->socket = ends[0];
    line->open = true;
    line->threaded = rank == 0;
    return HONE_OK;
}

hone_status link_post(server_link *line, wire *message) {
    const hone_status status = wire_frame(message, &line->outbox);
    wire_free(message);
    if (status == HONE_OK) {
        link_flush(line);
    }
    return status;
}

void link_flush(server_link *line) {
    while (line->sent < line->outbox.length) {
        const ssize_t moved = send(line->socket, line->outbox.data + line->sent,
                                   line->outbox.length - line->sent, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (moved <= 0) {
            return;
        }
        line->sent += (size_t)moved;
    }
    text_clear(&line->outbox);
    line->sent = 0;
}

void link_hang_up(server_link *line) {
    if (line->open) {
        shutdown(line->socket, SHUT_WR);
    }
}

void link_close(server_link *line) {
    if (!line->open) {
        return;
    }
    link_hang_up(line);
    const double deadline = clock_seconds() + FAREWELL_SECONDS;
    char unread[4096];
    while (clock_seconds() < deadline &&
           (poll(&(struct pollfd){line->socket, POLLIN, 0}, 1, 1000) <= 0 ||
            recv(line->socket, unread, sizeof unread, 0) > 0)) {
    }
    close(line->socket);
    if (line->threaded) {
        pthread_join(line->thread, NULL);
    }
    text_free(&line->outbox);
    *line = (server_link){0};
}
