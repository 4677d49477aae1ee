/* Transactions on a handle. Each sees the records that were queued before it. */
#include "db/handle.h"

static hone_status unlock_on_failure(hone_db *db, hone_status status) {
    if (status != HONE_OK) {
        db_unlock(db);
    }
    return status;
}

hone_status db_begin_read(hone_db *db) {
    db_lock(db);
    commit_queue_write(db, false); /* a failure is for the writer to report */
    return unlock_on_failure(db, connection_read(&db->user));
}

hone_status db_begin_write(hone_db *db) {
    db_lock(db);
    const hone_status status = commit_queue_write(db, true);
    return unlock_on_failure(db, status == HONE_OK ? connection_write(&db->user) : status);
}

hone_status db_end(hone_db *db, hone_status status) {
    status = connection_end(&db->user, status);
    db_unlock(db);
    return status;
}

hone_status db_exists(hone_db *db, bool *exists) {
    TRY(db_begin_read(db));
    *exists = db->user.version > 0;
    return db_end(db, HONE_OK);
}
