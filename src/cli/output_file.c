#include "cli/output_file.h"

#include "base/array.h"
#include "base/text.h"
#include "cli/escape_control_characters.h"
#include "db/store.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static hone_status cannot_write(const char *path) {
    return FAIL(HONE_ERROR_SYSTEM, "cannot write %s: %s", path, strerror(errno));
}

bool cli_same_file(const char *a, const char *b) {
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static const char *name_of(const char *path) {
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

/* Refuses the path of the database or its journal. Names are compared, as neither need exist. */
static hone_status refuse_place_of(const char *database, const char *path) {
    const size_t length = strlen(name_of(database));
    const char *name = name_of(path);
    if (strncmp(name, name_of(database), length) != 0 ||
        (name[length] && strcmp(name + length, "-journal") != 0)) {
        return HONE_OK;
    }
    char *folder = string_format("%.*s.", (int)(name - path), path);
    char *home = string_format("%.*s.", (int)(name_of(database) - database), database);
    const hone_status status =
        !folder || !home ? FAIL_MEMORY()
        : cli_same_file(folder, home)
            ? FAIL(HONE_ERROR_ARGUMENT, "%s belongs to the database; write to another file", path)
            : HONE_OK;
    free(folder);
    free(home);
    return status;
}

static bool holds_database(const char *path) {
    static const char magic[] = "SQLite format 3";
    char start[sizeof magic];
    FILE *file = fopen(path, "re");
    if (!file) {
        return false;
    }
    const size_t bytes = fread(start, 1, sizeof start, file);
    fclose(file);
    return bytes == sizeof magic && memcmp(start, magic, sizeof magic) == 0;
}

/* Takes the stream, which is NULL if it could not be opened. */
static hone_status write_stream(FILE *out, bool sync, const char *path, output_writer write,
                                void *context) {
    if (!out) {
        return cannot_write(path);
    }
    hone_status status = write(out, context);
    if (status == HONE_OK &&
        (fflush(out) != 0 || ferror(out) || (sync && fsync(fileno(out)) != 0))) {
        status = cannot_write(path);
    }
    return fclose(out) != 0 && status == HONE_OK ? cannot_write(path) : status;
}

/* `former` is NULL for a new file. Without the sync, a reset could leave neither content. */
static hone_status replace_file(const char *path, const struct stat *former, output_writer write,
                                void *context) {
    if (former && access(path, W_OK) != 0) {
        return cannot_write(path);
    }
    char *linked = realpath(path, NULL);
    const char *target = linked ? linked : path;
    char *partial = string_format("%s.%ld.part", target, (long)getpid());
    hone_status status =
        partial ? write_stream(fopen(partial, "we"), true, path, write, context) : FAIL_MEMORY();
    if (status == HONE_OK && former) {
        chmod(partial, former->st_mode & ALLPERMS);
    }
    if (status == HONE_OK && rename(partial, target) != 0) {
        status = cannot_write(path);
    }
    if (status != HONE_OK && partial) {
        unlink(partial);
    }
    free(partial);
    free(linked);
    return status;
}

/* Such a file is open elsewhere, perhaps for appending, and what it holds is not ours to remove. */
static bool names_descriptor(const char *path) {
    static const char *const starts[] = {"/dev/stdout", "/dev/stderr", "/dev/fd/",
                                         "/proc/self/fd/"};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        if (strncmp(path, starts[i], strlen(starts[i])) == 0) {
            return true;
        }
    }
    return false;
}

bool cli_output_would_replace(const char *path) {
    struct stat former;
    return path && strcmp(path, "-") != 0 && !names_descriptor(path) && stat(path, &former) == 0 &&
           S_ISREG(former.st_mode) && former.st_size > 0 && !holds_database(path);
}

hone_status cli_write_output(const char *path, const hone_db *db, output_writer write,
                             void *context) {
    if (!path || strcmp(path, "-") == 0) {
        return write(terminal_data_stream(), context);
    }
    if (cli_same_file(path, db_path(db))) {
        return FAIL(HONE_ERROR_ARGUMENT, "%s is the database itself; write to another file", path);
    }
    TRY(refuse_place_of(db_path(db), path));
    struct stat former;
    const bool exists = stat(path, &former) == 0;
    if (exists && S_ISREG(former.st_mode) && holds_database(path)) {
        return FAIL(HONE_ERROR_ARGUMENT,
                    "%s is a database; read it with --db, and write to another file", path);
    }
    return exists && (!S_ISREG(former.st_mode) || names_descriptor(path))
               ? write_stream(fopen(path, "ae"), false, path, write, context)
               : replace_file(path, exists ? &former : NULL, write, context);
}
