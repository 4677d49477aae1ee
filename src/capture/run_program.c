#include "capture/run_program.h"

#include "base/array.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

/* A binary from a cache has no source, so these turn off the caches of common libraries. */
static const char *const cache_switches[] = {
    "CUPY_CACHE_IN_MEMORY=1", "HONE_CACHE_MB=0",     "OPENCV_OPENCL_CACHE_ENABLE=0",
    "PYCUDA_DISABLE_CACHE=1", "PYOPENCL_NO_CACHE=1", "USE_PYTORCH_KERNEL_CACHE=0"};

static hone_status make_folder(program_run *run) {
    char *samples = run->table->folder;
    char pattern[PATH_MAX];
    struct statvfs disk;
    snprintf(pattern, sizeof pattern, "%s/.samples-XXXXXX", run->folder);
    TRY(file_make_parents(pattern));
    if (!mkdtemp(pattern) || !realpath(pattern, samples) || statvfs(samples, &disk) != 0) {
        *samples = '\0';
        return FAIL(HONE_ERROR_SYSTEM, "cannot write in %s: %s", run->folder, strerror(errno));
    }
    const uint64_t half_free = (uint64_t)disk.f_bavail * disk.f_frsize / 2;
    run->disk_is_limit = disk.f_blocks > 0 && half_free < run->limit_bytes;
    run->table->limit_bytes = run->disk_is_limit ? half_free : run->limit_bytes;
    return HONE_OK;
}

static hone_status make_table(program_run *run, int file) {
    void *mapped = file >= 0 && ftruncate(file, sizeof *run->table) == 0
                       ? mmap(NULL, sizeof *run->table, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                       : MAP_FAILED;
    if (mapped == MAP_FAILED) {
        return FAIL(HONE_ERROR_SYSTEM, "cannot make shared memory: %s", strerror(errno));
    }
    run->table = mapped;
    pthread_mutexattr_t kind;
    pthread_mutexattr_init(&kind);
    pthread_mutexattr_setpshared(&kind, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&run->table->lock, &kind);
    pthread_mutexattr_destroy(&kind);
    return make_folder(run);
}

/* Starts as {0}. */
typedef struct environment {
    const char **settings;
    size_t count;
    arena pool;
} environment;

/* `setting` is NAME=VALUE. With `join`, a value that is there stays, before a colon. */
static hone_status set(environment *variables, const char *setting, bool join) {
    const size_t start = strcspn(setting, "=") + 1;
    size_t at = 0;
    while (at < variables->count && strncmp(variables->settings[at], setting, start) != 0) {
        at++;
    }
    text whole = {0};
    if (join && at < variables->count) {
        text_format(&whole, "%s:%s", variables->settings[at], setting + start);
    } else {
        text_append(&whole, setting);
    }
    variables->count += at == variables->count;
    return text_move_to_arena(&whole, &variables->pool, &variables->settings[at]);
}

/* Files are named through /proc, so that they reach processes whose descriptors were closed. */
static hone_status make_environment(const program_run *run, int table, int library,
                                    environment *variables) {
    while (environ[variables->count]) {
        variables->count++;
    }
    variables->settings = arena_allocate(
        &variables->pool, variables->count + COUNT_OF(cache_switches) + 4, sizeof(char *));
    REQUIRE_MEMORY(variables->settings);
    memcpy(variables->settings, environ, variables->count * sizeof *environ);
    for (size_t i = 0; i < COUNT_OF(cache_switches); i++) {
        TRY(set(variables, cache_switches[i], false));
    }
    char setting[PATH_MAX + 16];
    snprintf(setting, sizeof setting, RECORDING_VARIABLE "=/proc/%d/fd/%d", getpid(), table);
    TRY(set(variables, setting, false));
    /* The dynamic linker splits its list at these. */
    if (strpbrk(run->library, " :")) {
        snprintf(setting, sizeof setting, "LD_PRELOAD=/proc/%d/fd/%d", getpid(), library);
    } else {
        snprintf(setting, sizeof setting, "LD_PRELOAD=%s", run->library);
    }
    TRY(set(variables, setting, true));
    return set(variables, "ASAN_OPTIONS=verify_asan_link_order=0", true);
}

/* These end the program and not Hone, which still has to write what it has. */
static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};

bool program_run_is_interrupted(void) {
    sigset_t pending;
    sigpending(&pending);
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        found |= sigismember(&pending, endings[i]) == 1;
    }
    return found;
}

static hone_status run_to_end(program_run *run, const environment *variables) {
    sigset_t watched;
    sigemptyset(&watched);
    sigaddset(&watched, SIGCHLD);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        /* Under nohup, for one, it must stay ignored. */
        struct sigaction action;
        if (sigaction(endings[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN) {
            sigaddset(&watched, endings[i]);
        }
    }
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &watched, NULL);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &run->unblocked);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (run->output_to_stderr) {
        posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    }
    pid_t child = 0;
    const int error = posix_spawnp(&child, run->words[0], &actions, &attributes,
                                   (char *const *)run->words, (char *const *)variables->settings);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    while (!error && waitpid(child, &run->wait_status, WNOHANG) == 0) {
        siginfo_t received;
        /* The terminal signals the program itself. */
        if (sigwaitinfo(&watched, &received) > 0 && received.si_signo != SIGCHLD &&
            received.si_code != SI_KERNEL) {
            kill(child, received.si_signo);
        }
    }
    while (sigtimedwait(&watched, NULL, &(struct timespec){0}) > 0) {
    }
    return error ? FAIL(HONE_ERROR_ARGUMENT, "cannot run %s: %s", run->words[0], strerror(error))
                 : HONE_OK;
}

hone_status program_run_and_record(program_run *run) {
    const int table = memfd_create("hone-capture", MFD_CLOEXEC);
    const int library = open(run->library, O_RDONLY | O_CLOEXEC);
    environment variables = {0};
    sigprocmask(SIG_BLOCK, NULL, &run->unblocked);
    hone_status status = make_table(run, table);
    status = status == HONE_OK ? make_environment(run, table, library, &variables) : status;
    status = status == HONE_OK ? run_to_end(run, &variables) : status;
    arena_free(&variables.pool);
    close(library);
    close(table);
    return status;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    remove(path);
    return 0;
}

void remove_tree(const char *path) {
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

void program_run_free(program_run *run) {
    if (run->table) {
        remove_tree(run->table->folder);
        munmap(run->table, sizeof *run->table);
    }
    run->table = NULL;
    sigprocmask(SIG_SETMASK, &run->unblocked, NULL);
}
