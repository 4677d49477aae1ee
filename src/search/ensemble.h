/* What all the priors together advise: which points to open with, and what to expect of any. */
#ifndef SEARCH_ENSEMBLE_H
#define SEARCH_ENSEMBLE_H

#include "search/source_model.h"

enum {
    ENSEMBLE_MOST_MODELS = 16,
    ENSEMBLE_MOST_OPENINGS = 4
};

typedef struct ensemble {
    domain *area;
    features traits;
    source_model source_models[ENSEMBLE_MOST_MODELS];
    size_t source_model_count;
    point_set favourites;                    /* valid points that do well in the priors */
    size_t openings[ENSEMBLE_MOST_OPENINGS]; /* numbers of favourites */
    size_t opening_count;
} ensemble;

/* The domain and the priors must outlive it. Without priors it has no witness. */
hone_status ensemble_create(domain *area, const priors *known, ensemble *self);
void ensemble_free(ensemble *self);

/* The first opening that has not been tried, if any. The very first has the best geometric mean of
 * relative speed; each later one best serves the sources that those before it serve badly. */
bool ensemble_open(const ensemble *self, const observations *past, value_index *point);

#endif
