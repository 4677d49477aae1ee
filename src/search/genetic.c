/* The genetic strategy: a steady-state search whose population is the best results so far. */
#include "search/strategy.h"

enum {
    RANDOM_STARTS = 16,
    IMMIGRANT_ONE_IN = 16,
    BREEDING_ATTEMPTS = 16
};

static void cross(search_domain *domain, const observations *past, value_index *child) {
    const value_index *mother =
        observations_best(past, domain_favour_first(domain, past->best_count));
    const value_index *father =
        observations_best(past, domain_favour_first(domain, past->best_count));
    for (size_t i = 0; i < domain->width; i++) {
        child[i] = random_below(&domain->random, 2) == 0 ? mother[i] : father[i];
    }
}

static hone_status choose(strategy_context *context, value_index *point, bool *found) {
    search_domain *domain = context->domain;
    const observations *past = context->past;
    const bool breed = past->told_count >= RANDOM_STARTS && past->best_count > 0 &&
                       random_below(&domain->random, IMMIGRANT_ONE_IN) != 0;
    for (size_t attempt = 0; breed && attempt < BREEDING_ATTEMPTS; attempt++) {
        cross(domain, past, point);
        if ((!observations_has(past, point) && domain_valid(domain, point)) ||
            domain_neighbour(domain, past, point)) {
            *found = true;
            return HONE_OK;
        }
    }
    return domain_draw(domain, past, point, found);
}

const search_strategy genetic_strategy = {
    .choose = choose, .uses_priors = true, .covers_all_values = true};
