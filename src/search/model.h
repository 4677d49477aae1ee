/* The default strategy: tries what a Gaussian process finds most promising. */
#ifndef SEARCH_MODEL_H
#define SEARCH_MODEL_H

#include "search/advice.h"

enum {
    MODEL_REACH = 512 /* trials; the work of a choice grows with their square */
};

typedef struct model model;

/* The domain and the advice must outlive it. */
hone_status model_create(domain *area, advice *advised, model **made);
void model_free(model *self);

/* An untried point, while there are fewer trials than its reach. `found` is false only if there is
 * none. */
hone_status model_choose(model *self, const history *past, value_index *point, bool *found);

#endif
