/* Finding the worker's program. */
#include "runner/spawn_worker.h"

#include "base/embedded.h"
#include "base/fork_safe_lock.h"
#include "base/settings.h"
#include "runner/worker_protocol.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Only the static library defines it. A program made with that may be copied anywhere, and outlive
 * the installed worker of its version. */
extern const embedded_file carried_worker[] __attribute__((weak, visibility("hidden")));

static bool write_all(int file, const char *data, size_t bytes) {
    for (ssize_t written = 0; bytes > 0; data += written, bytes -= (size_t)written) {
        written = write(file, data, bytes);
        if (written <= 0) {
            return false;
        }
    }
    return true;
}

/* Its descriptor lies above those that a spawn overwrites. */
static int memory_file(const embedded_file *content) {
    const int file = memfd_create("hone-worker", MFD_CLOEXEC);
    if (file < 0) {
        return -1;
    }
    const int moved = write_all(file, content->data, content->bytes)
                          ? fcntl(file, F_DUPFD_CLOEXEC, WORKER_SHARED_MEMORY + 1)
                          : -1;
    close(file);
    return moved;
}

/* Takes the path, and gives it back only if it can be run. */
static char *if_runnable(char *path) {
    if (path && access(path, X_OK) != 0) {
        free(path);
        return NULL;
    }
    return path;
}

static char *unpack_carried_worker(void) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static int kept = -1; /* for the life of the process */
    fork_safe_lock(&lock);
    if (kept < 0) {
        kept = memory_file(carried_worker);
    }
    const int file = kept;
    fork_safe_unlock(&lock);
    return file < 0 ? NULL : if_runnable(string_format("/proc/self/fd/%d", file));
}

/* Beside the file, as in a build tree, or where an installation that holds the file has it. */
static char *worker_near(const char *file, const char *installed) {
    char *folder = realpath(file, NULL);
    if (!folder) {
        return NULL;
    }
    *strrchr(folder, '/') = '\0';
    char *found = if_runnable(string_format("%s/hone-worker", folder));
    if (!found) {
        found = if_runnable(string_format("%s/%s", folder, installed));
    }
    free(folder);
    return found;
}

hone_status process_find_worker(char **path) {
    static const char installed[] = INSTALLED_WORKER;
    Dl_info library = {0};
    *path = settings_worker_path();
    if (!*path && carried_worker) {
        *path = unpack_carried_worker();
    }
    if (!*path && dladdr(installed, &library) && library.dli_fname &&
        strchr(library.dli_fname, '/')) {
        *path = worker_near(library.dli_fname, WORKER_FROM_LIBRARY);
    }
    if (!*path) {
        *path = worker_near("/proc/self/exe", WORKER_FROM_COMMAND);
    }
    if (!*path) {
        *path = if_runnable(strdup(installed));
    }
    return *path ? HONE_OK
                 : FAIL(HONE_ERROR_SYSTEM,
                        "hone-worker is not beside this program or library, nor at %s; set "
                        "HONE_WORKER to its path",
                        installed);
}
