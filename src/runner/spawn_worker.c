#include "runner/spawn_worker.h"

#include "base/array.h"
#include "base/settings.h"
#include "runner/worker_protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STDERR_TAIL_BYTES = 1500,
    STALLED_MESSAGE_SECONDS = 30
};

static void close_if_open(int descriptor) {
    if (descriptor >= 0) {
        close(descriptor);
    }
}

/* Returns an errno value. The descriptors must be above those that the worker expects. */
static int spawn(const char *path, int socket, int shared_memory, int output, pid_t *id) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none;
    sigset_t all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&actions, socket, WORKER_SOCKET);
    posix_spawn_file_actions_adddup2(&actions, shared_memory, WORKER_SHARED_MEMORY);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    /* In a group of its own, a worker does not see Ctrl-C and pass it off as a crash. */
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETSIGDEF);
    char *const words[] = {(char *)path, (char *)protocol_version(), NULL};
    const int cause = posix_spawn(id, path, &actions, &attributes, words, settings_environment());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

hone_status process_start(const char *path, int shared_memory, process *started) {
    int ends[2] = {-1, -1};
    const int output = memfd_create("hone-worker-output", MFD_CLOEXEC);
    int cause =
        output < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0 ? errno : 0;
    int passed[] = {ends[1], shared_memory, output};
    for (size_t i = 0; i < COUNT_OF(passed); i++) {
        passed[i] = cause ? -1 : fcntl(passed[i], F_DUPFD_CLOEXEC, WORKER_SHARED_MEMORY + 1);
        cause = !cause && passed[i] < 0 ? errno : cause;
    }
    pid_t id = 0;
    cause = cause ? cause : spawn(path, passed[0], passed[1], passed[2], &id);
    for (size_t i = 0; i < COUNT_OF(passed); i++) {
        close_if_open(passed[i]);
    }
    close_if_open(ends[1]);
    if (cause) {
        close_if_open(ends[0]);
        close_if_open(output);
        return FAIL(HONE_ERROR_SYSTEM, "cannot start %s: %s", path, strerror(cause));
    }
    const struct timeval timeout = {.tv_sec = STALLED_MESSAGE_SECONDS};
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
    setsockopt(ends[0], SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
    *started = (process){id, ends[0], output, 0};
    return HONE_OK;
}

void process_kill(const process *running) {
    if (running->id > 0) {
        kill(-running->id, SIGKILL);
    }
}

static void append_stderr(int output, text *description) {
    char words[STDERR_TAIL_BYTES];
    const off_t end = lseek(output, 0, SEEK_CUR);
    ssize_t length =
        pread(output, words, sizeof words, end > STDERR_TAIL_BYTES ? end - STDERR_TAIL_BYTES : 0);
    while (length > 0 && words[length - 1] == '\n') {
        length--;
    }
    if (length > 0) {
        text_format(description, ":\n%.*s", (int)length, words);
    }
}

bool process_end(process *running, text *description) {
    if (running->id == 0) {
        return false;
    }
    process_kill(running);
    int status = 0;
    pid_t reaped = 0;
    while ((reaped = waitpid(running->id, &status, 0)) < 0 && errno == EINTR) {
    }
    const int signal_number = reaped > 0 && WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (description) {
        if (signal_number) {
            text_format(description, "signal %d (%s)", signal_number, strsignal(signal_number));
        } else {
            text_format(description, reaped > 0 ? "exit status %d" : "an unknown status",
                        WEXITSTATUS(status));
        }
        append_stderr(running->output, description);
    }
    close(running->socket);
    close(running->output);
    *running = (process){0};
    return signal_number == SIGKILL || signal_number == SIGTERM || signal_number == SIGINT ||
           signal_number == SIGHUP;
}

void process_forget_output(const process *running) {
    if (ftruncate(running->output, 0) == 0) {
        lseek(running->output, 0, SEEK_SET);
    }
}
