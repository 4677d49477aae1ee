/* The genetic strategy: a steady-state search whose population is the best results so far. */
#include "search/strategy.h"

enum {
    FOUNDERS = 16,
    IMMIGRANT_ONE_IN = 16,
    BREEDING_ATTEMPTS = 16
};

static void cross(domain *area, const observations *past, value_index *child) {
    const value_index *mother =
        observations_leader(past, domain_favour_first(area, past->leader_count));
    const value_index *father =
        observations_leader(past, domain_favour_first(area, past->leader_count));
    for (size_t i = 0; i < area->width; i++) {
        child[i] = random_below(&area->random, 2) == 0 ? mother[i] : father[i];
    }
}

static hone_status choose(strategy_context *context, value_index *point, bool *found) {
    domain *area = context->area;
    const observations *past = context->past;
    const bool breed = past->told_count >= FOUNDERS && past->leader_count > 0 &&
                       random_below(&area->random, IMMIGRANT_ONE_IN) != 0;
    for (size_t attempt = 0; breed && attempt < BREEDING_ATTEMPTS; attempt++) {
        cross(area, past, point);
        if ((!observations_has(past, point) && domain_valid(area, point)) ||
            domain_neighbour(area, past, point)) {
            *found = true;
            return HONE_OK;
        }
    }
    return domain_draw(area, past, point, found);
}

const search_strategy genetic_strategy = {
    .choose = choose, .uses_priors = true, .covers_all_values = true};
