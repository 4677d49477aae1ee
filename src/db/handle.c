#include "db/handle.h"

#include "base/settings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

static hone_status create_handle(bool in_memory, hone_db **db) {
    *db = calloc(1, sizeof **db);
    if (!*db) {
        return FAIL_MEMORY();
    }
    pthread_mutex_init(&(*db)->lock, NULL);
    pthread_mutex_init(&(*db)->plans.lock, NULL);
    (*db)->user.in_memory = in_memory;
    return HONE_OK;
}

hone_status db_open_in_memory(hone_db **db) {
    return create_handle(true, db);
}

hone_status hone_db_open(const char *path, hone_db **db) {
    REQUIRE(db != NULL);
    *db = NULL;
    if (path && !*path) {
        return FAIL(HONE_ERROR_ARGUMENT, "the database's path is empty");
    }
    hone_db *made = NULL;
    TRY(create_handle(false, &made));
    char *usual = path ? NULL : settings_database_path();
    path = path ? path : usual;
    hone_status status = path ? make_absolute(path, &made->user.path) : HONE_OK;
    free(usual);
    bool exists = false;
    if (status == HONE_OK) {
        status = db_exists(made, &exists);
    }
    if (status != HONE_OK) {
        hone_db_release(made);
        return status;
    }
    *db = made;
    return HONE_OK;
}

void hone_db_release(hone_db *db) {
    if (!db) {
        return;
    }
    if (db->unsettled) {
        /* Nothing is lost if this fails, so it neither waits long nor replaces the thread's
         * message. */
        char *message = strdup(hone_error_message());
        db->user.patience_s = 1;
        db_settle(db);
        hone_set_error_message("%s", message ? message : "out of memory");
        free(message);
    }
    connection_close(&db->user);
    plan_cache_free(&db->plans);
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
    TRY(hone_db_open(NULL, &opened));
    if (atomic_compare_exchange_strong(&default_db, resolved, opened)) {
        *resolved = opened;
    } else {
        hone_db_release(opened);
    }
    return HONE_OK;
}

void hone_db_refresh(hone_db *db) {
    db = db ? db : default_db;
    if (db) {
        db->revision++;
    }
}

const char *db_path(const hone_db *db) {
    return db->user.path ? db->user.path : "(no database)";
}

static hone_status begin_locked(hone_db *db, hone_status (*begin)(connection *)) {
    pthread_mutex_lock(&db->lock);
    const hone_status status = begin(&db->user);
    if (status != HONE_OK) {
        pthread_mutex_unlock(&db->lock);
    }
    return status;
}

hone_status db_begin_read(hone_db *db) {
    return begin_locked(db, connection_read);
}

hone_status db_begin_write(hone_db *db) {
    return begin_locked(db, connection_write);
}

hone_status db_begin_write_often(hone_db *db) {
    return begin_locked(db, connection_write_often);
}

hone_status db_end(hone_db *db, hone_status status) {
    status = connection_end(&db->user, status);
    pthread_mutex_unlock(&db->lock);
    return status;
}

hone_status db_exists(hone_db *db, bool *exists) {
    TRY(db_begin_read(db));
    *exists = db->user.version > 0;
    return db_end(db, HONE_OK);
}

hone_status db_check_writable(hone_db *db) {
    pthread_mutex_lock(&db->lock);
    const hone_status status = connection_probe(&db->user);
    pthread_mutex_unlock(&db->lock);
    return status;
}
