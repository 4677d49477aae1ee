#include "problem/registered_files.h"

#include "base/array.h"
#include "base/embedded.h"
#include "base/file.h"
#include "base/fork_safe_lock.h"

#include <hone/problem.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static embedded_file *registered;
static size_t registered_count, registered_capacity;

char *files_join(arena *pool, const char *directory, const char *name) {
    if (name[0] == '/') {
        directory = "";
    }
    char *path = arena_allocate(pool, strlen(directory) + strlen(name) + 1, 1);
    if (!path) {
        return NULL;
    }
    char *tail = stpcpy(path, directory);
    stpcpy(tail, name);
    /* Problem files written on Windows. */
    for (char *at = tail; (at = strchr(at, '\\'));) {
        *at = '/';
    }
    return path;
}

char *files_directory(arena *pool, const char *path) {
    const char *slash = strrchr(path, '/');
    return arena_substring(pool, path, slash ? (size_t)(slash - path) + 1 : 0);
}

/* Registered files have no folders to walk, so "." and ".." are resolved by their spelling. */
static bool simplify(const char *path, char *simple, size_t capacity) {
    if (path[0] == '/' || strlen(path) >= capacity) {
        return false;
    }
    size_t length = 0;
    for (const char *at = path; *at; at += *at == '/') {
        const size_t part = strcspn(at, "/");
        if (part == 2 && at[0] == '.' && at[1] == '.') {
            if (length == 0) {
                return false;
            }
            while (--length > 0 && simple[length] != '/') {
            }
        } else if (part > 1 || (part == 1 && at[0] != '.')) {
            if (length > 0) {
                simple[length++] = '/';
            }
            memcpy(simple + length, at, part);
            length += part;
        }
        at += part;
    }
    simple[length] = '\0';
    return length > 0;
}

enum {
    MAX_PATH_BYTES = 1024
};

static embedded_file find_locked(const char *path) {
    for (size_t i = 0; i < registered_count; i++) {
        if (strcmp(registered[i].path, path) == 0) {
            return registered[i];
        }
    }
    static const char own[] = "kernels/";
    for (const embedded_file *file = embedded_files; file->path; file++) {
        if (string_starts(file->path, own) && strcmp(file->path + strlen(own), path) == 0) {
            return *file;
        }
    }
    return (embedded_file){0};
}

static hone_status register_locked(const char *path, const void *data, size_t bytes) {
    const embedded_file known = find_locked(path);
    if (known.path) {
        const bool same = known.bytes == bytes && memcmp(known.data, data, bytes) == 0;
        return same ? HONE_OK
                    : FAIL(HONE_ERROR_ARGUMENT, "%s is already registered with other data", path);
    }
    TRY(ARRAY_RESERVE(registered, registered_capacity, registered_count + 1));
    const char *copy = strdup(path);
    REQUIRE_MEMORY(copy);
    registered[registered_count++] = (embedded_file){copy, data, bytes};
    return HONE_OK;
}

hone_status hone_register_file(const char *path, const void *data, size_t bytes) {
    REQUIRE(path != NULL && data != NULL);
    char simple[MAX_PATH_BYTES];
    if (!simplify(path, simple, sizeof simple)) {
        return FAIL(HONE_ERROR_ARGUMENT, "\"%s\" is not a short relative path", path);
    }
    fork_safe_lock(&lock);
    const hone_status status = register_locked(simple, data, bytes);
    fork_safe_unlock(&lock);
    return status;
}

const void *files_registered(const char *path, size_t *bytes) {
    char simple[MAX_PATH_BYTES];
    if (!simplify(path, simple, sizeof simple)) {
        return NULL;
    }
    fork_safe_lock(&lock);
    const embedded_file file = find_locked(simple);
    fork_safe_unlock(&lock);
    *bytes = file.bytes;
    return file.data;
}

bool files_exist(const char *path) {
    size_t bytes = 0;
    struct stat info;
    return files_registered(path, &bytes) || (stat(path, &info) == 0 && !S_ISDIR(info.st_mode));
}

hone_status files_read(const char *path, size_t limit, text *content) {
    size_t bytes = 0;
    const void *data = files_registered(path, &bytes);
    if (!data) {
        return file_read(path, limit, content);
    }
    if (bytes > limit) {
        return FAIL(HONE_ERROR_INPUT, "%s is larger than the limit of %zu bytes", path, limit);
    }
    text_append_bytes(content, data, bytes);
    return text_status(content);
}
