/* When a search without a budget ends. */
#ifndef SEARCH_STOPPING_H
#define SEARCH_STOPPING_H

#include "search/domain.h"
#include <hone/search.h>

/* How many results must have been told for the search to end, unless one of them is a gain. */
size_t stopping_point(const search_domain *domain, const observations *past, hone_effort effort);

/* A valid point, close to the best result, with a value that no trial has had. Of a long list of
 * values only the first and the last count. False if there is none, or no result. */
bool untried_values_find(const search_domain *domain, const observations *past, value_index *point);

void stopping_explain(const observations *past, char *reason, size_t bytes);

#endif
