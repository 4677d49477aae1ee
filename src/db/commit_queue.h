/* Group commit: records wait here while a thread commits those before them, so that whoever
 * measures does not wait for the disk, and every commit is still synced. */
#ifndef DB_COMMIT_QUEUE_H
#define DB_COMMIT_QUEUE_H

#include "db/store.h"

#include <pthread.h>

/* Starts as {0}, with its lock initialised. That lock is taken after the handle's. */
typedef struct commit_queue {
    pthread_mutex_t lock;
    struct queued_record *first, *last; /* a record leaves once it is committed */
    bool failed;                        /* the latest commit did */
    bool running, joinable;
    pthread_t thread;
    unsigned generation; /* of the process that all this belongs to */
} commit_queue;

/* Commits what is queued. The caller holds the handle's lock, with no transaction open. Without
 * `retry`, it does nothing if the latest commit failed. */
hone_status commit_queue_write(hone_db *db, bool retry);

/* Waits for the thread to end. The caller holds no lock. */
void commit_queue_join(commit_queue *queue);

/* After commit_queue_join. Drops what is still queued. */
void commit_queue_free(commit_queue *queue);

#endif
