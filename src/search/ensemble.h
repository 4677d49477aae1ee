/* What all the priors together advise: which points to open with, and what to expect of any. */
#ifndef SEARCH_ENSEMBLE_H
#define SEARCH_ENSEMBLE_H

#include "search/source_model.h"

enum {
    ENSEMBLE_MOST_MODELS = 16,
    ENSEMBLE_MOST_INITIAL = 4
};

typedef struct prior_ensemble {
    search_domain *domain;
    feature_set features;
    source_model models[ENSEMBLE_MOST_MODELS];
    size_t model_count;
    point_set shortlist;                   /* valid points that do well in the priors */
    size_t initial[ENSEMBLE_MOST_INITIAL]; /* numbers of favourites */
    size_t initial_count;
} prior_ensemble;

/* The domain and the priors must outlive it. Without priors it has no witness. */
hone_status ensemble_create(search_domain *domain, const prior_set *priors, prior_ensemble *self);
void ensemble_free(prior_ensemble *self);

/* The first opening that has not been tried, if any. The very first has the best geometric mean of
 * relative speed; each later one best serves the sources that those before it serve badly. */
bool ensemble_initial_point(const prior_ensemble *self, const observations *past,
                            value_index *point);

#endif
