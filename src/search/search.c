#include "search/search.h"

#include "base/array.h"
#include "search/stopping.h"
#include "search/strategy.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NAME(name, strategy) name,
#define ADDRESS(name, strategy) &(strategy),
const char *const search_strategy_names[] = {SEARCH_STRATEGIES(NAME, NAME, NAME) NULL};
static const search_strategy *const strategies[] = {SEARCH_STRATEGIES(ADDRESS, ADDRESS, ADDRESS)};

struct hone_search {
    pthread_mutex_t lock;
    const search_strategy *strategy;
    hone_effort effort;
    uint64_t budget;
    bool persists;
    search_domain domain;
    observations past;
    prior_set priors;
    point_set suggestions;
    size_t suggestions_used;
    prior_ensemble ensemble; /* made at the first ask that needs it, and then put in the context */
    strategy_context context;
    char stop_reason[96];
};

hone_status hone_search_create(hone_space *space, hone_search **search) {
    REQUIRE(search != NULL);
    *search = NULL;
    REQUIRE(space != NULL);
    hone_search *made = calloc(1, sizeof *made);
    REQUIRE_MEMORY(made);
    pthread_mutex_init(&made->lock, NULL);
    const hone_status status = domain_open(&made->domain, space);
    if (status != HONE_OK) {
        hone_search_release(made);
        return status;
    }
    made->strategy = strategies[0];
    made->context = (strategy_context){.domain = &made->domain, .past = &made->past};
    made->effort = HONE_EFFORT_NORMAL;
    made->past.points.width = made->domain.width;
    made->suggestions.width = made->domain.width;
    made->domain.random.counter = random_mix(0);
    *search = made;
    return HONE_OK;
}

void hone_search_release(hone_search *search) {
    if (!search) {
        return;
    }
    ensemble_free(&search->ensemble);
    point_set_free(&search->suggestions);
    priors_free(&search->priors);
    observations_free(&search->past);
    domain_close(&search->domain);
    pthread_mutex_destroy(&search->lock);
    free(search);
}

static hone_status unlock(hone_search *search, hone_status status) {
    pthread_mutex_unlock(&search->lock);
    return status;
}

/* Holds the lock only if it succeeds. */
static hone_status lock_unstarted(hone_search *search, const char *what) {
    pthread_mutex_lock(&search->lock);
    if (search->past.points.count > 0 || search->context.ensemble) {
        return unlock(search,
                      FAIL(HONE_ERROR_ARGUMENT, "%s must come before the first ask or tell", what));
    }
    return HONE_OK;
}

bool search_uses_priors(const hone_search *search) {
    return search->strategy->uses_priors;
}

hone_status hone_search_set_strategy(hone_search *search, const char *strategy) {
    REQUIRE(search != NULL && strategy != NULL);
    for (size_t i = 0; i < COUNT_OF(strategies); i++) {
        if (strcmp(search_strategy_names[i], strategy) == 0) {
            TRY(lock_unstarted(search, "the strategy"));
            search->strategy = strategies[i];
            return unlock(search, HONE_OK);
        }
    }
    return FAIL(HONE_ERROR_ARGUMENT, "unknown strategy \"%s\"; there are %s", strategy,
                SEARCH_STRATEGY_LIST);
}

hone_status hone_search_set_seed(hone_search *search, uint64_t seed) {
    REQUIRE(search != NULL);
    TRY(lock_unstarted(search, "the seed"));
    search->domain.random.counter = random_mix(seed);
    return unlock(search, HONE_OK);
}

hone_status hone_search_set_budget(hone_search *search, uint64_t tries) {
    REQUIRE(search != NULL);
    TRY(lock_unstarted(search, "the budget"));
    search->budget = tries;
    return unlock(search, HONE_OK);
}

hone_status hone_search_set_effort(hone_search *search, hone_effort effort) {
    REQUIRE(search != NULL && (unsigned)effort <= HONE_EFFORT_THOROUGH);
    TRY(lock_unstarted(search, "the effort"));
    search->effort = effort;
    return unlock(search, HONE_OK);
}

hone_status hone_search_add_prior(hone_search *search, const char *source,
                                  const hone_config *config, double cost) {
    REQUIRE(search != NULL && source != NULL && config != NULL);
    TRY(lock_unstarted(search, "priors"));
    return unlock(search, priors_add(&search->priors, &search->domain, source, config, cost));
}

static hone_status member_point(const search_domain *domain, const hone_config *config,
                                value_index *point) {
    if (!space_point(domain->space, config, point)) {
        return FAIL(HONE_ERROR_ARGUMENT, "%s is not in the space", hone_config_text(config));
    }
    bool valid = false;
    const char *broken = NULL;
    TRY(space_check(domain->space, point, &valid, &broken));
    return valid ? HONE_OK
                 : FAIL(HONE_ERROR_ARGUMENT, "%s is not valid%s%s", hone_config_text(config),
                        broken ? ": it breaks " : "", broken ? broken : "");
}

hone_status hone_search_suggest(hone_search *search, const hone_config *config) {
    REQUIRE(search != NULL && config != NULL);
    value_index point[SPACE_MAX_PARAMETERS];
    TRY(member_point(&search->domain, config, point));
    size_t number = 0;
    pthread_mutex_lock(&search->lock);
    return unlock(search, point_set_add(&search->suggestions, point, &number));
}

hone_status hone_search_tell(hone_search *search, const hone_config *config, double cost) {
    REQUIRE(search != NULL && config != NULL);
    value_index point[SPACE_MAX_PARAMETERS];
    TRY(member_point(&search->domain, config, point));
    pthread_mutex_lock(&search->lock);
    return unlock(search, observations_tell(&search->past, point, cost));
}

static bool effort_decides(const hone_search *search) {
    return search->budget == 0 && !search->strategy->ignores_effort;
}

static bool find_suggestion(hone_search *search, value_index *point) {
    for (; search->suggestions_used < search->suggestions.count; search->suggestions_used++) {
        const value_index *next = point_set_at(&search->suggestions, search->suggestions_used);
        if (!observations_has(&search->past, next)) {
            domain_copy(&search->domain, point, next);
            return true;
        }
    }
    return false;
}

static hone_status follow_strategy(hone_search *search, value_index *point, bool *found) {
    strategy_context *context = &search->context;
    if (search->strategy->uses_priors) {
        if (search->domain.varying_count == 0) {
            return domain_draw(&search->domain, &search->past, point, found);
        }
        if (!context->ensemble) {
            TRY(ensemble_create(&search->domain, &search->priors, &search->ensemble));
            context->ensemble = &search->ensemble;
        }
        *found = ensemble_initial_point(context->ensemble, &search->past, point);
    }
    return *found ? HONE_OK : search->strategy->choose(context, point, found);
}

/* Leaves the reason if it finds nothing. */
static hone_status choose(hone_search *search, value_index *point, bool *found) {
    const observations *past = &search->past;
    char *reason = search->stop_reason;
    const bool exhausted = search->domain.points && past->points.count == search->domain.count;
    if (!exhausted && search->budget > 0 && past->points.count >= search->budget) {
        snprintf(reason, sizeof search->stop_reason, "the budget of %" PRIu64 " %s is spent",
                 search->budget, search->budget == 1 ? "try" : "tries");
        return HONE_OK;
    }
    *found = find_suggestion(search, point);
    if (!*found && !exhausted) {
        if (effort_decides(search) && !search->persists &&
            past->told_count >= stopping_point(&search->domain, past, search->effort)) {
            *found = search->strategy->covers_all_values &&
                     untried_values_find(&search->domain, past, point);
            if (!*found) {
                stopping_explain(past, reason, sizeof search->stop_reason);
            }
            return HONE_OK;
        }
        TRY(follow_strategy(search, point, found));
    }
    if (!*found) {
        snprintf(reason, sizeof search->stop_reason, "every valid configuration has been tried");
    }
    return HONE_OK;
}

static hone_status ask(hone_search *search, hone_config **config) {
    value_index point[SPACE_MAX_PARAMETERS];
    bool found = false;
    search->stop_reason[0] = '\0';
    TRY(choose(search, point, &found));
    if (!found) {
        return HONE_OK;
    }
    TRY(space_config(search->domain.space, point, config));
    const hone_status status = observations_ask(&search->past, point);
    if (status != HONE_OK) {
        hone_config_release(*config);
        *config = NULL;
    }
    return status;
}

hone_status hone_search_ask(hone_search *search, hone_config **config) {
    REQUIRE(config != NULL);
    *config = NULL;
    REQUIRE(search != NULL);
    pthread_mutex_lock(&search->lock);
    return unlock(search, ask(search, config));
}

hone_status hone_search_best(hone_search *search, hone_config **config, double *cost) {
    REQUIRE(config != NULL);
    *config = NULL;
    REQUIRE(search != NULL);
    pthread_mutex_lock(&search->lock);
    const observations *past = &search->past;
    if (past->best_count == 0) {
        return unlock(search, FAIL(HONE_ERROR_NO_RESULT, "no configuration has succeeded"));
    }
    if (cost) {
        *cost = past->costs[past->best[0]];
    }
    return unlock(search, space_config(search->domain.space, observations_best(past, 0), config));
}

const char *hone_search_stop_reason(const hone_search *search) {
    return search ? search->stop_reason : "";
}

void search_persist(hone_search *search, bool persist) {
    pthread_mutex_lock(&search->lock);
    search->persists = persist;
    pthread_mutex_unlock(&search->lock);
}

uint64_t search_tries_left(hone_search *search) {
    pthread_mutex_lock(&search->lock);
    uint64_t end = search->budget > 0 ? search->budget : UINT64_MAX;
    if (effort_decides(search)) {
        end = stopping_point(&search->domain, &search->past, search->effort);
    }
    if (search->domain.points && search->domain.count < end) {
        end = search->domain.count;
    }
    const uint64_t tried = search->past.points.count;
    pthread_mutex_unlock(&search->lock);
    return end == UINT64_MAX ? end : end > tried ? end - tried : 0;
}
