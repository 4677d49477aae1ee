/* Combines the priors: a model for each source, and the points that a search should try first. */
#ifndef SEARCH_PRIOR_ENSEMBLE_H
#define SEARCH_PRIOR_ENSEMBLE_H

#include "search/prior_source_model.h"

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
    size_t initial[ENSEMBLE_MOST_INITIAL]; /* numbers in the shortlist */
    size_t initial_count;
} prior_ensemble;

/* The domain and the priors must outlive it. Without priors it has only the features. */
hone_status ensemble_create(search_domain *domain, const prior_set *priors, prior_ensemble *self);
void ensemble_free(prior_ensemble *self);

/* The first untried initial point, if any. The very first has the best geometric mean of relative
 * speed; each later one gains most on the sources where those before it are slow. */
bool ensemble_initial_point(const prior_ensemble *self, const observations *past,
                            value_index *point);

#endif
