#include "db/handle.h"

#include "base/fork_safe_lock.h"

_Thread_local double db_thread_patience_s;

const char *db_path(const hone_db *db) {
    return db->user.path ? db->user.path : "(no database)";
}

void db_lock(hone_db *db) {
    fork_safe_lock(&db->lock);
    db->user.patience_s = db_thread_patience_s > 0 ? db_thread_patience_s : db->patience_s;
}

void db_unlock(hone_db *db) {
    fork_safe_unlock(&db->lock);
}

hone_status db_check_writable(hone_db *db) {
    db_lock(db);
    const hone_status status = connection_probe(&db->user);
    db_unlock(db);
    return status;
}
