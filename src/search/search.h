/* The table of strategies, and what the tuning loop needs beyond the public search. */
#ifndef SEARCH_SEARCH_H
#define SEARCH_SEARCH_H

#include <hone/search.h>

/* Each row has the name that users give, and the search_strategy that the strategy's file defines.
 * The first is the default. A new one is a NEXT row. */
#define SEARCH_STRATEGIES(FIRST, NEXT, LAST)                                                       \
    FIRST("model", bayesian_strategy)                                                              \
    NEXT("genetic", genetic_strategy)                                                              \
    NEXT("random", random_strategy)                                                                \
    LAST("exhaustive", exhaustive_strategy)

/* The names as one string literal, such as "a (default), b or c". */
#define STRATEGY_FIRST(name, strategy) name
#define STRATEGY_DEFAULT(name, strategy) name " (default)"
#define STRATEGY_COMMA(name, strategy) ", " name
#define STRATEGY_AND(name, strategy) " and " name
#define STRATEGY_OR(name, strategy) " or " name
#define SEARCH_STRATEGY_LIST SEARCH_STRATEGIES(STRATEGY_FIRST, STRATEGY_COMMA, STRATEGY_AND)
#define SEARCH_STRATEGY_HELP SEARCH_STRATEGIES(STRATEGY_DEFAULT, STRATEGY_COMMA, STRATEGY_OR)

/* The default comes first. Ends with NULL. */
extern const char *const search_strategy_names[];

bool search_uses_priors(const hone_search *search);

/* While it persists, a search does not end for lack of progress. */
void search_persist(hone_search *search, bool persist);

/* How many more configurations will be asked if nothing improves. */
uint64_t search_tries_left(hone_search *search);

#endif
