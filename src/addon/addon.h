/* What the libraries built on Hone share. Like them, it uses the public API only. */
#ifndef ADDON_ADDON_H
#define ADDON_ADDON_H

#include "base/embedded.h"
#include "base/try.h"

#include <hone/db.h>
#include <hone/problem.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

/* A kernel's arguments. */
#define BY_VALUE(variable) ((hone_argument){NULL, &(variable), sizeof(variable)})
#define BY_BUFFER(buffer) ((hone_argument){(buffer), NULL, 0})

/* Expands to an array of these arguments, and their count. */
#define ARGUMENT_LIST(...)                                                                         \
    (const hone_argument[]){__VA_ARGS__},                                                          \
        sizeof((const hone_argument[]){__VA_ARGS__}) / sizeof(hone_argument)

/* Makes kernels/NAME/FILE readable as hone/NAME/FILE, and ships tunings/NAME. `files` is the
 * library's generated table, NAME_files. Doing it again changes nothing. */
static inline hone_status addon_register(const embedded_file *files) {
    for (const embedded_file *file = files; file->path; file++) {
        const bool is_tuning = strncmp(file->path, "tunings/", strlen("tunings/")) == 0;
        TRY(is_tuning ? hone_register_tunings(file->data, file->bytes)
                      : hone_register_file(file->path, file->data, file->bytes));
    }
    return HONE_OK;
}

/* Locks a handle that the process `creator` made. In the child of a fork, the thread that holds it
 * is gone. */
static inline hone_status addon_lock(pthread_mutex_t *lock, pid_t creator) {
    if (pthread_mutex_trylock(lock) == 0) {
        return HONE_OK;
    }
    if (getpid() != creator) {
        return FAIL(HONE_ERROR_DEVICE,
                    "the handle was made before a fork, and only the parent can use it");
    }
    pthread_mutex_lock(lock);
    return HONE_OK;
}

#endif
