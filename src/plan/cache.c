/* The plans that a database handle has answered with. All are of one epoch. */
#include "plan/plan.h"

#include "base/array.h"
#include "base/fork_safe_lock.h"
#include "base/hash_table.h"

#include <stdlib.h>
#include <string.h>

/* A full cache starts again. A plan keeps its problem alive, so a new problem weighs more. */
enum {
    MOST_LOAD = 4096,
    PROBLEM_LOAD = 16
};

typedef struct plan_cache_item {
    plan_key key;
    hone_plan *plan;
} plan_cache_item;

typedef struct handle_plans {
    plan_epoch epoch;
    size_t load, capacity;
    uint64_t newest_problem;
    plan_cache_item *items;
    hash_table table;
} handle_plans;

static size_t key_bytes(const plan_key *key) {
    return offsetof(plan_key, size.extent) + key->size.rank * sizeof(int64_t);
}

static bool has_key(const void *items, size_t index, const void *key) {
    return memcmp(&((const plan_cache_item *)items)[index].key, key, key_bytes(key)) == 0;
}

static hone_plan *find_plan(const handle_plans *cache, const plan_key *key) {
    const uint64_t key_hash = hash_key(key, key_bytes(key));
    const size_t index = hash_table_find(&cache->table, key_hash, has_key, cache->items, key);
    return index == HASH_TABLE_ABSENT ? NULL : cache->items[index].plan;
}

static bool is_current(const handle_plans *cache, plan_epoch epoch) {
    return cache && plan_epoch_equal(cache->epoch, epoch);
}

hone_plan *plan_cache_find(db_cache *owner, const plan_key *key, plan_epoch epoch) {
    fork_safe_lock(&owner->lock);
    hone_plan *plan = is_current(owner->content, epoch) ? find_plan(owner->content, key) : NULL;
    if (plan) {
        plan->owners++;
    }
    fork_safe_unlock(&owner->lock);
    return plan;
}

static void release_cache(void *content) {
    handle_plans *cache = content;
    for (size_t i = 0; i < cache->table.count; i++) {
        hone_plan_release(cache->items[i].plan);
    }
    hash_table_free(&cache->table);
    free(cache->items);
    free(cache);
}

static hone_status add_plan(db_cache *owner, const plan_key *key, plan_epoch epoch,
                            hone_plan *plan) {
    handle_plans *cache = owner->content;
    if (!is_current(cache, epoch) || cache->load >= MOST_LOAD) {
        handle_plans *empty = malloc(sizeof *empty);
        if (!empty) {
            return HONE_ERROR_MEMORY;
        }
        *empty = (handle_plans){epoch, .newest_problem = cache ? cache->newest_problem : 0};
        if (cache) {
            release_cache(cache);
        }
        owner->content = cache = empty;
        owner->release = release_cache;
    }
    if (!find_plan(cache, key)) {
        TRY(ARRAY_RESERVE(cache->items, cache->capacity, cache->table.count + 1));
        cache->items[cache->table.count] = (plan_cache_item){*key, plan};
        TRY(hash_table_add(&cache->table, hash_key(key, key_bytes(key))));
        plan->owners++;
        const bool new_problem = key->problem > cache->newest_problem;
        cache->load += new_problem ? PROBLEM_LOAD : 1;
        cache->newest_problem = new_problem ? key->problem : cache->newest_problem;
    }
    return HONE_OK;
}

void plan_cache_add(db_cache *owner, const plan_key *key, plan_epoch epoch, hone_plan *plan) {
    fork_safe_lock(&owner->lock);
    add_plan(owner, key, epoch, plan);
    fork_safe_unlock(&owner->lock);
}
