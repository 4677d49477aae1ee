#include "db/connection.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/fork_safe_lock.h"
#include "db/schema.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    SMALLEST_PAGE_BYTES = 512,
    MOST_VERIFIED_PAGES = 4096
};

/* Readers are shut out once a transaction outgrows the cache, which is allocated as it fills. */
#define CACHE_KIB "131072"

static const double READ_PATIENCE_S = 10;
static const double WRITE_PATIENCE_S = 30;
static const double POLL_S = 0.002;
static const double TURN_S = 0.02;

static void pause_for(double seconds) {
    nanosleep(&(struct timespec){.tv_nsec = (long)(seconds * 1e9)}, NULL);
}

static double patience(const connection *link) {
    const double usual = link->writing ? WRITE_PATIENCE_S : READ_PATIENCE_S;
    return link->patience_s > 0 ? link->patience_s : usual;
}

/* File locks have no queue. SQLite's own handler backs off, which favours newcomers; here whoever
 * has waited a while asks more often, until the holder is evidently busy with something long. */
static int wait_for_lock(void *context, int attempts) {
    connection *link = context;
    if (attempts == 0) {
        link->waiting_since = clock_seconds();
    }
    const double waited = clock_seconds() - link->waiting_since;
    if (waited > patience(link)) {
        return 0;
    }
    const double longest = waited < 0.1 || waited > 3 ? POLL_S : POLL_S / 4;
    pause_for(longest * (0.25 + 0.75 * random_unit(&link->jitter)));
    link->turn_started = clock_seconds();
    return 1;
}

/* A writer that never rests would hold the lock whenever the others ask. */
static void yield_turn(connection *link) {
    const double now = clock_seconds();
    if (now - link->last_ended > POLL_S) {
        link->turn_started = now;
    } else if (now - link->turn_started > TURN_S) {
        pause_for(POLL_S);
        link->turn_started = clock_seconds();
    }
}

static hone_status refuse_foreign(const connection *link) {
    return FAIL(HONE_ERROR_DATABASE,
                "%s is not a Hone database, or is damaged; it was left as it is. If it was one, "
                "try `hone db salvage`",
                link->path);
}

static hone_status report_failure(const connection *link) {
    const char *path = link->path ? link->path : "the shipped database";
    const int cause = link->system_failure;
    switch (link->failure & 0xff) {
    case SQLITE_NOMEM:
        return FAIL_MEMORY();
    case SQLITE_NOTADB:
        return refuse_foreign(link);
    case SQLITE_BUSY:
        return FAIL(HONE_ERROR_DATABASE, "%s is locked by another process; gave up after %.2g s",
                    path, patience(link));
    case SQLITE_FULL:
        return FAIL(HONE_ERROR_DATABASE, "cannot write %s: the disk is full", path);
    case SQLITE_READONLY:
        return FAIL(HONE_ERROR_DATABASE, "cannot write %s: it or its folder is read-only", path);
    case SQLITE_CANTOPEN:
    case SQLITE_IOERR:
        return FAIL(HONE_ERROR_DATABASE, "cannot %s %s: %s", link->writing ? "write" : "read", path,
                    cause ? strerror(cause) : link->cause);
    default:
        return FAIL(HONE_ERROR_DATABASE,
                    "%s is damaged (%s); it was left as it is, and `hone db salvage` recovers what "
                    "is readable",
                    path, link->cause);
    }
}

void connection_close(connection *link) {
    while (link->statement_count > 0) {
        sqlite3_finalize(link->statements[--link->statement_count].statement);
    }
    sqlite3_close(link->sqlite);
    link->sqlite = NULL;
}

static hone_status open_sqlite(connection *link) {
    const int flags =
        SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (link->writing ? SQLITE_OPEN_CREATE : 0);
    const char *name = link->is_copy ? "" : link->in_memory ? ":memory:" : link->path;
    link->failure = sqlite3_open_v2(name, &link->sqlite, flags, NULL);
    if (link->failure) {
        link->system_failure = sqlite3_system_errno(link->sqlite);
        snprintf(link->cause, sizeof link->cause, "%s", sqlite3_errstr(link->failure));
    } else {
        link->jitter.counter = (uint64_t)getpid() << 32U ^ (uintptr_t)link;
        sqlite3_busy_handler(link->sqlite, wait_for_lock, link);
        sqlite3_db_config(link->sqlite, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
        /* The rollback journal stays, as WAL needs memory shared by all users of the file, which a
         * network file system cannot give. */
        sql_script(link, "PRAGMA synchronous = FULL; PRAGMA temp_store = MEMORY;"
                         "PRAGMA secure_delete = OFF; PRAGMA cache_size = -" CACHE_KIB);
    }
    if (link->failure) {
        connection_close(link);
        return report_failure(link);
    }
    return HONE_OK;
}

/* Whether the nearest folder that exists on the way to a new file takes it. */
static hone_status probe_folder(const char *path) {
    char *folder = strdup(path);
    REQUIRE_MEMORY(folder);
    int cause = ENOENT;
    for (char *slash = NULL; cause == ENOENT && (slash = strrchr(folder, '/')); *slash = '\0') {
        slash[1] = '\0';
        cause = access(folder, W_OK | X_OK) == 0 ? 0 : errno;
    }
    free(folder);
    return cause ? FAIL(HONE_ERROR_DATABASE, "cannot write %s: %s", path, strerror(cause))
                 : HONE_OK;
}

/* Follows the path, if the file was removed or replaced. Leaves no connection to a missing file,
 * unless writing. SQLite forbids using a connection that was opened before a fork. */
static hone_status attach(connection *link) {
    link->failure = link->version = 0;
    if (link->in_memory) {
        return link->sqlite || !link->writing ? HONE_OK : open_sqlite(link);
    }
    struct stat facts = {0};
    const bool exists = link->path && stat(link->path, &facts) == 0;
    const int cause = errno;
    if (!exists || facts.st_dev != link->file_system || facts.st_ino != link->inode ||
        link->generation != fork_generation()) {
        connection_close(link);
        link->generation = fork_generation();
    }
    if (link->sqlite) {
        return HONE_OK;
    }
    if (!link->path) {
        return link->writing ? FAIL(HONE_ERROR_DATABASE, "there is no home folder to keep the "
                                                         "database in; set HONE_DB to a file")
                             : HONE_OK;
    }
    if (!exists && cause != ENOENT && cause != ENOTDIR && cause != EACCES) {
        return FAIL(HONE_ERROR_DATABASE, "cannot read %s: %s", link->path, strerror(cause));
    }
    if (!exists && !link->writing) {
        return HONE_OK;
    }
    if (exists && !S_ISREG(facts.st_mode)) {
        return FAIL(HONE_ERROR_DATABASE, "%s is not a file, so not a Hone database", link->path);
    }
    /* SQLite would take a file of one byte for an empty one. */
    if (facts.st_size > 0 && facts.st_size < SMALLEST_PAGE_BYTES) {
        return refuse_foreign(link);
    }
    TRY(exists ? HONE_OK : probe_folder(link->path));
    const hone_status made = exists ? HONE_OK : file_make_parents(link->path);
    if (made != HONE_OK) {
        return FAIL_WITHIN(made == HONE_ERROR_MEMORY ? made : HONE_ERROR_DATABASE,
                           "cannot write %s", link->path);
    }
    TRY(open_sqlite(link));
    if (exists || stat(link->path, &facts) == 0) {
        link->file_system = facts.st_dev;
        link->inode = facts.st_ino;
    }
    return HONE_OK;
}

static hone_status check_format(connection *link) {
    const int64_t application = sql_run(link, "PRAGMA application_id", "");
    const int64_t version = sql_run(link, "PRAGMA user_version", "");
    if (application == 0 && version == 0 && !sql_run(link, "SELECT 1 FROM sqlite_master", "")) {
        return HONE_OK;
    }
    if (application != SCHEMA_APPLICATION_ID || version < 1) {
        return refuse_foreign(link);
    }
    if (version > SCHEMA_VERSION) {
        return FAIL(HONE_ERROR_DATABASE,
                    "%s has a newer format (version %d) than this Hone reads (%d); upgrade Hone",
                    link->path, (int)version, SCHEMA_VERSION);
    }
    link->version = (int)version;
    return HONE_OK;
}

static void stamp_format(connection *link) {
    char stamp[96];
    snprintf(stamp, sizeof stamp, "PRAGMA application_id = %d; PRAGMA user_version = %d",
             SCHEMA_APPLICATION_ID, SCHEMA_VERSION);
    sql_script(link, stamp);
}

static hone_status begin(connection *link, bool writing) {
    link->writing = writing;
    TRY(attach(link));
    if (!link->sqlite) {
        return HONE_OK;
    }
    if (writing && !link->in_memory) {
        yield_turn(link);
    }
    sql_run(link, writing ? "BEGIN IMMEDIATE" : "BEGIN", "");
    const hone_status status = check_format(link);
    if (status == HONE_OK && writing && link->version < SCHEMA_VERSION) {
        while (link->version < SCHEMA_VERSION) {
            sql_script(link, schema_steps[link->version++]);
        }
        stamp_format(link);
    }
    return status != HONE_OK || link->failure ? connection_end(link, status) : HONE_OK;
}

hone_status connection_read(connection *link) {
    return begin(link, false);
}

hone_status connection_write(connection *link) {
    return begin(link, true);
}

hone_status connection_copy(connection *link, connection *copy) {
    *copy = (connection){.path = link->path, .in_memory = true, .is_copy = true};
    if (link->version == 0) {
        return HONE_OK;
    }
    TRY(open_sqlite(copy));
    sql_script(link, "PRAGMA cache_size = 16"); /* each page is read once */
    sqlite3_backup *backup = sqlite3_backup_init(copy->sqlite, "main", link->sqlite, "main");
    const int code = backup ? sqlite3_backup_step(backup, -1) : SQLITE_NOMEM;
    sqlite3_backup_finish(backup);
    sql_script(link, "PRAGMA cache_size = -" CACHE_KIB);
    if (code == SQLITE_FULL || code == SQLITE_CANTOPEN || code == SQLITE_IOERR) {
        return FAIL(HONE_ERROR_DATABASE, "cannot copy %s to a temporary file: %s",
                    link->path ? link->path : "the results", sqlite3_errstr(code));
    }
    if (code != SQLITE_DONE) {
        link->failure = code;
        snprintf(link->cause, sizeof link->cause, "%s", sqlite3_errstr(code));
    }
    return HONE_OK;
}

static hone_status finish(connection *link, hone_status status, bool commit) {
    if (!link->sqlite) {
        return status;
    }
    for (size_t i = 0; i < link->statement_count; i++) {
        sqlite3_reset(link->statements[i].statement);
    }
    if (commit) {
        sql_run(link, "COMMIT", "");
    }
    if (!sqlite3_get_autocommit(link->sqlite)) {
        sqlite3_exec(link->sqlite, "ROLLBACK", NULL, NULL, NULL);
    }
    if (link->writing) {
        link->last_ended = clock_seconds();
    }
    if (link->failure && !link->in_memory) {
        /* The next attempt then sees a file that was repaired or made writable. */
        connection_close(link);
    }
    return link->failure ? report_failure(link) : status;
}

hone_status connection_end(connection *link, hone_status status) {
    return finish(link, status, status == HONE_OK);
}

void connection_rest(void) {
    pause_for(TURN_S);
}

void connection_verify(connection *link) {
    if (sql_run(link, "PRAGMA page_count", "") > MOST_VERIFIED_PAGES) {
        return;
    }
    sqlite3_stmt *rows = sql_query(link, "PRAGMA quick_check(1)", "");
    if (sql_next(link, rows) && strcmp(sql_text(link, rows, 0), "ok") != 0) {
        connection_damaged(link, "it fails SQLite's integrity check");
    }
    sqlite3_reset(rows);
}

hone_status connection_probe(connection *link) {
    if (link->path && access(link->path, F_OK) != 0) {
        return probe_folder(link->path);
    }
    TRY(connection_write(link));
    connection_verify(link);
    stamp_format(link); /* needs a journal, and so a writable folder */
    return finish(link, HONE_OK, false);
}
