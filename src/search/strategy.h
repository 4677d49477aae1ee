/* What a search strategy provides. The table of strategies is in search.h.
 *
 * A strategy only picks the next point. The search around it handles locking, suggestions, the
 * budget and when to stop. */
#ifndef SEARCH_STRATEGY_H
#define SEARCH_STRATEGY_H

#include "search/prior_ensemble.h"
#include "search/search.h"

typedef struct strategy_context {
    search_domain *domain;
    const observations *past;
    prior_ensemble *ensemble; /* only for a strategy that uses priors */
    void *state; /* the strategy's own, NULL at first; allocate it from the domain's pool */
} strategy_context;

typedef struct search_strategy {
    /* Gives a valid point that has not been tried. `found` is false only if there is none. */
    hone_status (*choose)(strategy_context *context, value_index *point, bool *found);
    bool uses_priors;       /* the search tries the priors' best points before it calls `choose` */
    bool ignores_effort;    /* without a budget, the search goes on until every point is tried */
    bool covers_all_values; /* before it stops, the search tries values that no trial has had */
} search_strategy;

#define STRATEGY_DECLARE(name, strategy) extern const search_strategy strategy;
SEARCH_STRATEGIES(STRATEGY_DECLARE, STRATEGY_DECLARE, STRATEGY_DECLARE)

#endif
