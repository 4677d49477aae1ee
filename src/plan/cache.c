/* The plans that a database handle has answered with. All are of one epoch. */
#include "plan/plan.h"

#include "base/fork.h"

#include <stdlib.h>
#include <string.h>

/* A full cache starts again. A plan keeps its problem alive, so a new problem weighs more. */
enum {
    MOST_LOAD = 4096,
    PROBLEM_LOAD = 16,
    SLOTS = 2 * MOST_LOAD
};

typedef struct remembered {
    plan_key key;
    hone_plan *plan;
} remembered;

typedef struct plan_cache {
    plan_epoch epoch;
    size_t load;
    uint64_t newest_problem;
    remembered *slots[SLOTS];
} plan_cache;

static remembered **find_slot(plan_cache *cache, const plan_key *key) {
    const size_t bytes = offsetof(plan_key, size.extent) + key->size.rank * sizeof(int64_t);
    size_t at = hash_key(key, bytes) % SLOTS;
    while (cache->slots[at] && memcmp(&cache->slots[at]->key, key, bytes) != 0) {
        at = (at + 1) % SLOTS;
    }
    return &cache->slots[at];
}

static bool is_current(const plan_cache *cache, plan_epoch epoch) {
    return cache && cache->epoch.user == epoch.user && cache->epoch.shipped == epoch.shipped;
}

hone_plan *plan_cache_find(db_cache *owner, const plan_key *key, plan_epoch epoch) {
    fork_safe_lock(&owner->lock);
    plan_cache *cache = owner->content;
    const remembered *found = is_current(cache, epoch) ? *find_slot(cache, key) : NULL;
    hone_plan *plan = found ? found->plan : NULL;
    if (plan) {
        plan->owners++;
    }
    fork_safe_unlock(&owner->lock);
    return plan;
}

static void release_cache(void *content) {
    plan_cache *cache = content;
    for (size_t i = 0; cache && i < SLOTS; i++) {
        if (cache->slots[i]) {
            hone_plan_release(cache->slots[i]->plan);
            free(cache->slots[i]);
        }
    }
    free(cache);
}

void plan_cache_add(db_cache *owner, const plan_key *key, plan_epoch epoch, hone_plan *plan) {
    fork_safe_lock(&owner->lock);
    plan_cache *cache = owner->content;
    if (!is_current(cache, epoch) || cache->load >= MOST_LOAD) {
        const uint64_t newest_problem = cache ? cache->newest_problem : 0;
        release_cache(cache);
        owner->content = cache = calloc(1, sizeof *cache);
        owner->release = release_cache;
        if (cache) {
            cache->epoch = epoch;
            cache->newest_problem = newest_problem;
        }
    }
    remembered **slot = cache ? find_slot(cache, key) : NULL;
    remembered *added = slot && !*slot ? malloc(sizeof *added) : NULL;
    if (added) {
        *added = (remembered){*key, plan};
        *slot = added;
        plan->owners++;
        const bool new_problem = key->problem > cache->newest_problem;
        cache->load += new_problem ? PROBLEM_LOAD : 1;
        cache->newest_problem = new_problem ? key->problem : cache->newest_problem;
    }
    fork_safe_unlock(&owner->lock);
}
