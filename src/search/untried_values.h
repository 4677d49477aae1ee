/* Values that no trial has had. A search tries them before it gives up, so that a resumed one looks
 * at values that have been added since. */
#ifndef SEARCH_UNTRIED_VALUES_H
#define SEARCH_UNTRIED_VALUES_H

#include "search/domain.h"

/* A valid point with such a value, as like the best result as may be. Of a long list of values only
 * the first and the last count. False if there is none, or no result. */
bool untried_values_find(const search_domain *domain, const observations *past, value_index *point);

#endif
