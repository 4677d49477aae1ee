#include "cli/output_file.h"

#include "base/text.h"
#include "cli/terminal.h"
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

/* By name, since neither the database nor its journal need exist yet. */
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

static hone_status write_file(const char *path, const char *shown, output_writer write,
                              void *context) {
    FILE *out = fopen(path, "we");
    if (!out) {
        return cannot_write(shown);
    }
    hone_status status = write(out, context);
    const bool failed = ferror(out) != 0;
    if ((fclose(out) != 0 || failed) && status == HONE_OK) {
        status = cannot_write(shown);
    }
    return status;
}

/* `former` is NULL for a new file. */
static hone_status replace_file(const char *path, const struct stat *former, output_writer write,
                                void *context) {
    char *linked = realpath(path, NULL);
    const char *target = linked ? linked : path;
    char *partial = string_format("%s.%ld.part", target, (long)getpid());
    hone_status status = partial ? write_file(partial, path, write, context) : FAIL_MEMORY();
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
    const bool descriptor = strncmp(path, "/dev/", strlen("/dev/")) == 0;
    if (exists && S_ISREG(former.st_mode) && holds_database(path)) {
        return FAIL(HONE_ERROR_ARGUMENT,
                    "%s is a database; read it with --db, and write to another file", path);
    }
    return exists && (!S_ISREG(former.st_mode) || descriptor)
               ? write_file(path, path, write, context)
               : replace_file(path, exists ? &former : NULL, write, context);
}
