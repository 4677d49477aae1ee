/* Plans, and the two caches that make asking again cheap. */
#ifndef PLAN_PLAN_H
#define PLAN_PLAN_H

#include "base/hash.h"
#include "db/handle.h"
#include "lookup/for_problem.h"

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
    hone_kernel **timed_kernels; /* NULL, or what stands in for each stage's */
    hone_plan *next;             /* NULL, or another prepared plan that this one keeps alive */
};

/* These take over the answer's configuration, and the second the launch too, also on failure. */
hone_status plan_create(const instance *sized, const hone_device *device,
                        const lookup_answer *answer, hone_plan **plan);
hone_status plan_from_spec(const hone_problem *problem, const lookup_answer *answer,
                           launch_spec *spec, hone_plan **plan);

/* Takes over the reference to `plain`, also on failure. */
hone_status plan_prepare(hone_plan *plain, hone_queue *queue, hone_plan **prepared);

/* Another prepared plan of the same configuration, whose launches are timed. */
hone_status plan_prepare_timed(const hone_plan *prepared, hone_queue *queue, hone_plan **timed);

/* Everything that an answer depends on. It has no padding, and is compared as bytes. */
typedef struct plan_key {
    uint64_t problem;
    const hone_device *device;
    shape size;
} plan_key;

/* The revisions of the user's database and of the shipped results. */
typedef struct plan_epoch {
    uint64_t user, shipped;
} plan_epoch;

static inline bool plan_epoch_equal(plan_epoch a, plan_epoch b) {
    return a.user == b.user && a.shipped == b.shipped;
}

/* A new reference, or NULL. */
hone_plan *plan_cache_find(db_cache *owner, const plan_key *key, plan_epoch epoch);

/* Without memory it remembers nothing. */
void plan_cache_add(db_cache *owner, const plan_key *key, plan_epoch epoch, hone_plan *plan);

/* The plan's program in the queue's context, built unless the process still has it. */
hone_status shared_program_get(hone_queue *queue, const hone_plan *plan, shared_program **shared);
void shared_program_release(shared_program *shared);
hone_program *shared_program_built(const shared_program *shared);

#endif
