/* What a hone_db holds. */
#ifndef DB_HANDLE_H
#define DB_HANDLE_H

#include "db/connection.h"
#include "db/plan.h"
#include "db/store.h"

#include <pthread.h>
#include <stdatomic.h>

struct hone_db {
    pthread_mutex_t lock; /* held for a transaction */
    connection user;
    bool unsettled;                /* it has outdated some defaults */
    atomic_uint_fast64_t revision; /* remembered answers of another revision are void */
    plan_cache plans;
};

/* Each takes the lock and begins a transaction, which db_end ends, if it succeeds. */
hone_status db_begin_read(hone_db *db);
hone_status db_begin_write(hone_db *db);
hone_status db_begin_write_often(hone_db *db);
hone_status db_end(hone_db *db, hone_status status);

/* Whether there is anything to change, so that removing from nothing creates no file. */
hone_status db_exists(hone_db *db, bool *exists);

#endif
