/* What a hone_db holds, its lock and its transactions.
 *
 * Locks are taken in this order: the handle's, then the commit queue's or the shipped results'. */
#ifndef DB_HANDLE_H
#define DB_HANDLE_H

#include "db/commit_queue.h"
#include "db/connection.h"
#include "db/store.h"

#include <pthread.h>
#include <stdatomic.h>

/* What a higher layer keeps for as long as the handle lives. */
typedef struct db_cache {
    pthread_mutex_t lock;
    void *content; /* may be NULL */
    void (*release)(void *content);
} db_cache;

struct hone_db {
    pthread_mutex_t lock; /* held for a transaction */
    connection user;
    commit_queue queue;
    double patience_s;             /* how long to wait for a lock; 0 is the default */
    atomic_bool unreadable;        /* the latest lookup had to do without it */
    bool unsettled;                /* it has outdated some defaults */
    atomic_uint_fast64_t revision; /* cached plans of another revision are invalid */
    db_cache plans, portfolios;
};

/* Above 0, it takes the place of every handle's patience in this thread. */
extern _Thread_local double db_thread_patience_s;

void db_lock(hone_db *db);
void db_unlock(hone_db *db);

/* Each takes the lock, commits what is queued, and begins a transaction, which db_end ends, if it
 * succeeds. */
hone_status db_begin_read(hone_db *db);
hone_status db_begin_write(hone_db *db);
hone_status db_end(hone_db *db, hone_status status);

/* Whether there is anything to change, so that removing from nothing creates no file. */
hone_status db_exists(hone_db *db, bool *exists);

#endif
