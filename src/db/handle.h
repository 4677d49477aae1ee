/* What a hone_db holds. */
#ifndef DB_HANDLE_H
#define DB_HANDLE_H

#include "db/commit_queue.h"
#include "db/connection.h"
#include "db/store.h"
#include "plan/plan.h"

#include <pthread.h>
#include <stdatomic.h>

struct hone_db {
    pthread_mutex_t lock; /* held for a transaction */
    connection user;
    commit_queue queue;
    double patience_s;             /* how long to wait for a lock; 0 is the default */
    atomic_bool unreadable;        /* the latest lookup had to do without it */
    bool unsettled;                /* it has outdated some defaults */
    atomic_uint_fast64_t revision; /* remembered answers of another revision are void */
    plan_cache plans;
};

void db_lock(hone_db *db);
void db_unlock(hone_db *db);

/* Each takes the lock, commits what is queued, and begins a transaction, which db_end ends, if it
 * succeeds. */
hone_status db_begin_read(hone_db *db);
hone_status db_begin_write(hone_db *db);
hone_status db_end(hone_db *db, hone_status status);

/* Whether there is anything to change, so that removing from nothing creates no file. */
hone_status db_exists(hone_db *db, bool *exists);

/* db_store's change, within a transaction. */
void store_records(connection *link, const db_series *series, const db_record *records,
                   size_t count);

#endif
