/* The default strategy: tries what a Gaussian process finds most promising. */
#ifndef SEARCH_MODEL_H
#define SEARCH_MODEL_H

#include "search/belief.h"

typedef struct model model;

/* The advice must outlive it. */
hone_status model_create(advice *advised, model **made);
void model_free(model *self);

/* An untried point, while there are fewer trials than BELIEF_REACH. `found` is false only if there
 * is none. */
hone_status model_choose(model *self, const history *past, value_index *point, bool *found);

#endif
