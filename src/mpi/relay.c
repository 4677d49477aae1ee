/* One thread moves bytes between sockets and packets. The rest of the process reaches it through
 * two pipes. */
#include "mpi/relay.h"

#include "mpi/transport.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum {
    SILENT_SECONDS = 60,
    MAX_IN_FLIGHT = 4,
    MAX_RECEIVED_AT_ONCE = 64
};

typedef struct backlog_chunk {
    struct backlog_chunk *next;
    size_t bytes, written;
    char data[];
} backlog_chunk;

typedef struct channel {
    struct channel *next;
    int rank, socket;
    uint32_t number;
    backlog_chunk *backlog;
    bool read_all, received_all, wrote_all;
} channel;

/* From the other threads to the relay's: carry a socket to a rank, or finish with a status. */
typedef struct relay_request {
    int rank, socket;
    int finishes, status;
} relay_request;

static struct {
    int rank, size, status;
    int requests[2], accepted[2];
    pthread_t thread;
    channel *channels;
    size_t channel_count;
    uint32_t numbered;
    int *missed_heartbeats; /* sent to each rank since its last packet */
    bool finished, lost_one;
    packet outgoing;
} self;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static bool is_live_peer(int rank) {
    return (rank == 0) != (self.rank == 0) && self.missed_heartbeats[rank] < SILENT_SECONDS;
}

/* The data is already in `outgoing`. */
static void send_packet(int rank, packet_kind kind, uint32_t number, size_t bytes) {
    self.outgoing.kind = kind;
    self.outgoing.number = number;
    self.outgoing.exit_status = self.status;
    self.outgoing.bytes = bytes;
    if (is_live_peer(rank)) {
        transport_send(rank, &self.outgoing);
    }
}

static void add_channel(int rank, uint32_t number, int socket) {
    channel *added = transport_allocate(sizeof *added);
    *added = (channel){.next = self.channels, .rank = rank, .socket = socket, .number = number};
    self.channels = added;
    self.channel_count++;
}

static void accept_channel(uint32_t number) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 &&
        write(self.accepted[1], &ends[1], sizeof ends[1]) > 0) {
        add_channel(0, number, ends[0]);
    } else {
        send_packet(0, PACKET_END, number, 0);
    }
}

static void deliver(int rank, const packet *received) {
    if (!is_live_peer(rank)) {
        return;
    }
    self.missed_heartbeats[rank] = 0;
    channel *to = self.channels;
    while (to && to->number != received->number) {
        to = to->next;
    }
    if (received->kind == PACKET_OPEN) {
        accept_channel(received->number);
    } else if (received->kind == PACKET_EXIT) {
        self.status = received->exit_status;
        self.finished = true;
    } else if (received->kind == PACKET_END && to) {
        to->received_all = true;
    } else if (received->kind == PACKET_DATA && to) {
        backlog_chunk **link = &to->backlog;
        while (*link) {
            link = &(*link)->next;
        }
        *link = transport_allocate(sizeof **link + received->bytes);
        (*link)->bytes = received->bytes;
        memcpy((*link)->data, received->data, received->bytes);
    }
}

static void take_request(void) {
    relay_request asked;
    if (read(self.requests[0], &asked, sizeof asked) != sizeof asked) {
        return;
    }
    if (!asked.finishes) {
        add_channel(asked.rank, ++self.numbered, asked.socket);
        send_packet(asked.rank, PACKET_OPEN, self.numbered, 0);
        return;
    }
    self.status = asked.status;
    self.finished = true;
    for (int rank = 1; rank < self.size; rank++) {
        send_packet(rank, PACKET_EXIT, 0, 0);
    }
}

static void write_backlog(channel *current) {
    for (backlog_chunk *first = NULL; (first = current->backlog);) {
        const ssize_t moved = send(current->socket, first->data + first->written,
                                   first->bytes - first->written, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (moved < 0 && errno == EAGAIN) {
            return;
        }
        first->written = moved < 0 ? first->bytes : first->written + (size_t)moved;
        if (first->written == first->bytes) {
            current->backlog = first->next;
            free(first);
        }
    }
    if (current->received_all && !current->wrote_all) {
        shutdown(current->socket, SHUT_WR);
        current->wrote_all = true;
    }
}

static void read_socket(channel *current) {
    const ssize_t moved = recv(current->socket, self.outgoing.data, PACKET_BYTES, MSG_DONTWAIT);
    if (moved > 0) {
        send_packet(current->rank, PACKET_DATA, current->number, (size_t)moved);
    } else if (moved == 0 || errno != EAGAIN) {
        send_packet(current->rank, PACKET_END, current->number, 0);
        current->read_all = true;
    }
}

static void service_channels(void) {
    for (channel **link = &self.channels; *link;) {
        channel *current = *link;
        write_backlog(current);
        if ((current->read_all && current->wrote_all) || self.finished ||
            !is_live_peer(current->rank)) {
            *link = current->next;
            for (backlog_chunk *first = NULL; (first = current->backlog); free(first)) {
                current->backlog = first->next;
            }
            close(current->socket);
            free(current);
            self.channel_count--;
        } else {
            link = &current->next;
        }
    }
}

/* Returns whether anything happened. */
static bool poll_sockets(double seconds) {
    struct pollfd *watched = transport_allocate((self.channel_count + 1) * sizeof *watched);
    size_t count = 0;
    for (const channel *current = self.channels; current; current = current->next) {
        const bool may_read =
            !current->read_all && transport_in_flight(current->rank) < MAX_IN_FLIGHT;
        const int events = (may_read ? POLLIN : 0) | (current->backlog ? POLLOUT : 0);
        watched[count++] = (struct pollfd){events ? current->socket : -1, (short)events, 0};
    }
    watched[count] = (struct pollfd){self.requests[0], POLLIN, 0};
    const bool any =
        ppoll(watched, count + 1, &(struct timespec){0, (long)(seconds * 1e9)}, NULL) > 0;
    const struct pollfd *next = watched;
    for (channel *current = self.channels; current; current = current->next, next++) {
        if ((next->revents & ~POLLOUT) && (next->events & POLLIN)) {
            read_socket(current);
        }
    }
    if (watched[count].revents) {
        take_request();
    }
    free(watched);
    return any;
}

/* Silence is counted in heartbeats, so a job that is suspended as a whole loses no rank. */
static void send_heartbeats(void) {
    for (int rank = 0; rank < self.size; rank++) {
        if (!is_live_peer(rank)) {
            continue;
        }
        if (!self.finished) {
            send_packet(rank, PACKET_HEARTBEAT, 0, 0);
        }
        self.lost_one |= ++self.missed_heartbeats[rank] == SILENT_SECONDS;
    }
    if (self.rank > 0 && self.lost_one) {
        fprintf(stderr, "hone: rank 0 has been silent for %d s\n", SILENT_SECONDS);
        transport_abort(1);
    }
}

static bool is_done(void) {
    for (int rank = 0; self.finished && rank < self.size; rank++) {
        if (is_live_peer(rank) && transport_in_flight(rank) > 0) {
            return false;
        }
    }
    return self.finished;
}

static void *relay(void *unused) {
    (void)unused;
    double active_at = now();
    double heartbeat_at = active_at;
    while (!is_done()) {
        /* MPI has nothing to sleep on, so it is asked ever less often while nothing comes. */
        bool active = poll_sockets(fmin(now() - active_at, 0.005));
        active |= transport_progress();
        int rank = 0;
        const packet *received = NULL;
        for (int i = 0; i < MAX_RECEIVED_AT_ONCE && (received = transport_receive(&rank)); i++) {
            deliver(rank, received);
            active = true;
        }
        if (now() - heartbeat_at >= 1) {
            heartbeat_at = now();
            send_heartbeats();
        }
        service_channels();
        active_at = active ? now() : active_at;
    }
    close(self.accepted[1]);
    return NULL;
}

static bool start(int *rank, int *size) {
    /* These are for the command's own thread. */
    sigset_t stopping, before;
    sigemptyset(&stopping);
    sigaddset(&stopping, SIGINT);
    sigaddset(&stopping, SIGTERM);
    if (pipe2(self.requests, O_CLOEXEC) != 0 || pipe2(self.accepted, O_CLOEXEC) != 0) {
        return false;
    }
    transport_open(&self.rank, &self.size);
    *rank = self.rank;
    *size = self.size;
    self.missed_heartbeats = transport_allocate((size_t)self.size * sizeof *self.missed_heartbeats);
    pthread_sigmask(SIG_BLOCK, &stopping, &before);
    const int cause = pthread_create(&self.thread, NULL, relay, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = cause;
    return cause == 0;
}

static int dial(int rank) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        return -1;
    }
    if (write(self.requests[1], &(relay_request){.rank = rank, .socket = ends[1]},
              sizeof(relay_request)) < 0) {
        close(ends[0]);
        close(ends[1]);
        return -1;
    }
    return ends[0];
}

static int accept_socket(void) {
    int socket = -1;
    return TEMP_FAILURE_RETRY(read(self.accepted[0], &socket, sizeof socket)) > 0 ? socket : -1;
}

static int finish(int status) {
    if (self.rank == 0 &&
        write(self.requests[1], &(relay_request){.finishes = true, .status = status},
              sizeof(relay_request)) < 0) {
        transport_abort(status);
    }
    pthread_join(self.thread, NULL);
    /* MPI_Finalize would wait for the silent one. */
    if (self.lost_one) {
        transport_abort(self.status);
    }
    transport_close();
    return self.status;
}

__attribute__((visibility("default")))
const mpi_relay hone_mpi_relay_1 = {start, dial, accept_socket, finish};
