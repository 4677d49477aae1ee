/* Search by ask and tell: Hone chooses configurations, the caller measures them. */
#ifndef HONE_SEARCH_H
#define HONE_SEARCH_H

#include <hone/space.h>

HONE_BEGIN

typedef struct hone_search hone_search;

/* How long a search without a budget keeps going after its last improvement. */
typedef enum hone_effort {
    HONE_EFFORT_QUICK = 0,
    HONE_EFFORT_NORMAL = 1,
    HONE_EFFORT_THOROUGH = 2
} hone_effort;

/* The search keeps the space alive. HONE_ERROR_INPUT if no configuration is valid. */
HONE_API hone_status hone_search_create(hone_space *space, hone_search **search);
HONE_API void hone_search_release(hone_search *search);

/* Settings and priors come before the first ask or tell. */

/* "model" (the default), "genetic", "random" or "exhaustive". */
HONE_API hone_status hone_search_set_strategy(hone_search *search, const char *strategy);

/* The same seed, asks and tells give the same search. The default is 0. */
HONE_API hone_status hone_search_set_seed(hone_search *search, uint64_t seed);

/* The search ends after this many configurations, asked or told, and not for lack of progress.
 * With 0, the default, the effort decides; an exhaustive search goes on to the end. */
HONE_API hone_status hone_search_set_budget(hone_search *search, uint64_t tries);
HONE_API hone_status hone_search_set_effort(hone_search *search, hone_effort effort);

/* A cost measured elsewhere: on another device, size or version. Costs are compared only within
 * one `source`. INFINITY is a failure. Priors may be partial, misleading or outside the space. */
HONE_API hone_status hone_search_add_prior(hone_search *search, const char *source,
                                           const hone_config *config, double cost);

/* Makes `config` the next one asked, after earlier suggestions, unless it has been tried.
 * HONE_ERROR_ARGUMENT if it is not a valid member of the space. */
HONE_API hone_status hone_search_suggest(hone_search *search, const hone_config *config);

/* Gives an untried configuration, which the caller releases, or NULL when the search has ended.
 * Many may be asked before any is told; a late improvement can reopen an ended search. */
HONE_API hone_status hone_search_ask(hone_search *search, hone_config **config);

/* Reports a cost, such as a time: lower is better, and INFINITY or NAN is a failure. `config` need
 * not have been asked for, but must be a valid member of the space. Telling it again corrects it.
 */
HONE_API hone_status hone_search_tell(hone_search *search, const hone_config *config, double cost);

/* The cheapest so far, which the caller releases, or HONE_ERROR_NO_RESULT. `cost` may be NULL. */
HONE_API hone_status hone_search_best(hone_search *search, hone_config **config, double *cost);

/* Why the latest ask gave NULL, in words; otherwise "". Valid until the next ask. */
HONE_API const char *hone_search_stop_reason(const hone_search *search);

HONE_END

#endif
