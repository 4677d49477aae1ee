#include "capture/run_problem.h"

#include "base/file.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_OUTPUT_BYTES = 16 << 20
};

/* With the first line of the command's last message. */
static hone_status fail_as_printed(int printed) {
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", printed);
    text output = {0};
    file_read(path, MAX_OUTPUT_BYTES, &output);
    const char *reason = text_string(&output);
    for (const char *at = reason; (at = strstr(at, "hone: ")); at++) {
        reason = at == output.data || at[-1] == '\n' ? at + strlen("hone: ") : reason;
    }
    hone_set_error_message("%.*s", (int)strcspn(reason, "\n"), reason);
    text_free(&output);
    return HONE_ERROR_NO_RESULT;
}

static hone_status run_words(const char *const *words, int printed) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, printed, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, printed, STDERR_FILENO);
    /* Ctrl-C must reach it. */
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t child = 0;
    const int error =
        posix_spawn(&child, "/proc/self/exe", &actions, &attributes, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    if (error) {
        return FAIL(HONE_ERROR_SYSTEM, "cannot start `hone run`: %s", strerror(error));
    }
    int ended = 0;
    while (waitpid(child, &ended, 0) < 0 && errno == EINTR) {
    }
    return ended == 0 ? HONE_OK : fail_as_printed(printed);
}

hone_status run_problem(const char *path, const hone_device *device, const char *size,
                        const char *params, const char *timeout) {
    const char *words[13] = {"hone",   "run", "--device", hone_device_id(device),
                             "--size", size,  "--params", params};
    size_t count = 8;
    if (timeout) {
        words[count++] = "--timeout";
        words[count++] = timeout;
    }
    words[count++] = "--";
    words[count] = path;
    const int printed = memfd_create("hone-run", MFD_CLOEXEC);
    if (printed < 0) {
        return FAIL(HONE_ERROR_SYSTEM, "cannot make a file in memory: %s", strerror(errno));
    }
    const hone_status status = run_words(words, printed);
    close(printed);
    return status;
}
