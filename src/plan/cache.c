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

static remembered **find_slot(const plan_cache *cache, const plan_key *key) {
    const size_t bytes = offsetof(plan_key, size.extent) + key->size.rank * sizeof(int64_t);
    size_t at = hash_key(key, bytes) % SLOTS;
    while (cache->slots[at] && memcmp(&cache->slots[at]->key, key, bytes) != 0) {
        at = (at + 1) % SLOTS;
    }
    return &cache->slots[at];
}

static bool is_current(const plan_cache *cache, plan_epoch epoch) {
    return cache->slots && cache->epoch.user == epoch.user && cache->epoch.shipped == epoch.shipped;
}

hone_plan *plan_cache_find(plan_cache *cache, const plan_key *key, plan_epoch epoch) {
    fork_safe_lock(&cache->lock);
    const remembered *found = is_current(cache, epoch) ? *find_slot(cache, key) : NULL;
    hone_plan *plan = found ? found->plan : NULL;
    if (plan) {
        plan->owners++;
    }
    fork_safe_unlock(&cache->lock);
    return plan;
}

static void forget_all(plan_cache *cache) {
    for (size_t i = 0; cache->slots && i < SLOTS; i++) {
        if (cache->slots[i]) {
            hone_plan_release(cache->slots[i]->plan);
            free(cache->slots[i]);
        }
    }
    free(cache->slots);
    cache->slots = NULL;
    cache->load = 0;
}

void plan_cache_add(plan_cache *cache, const plan_key *key, plan_epoch epoch, hone_plan *plan) {
    fork_safe_lock(&cache->lock);
    if (!is_current(cache, epoch) || cache->load >= MOST_LOAD) {
        forget_all(cache);
        cache->slots = calloc(SLOTS, sizeof *cache->slots);
        cache->epoch = epoch;
    }
    remembered **slot = cache->slots ? find_slot(cache, key) : NULL;
    remembered *added = slot && !*slot ? malloc(sizeof *added) : NULL;
    if (added) {
        *added = (remembered){*key, plan};
        *slot = added;
        plan->owners++;
        const bool new_problem = key->problem > cache->newest_problem;
        cache->load += new_problem ? PROBLEM_LOAD : 1;
        cache->newest_problem = new_problem ? key->problem : cache->newest_problem;
    }
    fork_safe_unlock(&cache->lock);
}

void plan_cache_free(plan_cache *cache) {
    forget_all(cache);
    pthread_mutex_destroy(&cache->lock);
}
