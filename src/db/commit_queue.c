#include "db/commit_queue.h"

#include "base/fork_safe_lock.h"
#include "db/handle.h"
#include "db/record_rows.h"

#include <signal.h>
#include <stdlib.h>

typedef struct queued_record {
    db_series series;
    db_record record;
    arena pool;
    struct queued_record *next;
} queued_record;

static void free_record(queued_record *one) {
    arena_free(&one->pool);
    free(one);
}

static void remove_through(commit_queue *queue, const queued_record *last) {
    for (bool more = last != NULL; more;) {
        queued_record *one = queue->first;
        more = one != last;
        queue->first = one->next;
        free_record(one);
    }
    queue->last = queue->first ? queue->last : NULL;
}

/* The child of a fork has no such thread, and leaves the records to its parent. */
static void lock_queue(commit_queue *queue) {
    fork_safe_lock(&queue->lock);
    if (queue->generation != fork_generation()) {
        remove_through(queue, queue->last);
        queue->failed = queue->running = queue->joinable = false;
        queue->generation = fork_generation();
    }
}

static hone_status commit(hone_db *db, const queued_record *first, const queued_record *last) {
    TRY(connection_write(&db->user));
    for (const queued_record *one = first; one; one = one == last ? NULL : one->next) {
        rows_store(&db->user, &one->series, &one->record, 1);
    }
    db->unsettled = true;
    return connection_end(&db->user, HONE_OK);
}

hone_status commit_queue_write(hone_db *db, bool retry) {
    commit_queue *queue = &db->queue;
    lock_queue(queue);
    const queued_record *first = retry || !queue->failed ? queue->first : NULL;
    const queued_record *last = queue->last;
    fork_safe_unlock(&queue->lock);
    if (!first) {
        return HONE_OK;
    }
    const hone_status status = commit(db, first, last);
    lock_queue(queue);
    queue->failed = status != HONE_OK;
    remove_through(queue, queue->failed ? NULL : last);
    fork_safe_unlock(&queue->lock);
    return status;
}

static void *commit_until_empty(void *handle) {
    hone_db *db = handle;
    commit_queue *queue = &db->queue;
    for (bool more = true; more;) {
        db_lock(db);
        commit_queue_write(db, false);
        db_unlock(db);
        lock_queue(queue);
        more = queue->running = queue->first && !queue->failed;
        fork_safe_unlock(&queue->lock);
    }
    return NULL;
}

/* The application's signals are for its own threads. */
static void start_thread(hone_db *db) {
    commit_queue *queue = &db->queue;
    if (queue->joinable) {
        pthread_join(queue->thread, NULL); /* it has only to return */
    }
    sigset_t all;
    sigset_t usual;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    queue->running = queue->joinable =
        pthread_create(&queue->thread, NULL, commit_until_empty, db) == 0;
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
}

hone_status db_store_queued(hone_db *db, const db_series *series, const db_record *record) {
    TRY(record_validate(record));
    queued_record *added = calloc(1, sizeof *added);
    REQUIRE_MEMORY(added);
    if (series_copy(series, &added->pool, &added->series) != HONE_OK ||
        record_copy(record, &added->pool, &added->record) != HONE_OK) {
        free_record(added);
        return FAIL_MEMORY();
    }
    commit_queue *queue = &db->queue;
    lock_queue(queue);
    *(queue->last ? &queue->last->next : &queue->first) = added;
    queue->last = added;
    db->revision++;
    if (!queue->running && !queue->failed) {
        start_thread(db);
    }
    const bool thread_has_it = queue->running && !queue->failed;
    fork_safe_unlock(&queue->lock);
    return thread_has_it ? HONE_OK : db_flush(db);
}

hone_status db_flush(hone_db *db) {
    db_lock(db);
    const hone_status status = commit_queue_write(db, true);
    db_unlock(db);
    return status;
}

void commit_queue_join(commit_queue *queue) {
    lock_queue(queue);
    const bool joinable = queue->joinable;
    queue->joinable = false;
    fork_safe_unlock(&queue->lock);
    if (joinable) {
        pthread_join(queue->thread, NULL);
    }
}

void commit_queue_free(commit_queue *queue) {
    remove_through(queue, queue->last);
    pthread_mutex_destroy(&queue->lock);
}
