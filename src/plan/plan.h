/* Plans, and the two caches that make asking again cheap. */
#ifndef PLAN_PLAN_H
#define PLAN_PLAN_H

#include "base/hash.h"
#include "lookup/resolve.h"
#include "problem/instance.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct shared_program shared_program;

struct hone_plan {
    atomic_size_t owners;
    hone_problem *problem;
    lookup_answer answer;
    launch_spec spec;
    hash recipe; /* equal for plans that can share a program */

    /* A prepared plan borrows all of the above from a plain one, which it keeps alive. */
    hone_plan *plain;
    shared_program *program;
};

/* For a caller that checks the answer before using it. */
typedef struct lookup_checker {
    string_set failed; /* one of these answers only if nothing else is valid */
    bool skips_stored;
    bool checks_shipped; /* as in lookup_query */
} lookup_checker;

/* The whole chain, down to the declared defaults. `device` is NULL for one that is only described,
 * and then no limits apply. `checks` and `explanation` may be NULL. */
hone_status lookup_problem(hone_db *db, const instance *sized, const hone_device *device,
                           const device_identity *identity, const lookup_checker *checks,
                           text *explanation, lookup_answer *answer);

/* Records the size as wanted, if the user has opted in and the answer is not the device's own for
 * it. A failure is only a warning. */
void lookup_note_wanted(hone_db *db, const lookup_query *query, const lookup_answer *answer,
                        const char *problem);

/* Takes over the answer's configuration, also on failure. */
hone_status plan_create(const instance *sized, const hone_device *device,
                        const lookup_answer *answer, hone_plan **plan);

/* Everything that an answer depends on. It has no padding, and is compared as bytes. */
typedef struct plan_key {
    uint64_t problem;
    const hone_device *device;
    shape size;
} plan_key;

typedef struct plan_epoch {
    uint64_t user, shipped;
} plan_epoch;

/* Starts as {0}, with its lock initialised. */
typedef struct plan_cache {
    pthread_mutex_t lock;
    plan_epoch epoch;
    struct remembered **slots;
    size_t load;
    uint64_t newest_problem;
} plan_cache;

/* A new reference, or NULL. */
hone_plan *plan_cache_find(plan_cache *cache, const plan_key *key, plan_epoch epoch);

/* Without memory it remembers nothing. */
void plan_cache_add(plan_cache *cache, const plan_key *key, plan_epoch epoch, hone_plan *plan);
void plan_cache_free(plan_cache *cache);

/* The plan's program in the queue's context, built unless the process still has it. */
hone_status shared_program_get(hone_queue *queue, const hone_plan *plan, shared_program **shared);
void shared_program_release(shared_program *shared);
hone_kernel *shared_program_kernel(const shared_program *shared, size_t index);

#endif
