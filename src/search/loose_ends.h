/* Values that no trial has had. A search tries them before it gives up, so that a resumed one looks
 * at values that have been added since. */
#ifndef SEARCH_LOOSE_ENDS_H
#define SEARCH_LOOSE_ENDS_H

#include "search/domain.h"

/* A valid point with such a value, as like the best result as may be. Of a long list of values only
 * the first and the last count. False if there is none, or no result. */
bool loose_ends_find(const domain *area, const history *past, value_index *point);

#endif
