/* When a search without a budget ends. */
#ifndef SEARCH_STOPPING_H
#define SEARCH_STOPPING_H

#include "search/domain.h"
#include <hone/search.h>

/* How many results must have been told for the search to end, unless one of them is a gain. */
size_t stopping_point(const search_domain *domain, const observations *past, hone_effort effort);

void stopping_explain(const observations *past, char *reason, size_t bytes);

#endif
