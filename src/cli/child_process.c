#include "cli/child_process.h"

#include "base/clock.h"
#include "cli/tune_options.h"
#include "tune/tuner_settings.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TICK_MS = 50,
    STALLED_MESSAGE_SECONDS = 30
};

static const double HOUSEKEEPING_SECONDS = 120;

/* In shared memory, so that announcing costs a timed launch nothing. */
struct watchdog {
    atomic_uint_fast64_t announcements;
    _Atomic activity doing;
    _Atomic double limit_s, grace_s;
};

static double limit_for(const isolation *self, activity doing) {
    switch (doing) {
    case ACTIVITY_HOUSEKEEPING:
        return fmax(HOUSEKEEPING_SECONDS, self->launch_limit_s);
    case ACTIVITY_BUILD:
        return self->build_limit_s;
    default:
        /* A plain reference kernel is expected to be slow. */
        return self->in_reference || doing == ACTIVITY_PROBE ? fmax(4 * self->launch_limit_s, 10)
                                                             : self->launch_limit_s;
    }
}

void isolation_announce(activity doing, size_t candidate, void *self) {
    (void)candidate;
    isolation *child = self;
    const double now = clock_seconds();
    if (child->shared->doing == ACTIVITY_BUILD) {
        child->build_seconds = now - child->announced_at;
    }
    child->announced_at = now;

    /* The count changes first, so that the old activity's time is never compared with the new
     * limit. */
    child->shared->announcements++;
    child->shared->doing = doing;
    child->shared->limit_s = limit_for(child, doing);
    /* Drivers finish compiling at the first launch; PoCL does most of it there. */
    child->shared->grace_s = doing != ACTIVITY_FIRST_LAUNCH ? 0
                             : child->on_cpu                ? 2 + 2 * child->build_seconds
                                                            : 1;
}

static int await_exit(pid_t id) {
    int status = 0;
    while (waitpid(id, &status, 0) < 0 && errno == EINTR) {
    }
    return status;
}

static _Noreturn void child_main(isolation *self, void (*serve)(void *context), void *context) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    close(self->control);
    serve(context);
    _exit(0);
}

/* A descriptor asks for a child on that socket. The next byte, or the command's end, kills it, and
 * is answered with its wait status, or with minus the errno of a failed fork. */
static _Noreturn void server_main(isolation *self, void (*serve)(void *context), void *context) {
    /* A process group of its own keeps Ctrl-C from the child, whose death would look like a crash.
     */
    setpgid(0, 0);
    signal(SIGTTOU, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    while (wire_receive_descriptor(self->control, &self->socket) == HONE_OK) {
        const pid_t child = fork();
        int status = -errno;
        if (child == 0) {
            child_main(self, serve, context);
        }
        close(self->socket);
        recv(self->control, &(char){0}, 1, 0);
        if (child > 0) {
            kill(child, SIGKILL);
            kill(-child, SIGKILL); /* and any compiler that its driver has started */
            status = await_exit(child);
        }
        send(self->control, &status, sizeof status, MSG_NOSIGNAL);
    }
    _exit(0);
}

static hone_status fail_to_start(int cause) {
    return FAIL(HONE_ERROR_SYSTEM, "cannot start a process for the kernels: %s", strerror(cause));
}

/* The defaults are a tuner's. */
static hone_status read_limits(isolation *self, const cli_arguments *arguments,
                               const hone_problem *problem) {
    hone_tuner *tuner = NULL;
    TRY(hone_tuner_create(problem, &tuner));
    const hone_status status = cli_set_timeouts(arguments, tuner);
    const tune_settings settings = tuner_settings(tuner);
    self->launch_limit_s = settings.launch_limit_s;
    self->build_limit_s = settings.build_limit_s;
    hone_tuner_release(tuner);
    return status;
}

hone_status isolation_open(isolation *self, const cli_arguments *arguments,
                           const hone_problem *problem, void (*serve)(void *context),
                           void *context) {
    TRY(read_limits(self, arguments, problem));
    void *page =
        mmap(NULL, sizeof *self->shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    REQUIRE_MEMORY(page != MAP_FAILED);
    self->shared = page;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        return fail_to_start(errno);
    }
    fflush(NULL);
    const pid_t server = fork();
    const int cause = errno;
    self->control = ends[server == 0];
    close(ends[server != 0]);
    if (server == 0) {
        server_main(self, serve, context);
    }
    if (server < 0) {
        close(self->control);
        return fail_to_start(cause);
    }
    self->server = server;
    return HONE_OK;
}

void isolation_close(isolation *self) {
    isolation_stop(self);
    if (self->server) {
        close(self->control);
        await_exit(self->server);
    }
    if (self->shared) {
        munmap(self->shared, sizeof *self->shared);
    }
    *self = (isolation){0};
}

hone_status isolation_start(isolation *self) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        return fail_to_start(errno);
    }
    isolation_announce(ACTIVITY_HOUSEKEEPING, 0, self);
    const hone_status status = wire_send_descriptor(self->control, ends[1]);
    close(ends[1]);
    if (status != HONE_OK) {
        close(ends[0]);
        return FAIL_WITHIN(status, "cannot start a process for the kernels");
    }
    const struct timeval timeout = {.tv_sec = STALLED_MESSAGE_SECONDS};
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
    self->socket = ends[0];
    self->running = true;
    return HONE_OK;
}

/* Gives the server's answer. A child does not outlive its server. */
static int end_child(isolation *self) {
    int status = W_EXITCODE(0, SIGKILL);
    send(self->control, "", 1, MSG_NOSIGNAL);
    while (recv(self->control, &status, sizeof status, MSG_WAITALL) < 0 && errno == EINTR) {
    }
    close(self->socket);
    self->running = false;
    return status;
}

void isolation_stop(isolation *self) {
    if (self->running) {
        end_child(self);
    }
}

void isolation_send(const isolation *self, wire *message) {
    fflush(NULL); /* what a kernel has printed */
    if (wire_send(self->socket, message) != HONE_OK) {
        shutdown(self->socket, SHUT_RDWR);
    }
    wire_free(message);
}

static hone_status report_crash(isolation *self) {
    const int status = end_child(self);
    if (status < 0) {
        return fail_to_start(-status);
    }
    self->lost_by = HONE_OUTCOME_CRASH;
    self->lost_in = self->shared->doing;
    const char *subject = self->lost_in == ACTIVITY_BUILD ? "the compiler" : "it";
    return WIFSIGNALED(status) ? FAIL(HONE_ERROR_DEVICE, "%s crashed with signal %d (%s)", subject,
                                      WTERMSIG(status), strsignal(WTERMSIG(status)))
                               : FAIL(HONE_ERROR_DEVICE, "%s crashed with exit status %d", subject,
                                      WEXITSTATUS(status));
}

static hone_status report_timeout(isolation *self) {
    self->lost_by = HONE_OUTCOME_TIMEOUT;
    self->lost_in = self->shared->doing;
    const double limit_s = self->shared->limit_s;
    end_child(self);
    return self->lost_in == ACTIVITY_BUILD
               ? FAIL(HONE_ERROR_DEVICE, "compiling took more than %g s (see --compile-timeout)",
                      limit_s)
               : FAIL(HONE_ERROR_DEVICE, "%s took more than %g s (see --timeout)",
                      self->lost_in == ACTIVITY_HOUSEKEEPING ? "the driver" : "a launch", limit_s);
}

hone_status isolation_receive(isolation *self, wire *message) {
    *message = (wire){0};
    uint64_t seen = self->shared->announcements;
    struct pollfd child = {.fd = self->socket, .events = POLLIN};

    /* Ticks are counted, so that time spent suspended is not. */
    for (uint64_t ticks = 0; poll(&child, 1, TICK_MS) <= 0;) {
        const double allowed_s = self->shared->limit_s + self->shared->grace_s;
        const uint64_t announcements = self->shared->announcements;
        ticks = announcements == seen ? ticks + 1 : 0;
        seen = announcements;
        if (cli_interrupted) {
            end_child(self);
            return FAIL(HONE_ERROR_INTERRUPTED, "interrupted");
        }
        if ((double)(ticks * TICK_MS) / 1e3 > allowed_s) {
            return report_timeout(self);
        }
    }
    return wire_receive(self->socket, message) == HONE_OK ? HONE_OK : report_crash(self);
}
