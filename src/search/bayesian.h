/* The default strategy: tries what a Gaussian process finds most promising. */
#ifndef SEARCH_BAYESIAN_H
#define SEARCH_BAYESIAN_H

#include "search/surrogate.h"

typedef struct model model;

/* The advice must outlive it. */
hone_status model_create(ensemble *advised, model **made);
void model_free(model *self);

/* An untried point, while there are fewer trials than SURROGATE_REACH. `found` is false only if
 * there is none. */
hone_status model_choose(model *self, const observations *past, value_index *point, bool *found);

#endif
