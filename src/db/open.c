/* Opening and releasing handles, and the process's default one. */
#include "db/handle.h"

#include "base/log.h"
#include "base/settings.h"
#include "base/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* An application would rather compute with the defaults than wait long for its tunings. */
static const double LOOKUP_PATIENCE_S = 2;
static const double LEAST_PATIENCE_S = 0.01;
static const double RELEASE_PATIENCE_S = 1;

/* So that a later chdir does not matter, and SQLite sees no ":memory:" or "file:" in it. */
static hone_status make_absolute(const char *path, char **absolute) {
    char *folder = *path == '/' ? NULL : getcwd(NULL, 0);
    if (*path != '/' && !folder) {
        return FAIL(HONE_ERROR_SYSTEM, "cannot find %s: %s", path, strerror(errno));
    }
    *absolute = folder ? string_format("%s/%s", folder, path) : strdup(path);
    free(folder);
    return *absolute ? HONE_OK : FAIL_MEMORY();
}

hone_status db_open_in_memory(hone_db **db) {
    *db = calloc(1, sizeof **db);
    REQUIRE_MEMORY(*db);
    pthread_mutex_init(&(*db)->lock, NULL);
    pthread_mutex_init(&(*db)->plans.lock, NULL);
    pthread_mutex_init(&(*db)->portfolios.lock, NULL);
    pthread_mutex_init(&(*db)->queue.lock, NULL);
    (*db)->user.in_memory = true;
    return HONE_OK;
}

hone_status db_open_unchecked(const char *path, hone_db **db) {
    if (path && !*path) {
        return FAIL(HONE_ERROR_ARGUMENT, "the database's path is empty");
    }
    TRY(db_open_in_memory(db));
    (*db)->user.in_memory = false;
    char *usual = path ? NULL : settings_database_path();
    path = path ? path : usual;
    const hone_status status = path ? make_absolute(path, &(*db)->user.path) : HONE_OK;
    free(usual);
    if (status != HONE_OK) {
        hone_db_release(*db);
        *db = NULL;
    }
    return status;
}

hone_status hone_db_open(const char *path, hone_db **db) {
    REQUIRE(db != NULL);
    *db = NULL;
    hone_db *made = NULL;
    TRY(db_open_unchecked(path, &made));
    /* A lock passes, and every later use checks the file again. */
    bool exists = false;
    made->patience_s = LEAST_PATIENCE_S;
    const hone_status status = db_exists(made, &exists);
    made->patience_s = 0;
    if (status != HONE_OK && made->user.failure != SQLITE_BUSY) {
        hone_db_release(made);
        return status;
    }
    *db = made;
    return HONE_OK;
}

static void free_cache(db_cache *cache) {
    if (cache->content) {
        cache->release(cache->content);
    }
    pthread_mutex_destroy(&cache->lock);
}

void hone_db_release(hone_db *db) {
    if (!db) {
        return;
    }
    commit_queue_join(&db->queue);
    if (db->unsettled || db->queue.first) {
        /* Outdated defaults are no loss, and queued records are left only by a failure that was
         * reported. So this neither waits long nor replaces the thread's message. */
        char *message = strdup(hone_error_message());
        db->patience_s = RELEASE_PATIENCE_S;
        if (db_flush(db) == HONE_OK) {
            db_settle(db);
        }
        hone_set_error_message("%s", message ? message : "out of memory");
        free(message);
    }
    commit_queue_free(&db->queue);
    db_lock(db); /* SQLite has mutexes of its own, which a fork must not find locked */
    connection_close(&db->user);
    db_unlock(db);
    free_cache(&db->plans);
    free_cache(&db->portfolios);
    free(db->user.path);
    pthread_mutex_destroy(&db->lock);
    free(db);
}

static _Atomic(hone_db *) default_db;

hone_status db_or_default(hone_db *db, hone_db **resolved) {
    *resolved = db ? db : default_db;
    if (*resolved) {
        return HONE_OK;
    }
    hone_db *opened = NULL;
    TRY(db_open_unchecked(NULL, &opened));
    if (atomic_compare_exchange_strong(&default_db, resolved, opened)) {
        *resolved = opened;
    } else {
        hone_db_release(opened);
    }
    return HONE_OK;
}

hone_status db_ask_or_do_without(hone_db *db, hone_status (*ask)(hone_db *db, void *context),
                                 void *context) {
    TRY(db_or_default(db, &db));
    db_thread_patience_s = db->unreadable ? LEAST_PATIENCE_S : LOOKUP_PATIENCE_S;
    hone_status status = ask(db, context);
    db_thread_patience_s = 0;
    const bool warned = atomic_exchange(&db->unreadable, status == HONE_ERROR_DATABASE);
    if (status != HONE_ERROR_DATABASE) {
        return status;
    }
    if (!warned) {
        log_warning("going on without the stored results: %s", hone_error_message());
    }
    hone_db *empty = NULL;
    TRY(db_open_in_memory(&empty));
    status = ask(empty, context);
    hone_db_release(empty);
    return status;
}

void hone_db_refresh(hone_db *db) {
    db = db ? db : default_db;
    if (db) {
        db->revision++;
    }
}
