/* The two strategies that learn nothing from results: random and exhaustive search. */
#include "search/strategy.h"

static hone_status choose_at_random(strategy_context *context, value_index *point, bool *found) {
    return domain_draw(context->domain, context->past, point, found);
}

static hone_status choose_in_order(strategy_context *context, value_index *point, bool *found) {
    return domain_next(context->domain, context->past, point, found);
}

const search_strategy random_strategy = {.choose = choose_at_random};
const search_strategy exhaustive_strategy = {.choose = choose_in_order, .ignores_effort = true};
