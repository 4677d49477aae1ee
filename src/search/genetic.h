/* A steady-state genetic search whose population is the history's leaders. */
#ifndef SEARCH_GENETIC_H
#define SEARCH_GENETIC_H

#include "search/domain.h"

/* An untried point. `found` is false only if there is none. */
hone_status genetic_choose(domain *area, const observations *past, value_index *point, bool *found);

#endif
