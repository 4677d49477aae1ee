#include "plan/portfolio_cache.h"

#include "base/fork_safe_lock.h"
#include "db/portfolios.h"
#include "problem/problem.h"

#include <stdlib.h>
#include <string.h>

/* A full cache starts again. */
enum {
    MOST_CLASSES = 256
};

typedef struct cached_class {
    plan_key key;            /* its size is the class */
    class_portfolio *choice; /* NULL if there is none */
    uint32_t failed;         /* a bit for each member */
    uint16_t passed[PORTFOLIO_MAX_MEMBERS];
} cached_class;

typedef struct handle_portfolios {
    plan_epoch epoch;
    size_t count;
    cached_class classes[MOST_CLASSES];
} handle_portfolios;

static plan_key key_of(const plan_request *request) {
    return (plan_key){problem_serial(request->problem), request->device,
                      size_class(&request->size, request->problem->categorical)};
}

static cached_class *find_class(const plan_request *request) {
    handle_portfolios *cache = request->db->portfolios.content;
    const plan_key key = key_of(request);
    for (size_t i = 0; cache && plan_epoch_equal(cache->epoch, request->epoch) && i < cache->count;
         i++) {
        cached_class *one = &cache->classes[i];
        if (one->key.problem == key.problem && memcmp(&one->key, &key, sizeof key) == 0) {
            return one;
        }
    }
    return NULL;
}

static void empty_cache(handle_portfolios *cache) {
    while (cache->count > 0) {
        class_portfolio_free(cache->classes[--cache->count].choice);
    }
}

static void release_cache(void *content) {
    empty_cache(content);
    free(content);
}

void portfolio_cache_add(const plan_request *request, class_portfolio *choice) {
    db_cache *owner = &request->db->portfolios;
    fork_safe_lock(&owner->lock);
    owner->content = owner->content ? owner->content : calloc(1, sizeof(handle_portfolios));
    owner->release = release_cache;
    handle_portfolios *cache = owner->content;
    if (cache && !find_class(request)) {
        if (!plan_epoch_equal(cache->epoch, request->epoch) || cache->count == MOST_CLASSES) {
            empty_cache(cache);
            cache->epoch = request->epoch;
        }
        cache->classes[cache->count++] = (cached_class){key_of(request), .choice = choice};
        choice = NULL;
    }
    fork_safe_unlock(&owner->lock);
    class_portfolio_free(choice);
}

hone_status portfolio_cache_choose(const plan_request *request, member_pick *pick) {
    fork_safe_lock(&request->db->portfolios.lock);
    const cached_class *found = find_class(request);
    *pick = (member_pick){.loaded = found != NULL};
    hone_status status = HONE_OK;
    if (found && found->choice && !class_portfolio_is_contested(found->choice, &request->size)) {
        member_walk walk = {request->size, .skipped = found->failed};
        status = class_portfolio_next(found->choice, &walk, &pick->answer, &pick->spec);
        pick->passed = found->passed[pick->answer.member];
    }
    fork_safe_unlock(&request->db->portfolios.lock);
    return status;
}

void portfolio_cache_mark(const plan_request *request, size_t member, unsigned passed) {
    fork_safe_lock(&request->db->portfolios.lock);
    cached_class *found = find_class(request);
    if (found) {
        found->passed[member] |= (uint16_t)passed;
        found->failed |= passed ? 0 : 1U << member;
    }
    fork_safe_unlock(&request->db->portfolios.lock);
}
