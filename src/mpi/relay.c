/* One thread moves bytes between sockets and letters. The rest of the process reaches it through
 * two pipes. */
#include "mpi/relay.h"

#include "mpi/post.h"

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
    MAX_UNDER_WAY = 4,
    MAX_RECEIVED_AT_ONCE = 64,
    FINISH = -1
};

typedef struct piece {
    struct piece *next;
    size_t bytes, written;
    char data[];
} piece;

typedef struct channel {
    struct channel *next;
    int rank, socket;
    uint32_t number;
    piece *backlog;
    bool read_all, received_all, wrote_all;
} channel;

/* A socket to carry to a rank, or FINISH and the exit status. */
typedef struct request {
    int rank, value;
} request;

static struct {
    int rank, size, status;
    int requests[2], accepted[2];
    pthread_t thread;
    channel *channels;
    size_t channel_count;
    uint32_t numbered;
    int *silence; /* pulses sent to each rank since it was heard */
    bool finished, lost_one;
    letter draft;
} self;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static bool is_partner(int rank) {
    return (rank == 0) != (self.rank == 0) && self.silence[rank] < SILENT_SECONDS;
}

/* The data is already in the draft. */
static void tell(int rank, letter_kind kind, uint32_t number, size_t bytes) {
    self.draft.kind = kind;
    self.draft.number = number;
    self.draft.bytes = bytes;
    if (is_partner(rank)) {
        post_send(rank, &self.draft);
    }
}

static void add_channel(int rank, uint32_t number, int socket) {
    channel *added = post_allocate(sizeof *added);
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
        tell(0, LETTER_END, number, 0);
    }
}

static void deliver(int rank, const letter *received) {
    if (!is_partner(rank)) {
        return;
    }
    self.silence[rank] = 0;
    channel *to = self.channels;
    while (to && to->number != received->number) {
        to = to->next;
    }
    if (received->kind == LETTER_OPEN) {
        accept_channel(received->number);
    } else if (received->kind == LETTER_EXIT) {
        self.status = (int)received->number;
        self.finished = true;
    } else if (received->kind == LETTER_END && to) {
        to->received_all = true;
    } else if (received->kind == LETTER_DATA && to) {
        piece **link = &to->backlog;
        while (*link) {
            link = &(*link)->next;
        }
        *link = post_allocate(sizeof **link + received->bytes);
        (*link)->bytes = received->bytes;
        memcpy((*link)->data, received->data, received->bytes);
    }
}

static void take_request(void) {
    request asked;
    if (read(self.requests[0], &asked, sizeof asked) != sizeof asked) {
        return;
    }
    if (asked.rank != FINISH) {
        add_channel(asked.rank, ++self.numbered, asked.value);
        tell(asked.rank, LETTER_OPEN, self.numbered, 0);
        return;
    }
    self.status = asked.value;
    self.finished = true;
    for (int rank = 1; rank < self.size; rank++) {
        tell(rank, LETTER_EXIT, (uint32_t)self.status, 0);
    }
}

static void write_backlog(channel *line) {
    for (piece *first = NULL; (first = line->backlog);) {
        const ssize_t moved = send(line->socket, first->data + first->written,
                                   first->bytes - first->written, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (moved < 0 && errno == EAGAIN) {
            return;
        }
        first->written = moved < 0 ? first->bytes : first->written + (size_t)moved;
        if (first->written == first->bytes) {
            line->backlog = first->next;
            free(first);
        }
    }
    if (line->received_all && !line->wrote_all) {
        shutdown(line->socket, SHUT_WR);
        line->wrote_all = true;
    }
}

static void read_socket(channel *line) {
    const ssize_t moved = recv(line->socket, self.draft.data, LETTER_BYTES, MSG_DONTWAIT);
    if (moved > 0) {
        tell(line->rank, LETTER_DATA, line->number, (size_t)moved);
    } else if (moved == 0 || errno != EAGAIN) {
        tell(line->rank, LETTER_END, line->number, 0);
        line->read_all = true;
    }
}

static void tend_channels(void) {
    for (channel **link = &self.channels; *link;) {
        channel *line = *link;
        write_backlog(line);
        if ((line->read_all && line->wrote_all) || self.finished || !is_partner(line->rank)) {
            *link = line->next;
            for (piece *first = NULL; (first = line->backlog); free(first)) {
                line->backlog = first->next;
            }
            close(line->socket);
            free(line);
            self.channel_count--;
        } else {
            link = &line->next;
        }
    }
}

/* Returns whether anything happened. */
static bool listen_locally(double seconds) {
    struct pollfd *watched = post_allocate((self.channel_count + 1) * sizeof *watched);
    size_t count = 0;
    for (const channel *line = self.channels; line; line = line->next) {
        const bool may_read = !line->read_all && post_under_way(line->rank) < MAX_UNDER_WAY;
        const int events = (may_read ? POLLIN : 0) | (line->backlog ? POLLOUT : 0);
        watched[count++] = (struct pollfd){events ? line->socket : -1, (short)events, 0};
    }
    watched[count] = (struct pollfd){self.requests[0], POLLIN, 0};
    const bool any =
        ppoll(watched, count + 1, &(struct timespec){0, (long)(seconds * 1e9)}, NULL) > 0;
    const struct pollfd *next = watched;
    for (channel *line = self.channels; line; line = line->next, next++) {
        if ((next->revents & ~POLLOUT) && (next->events & POLLIN)) {
            read_socket(line);
        }
    }
    if (watched[count].revents) {
        take_request();
    }
    free(watched);
    return any;
}

/* Silence is counted in pulses, so a job that is suspended as a whole loses no rank. */
static void pulse(void) {
    for (int rank = 0; rank < self.size; rank++) {
        if (!is_partner(rank)) {
            continue;
        }
        if (!self.finished) {
            tell(rank, LETTER_PULSE, 0, 0);
        }
        self.lost_one |= ++self.silence[rank] == SILENT_SECONDS;
    }
    if (self.rank > 0 && self.lost_one) {
        fprintf(stderr, "hone: rank 0 has been silent for %d s\n", SILENT_SECONDS);
        post_abort(1);
    }
}

static bool is_done(void) {
    for (int rank = 0; self.finished && rank < self.size; rank++) {
        if (is_partner(rank) && post_under_way(rank) > 0) {
            return false;
        }
    }
    return self.finished;
}

static void *relay(void *unused) {
    (void)unused;
    double active_at = now();
    double pulsed_at = active_at;
    while (!is_done()) {
        /* MPI has nothing to sleep on, so it is asked ever less often while nothing comes. */
        bool active = listen_locally(fmin(now() - active_at, 0.005));
        active |= post_progress();
        int rank = 0;
        const letter *received = NULL;
        for (int i = 0; i < MAX_RECEIVED_AT_ONCE && (received = post_receive(&rank)); i++) {
            deliver(rank, received);
            active = true;
        }
        if (now() - pulsed_at >= 1) {
            pulsed_at = now();
            pulse();
        }
        tend_channels();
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
    post_open(&self.rank, &self.size);
    *rank = self.rank;
    *size = self.size;
    self.silence = post_allocate((size_t)self.size * sizeof *self.silence);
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
    if (write(self.requests[1], &(request){rank, ends[1]}, sizeof(request)) < 0) {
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
        write(self.requests[1], &(request){FINISH, status}, sizeof(request)) < 0) {
        post_abort(status);
    }
    pthread_join(self.thread, NULL);
    /* MPI_Finalize would wait for the silent one. */
    if (self.lost_one) {
        post_abort(self.status);
    }
    post_close();
    return self.status;
}

__attribute__((visibility("default")))
const mpi_relay hone_mpi_relay_1 = {start, dial, accept_socket, finish};
