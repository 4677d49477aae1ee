/* Predicts from one source of priors how good any point is, whether the source measured it or not.
 *
 * A prediction is a quantile on a square-root scale: the root of the share of the source's records
 * that are cheaper. So its best is 0 and its worst is 1. */
#ifndef SEARCH_PRIOR_SOURCE_MODEL_H
#define SEARCH_PRIOR_SOURCE_MODEL_H

#include "search/features.h"
#include "search/gaussian_process.h"
#include "search/priors.h"

typedef struct source_model {
    const prior_source *source; /* NULL for source_model_of_winners */
    size_t count, successes;
    uint32_t *ranking; /* records, the cheapest first */
    float *quantiles;  /* by record */
    bool predictive;   /* false if similar configurations do not have similar costs */
    gp smoother;       /* for points without a record */
    float *coefficients;
} source_model;

/* Learns from up to `sample` records. Its memory is the pool's. */
hone_status source_model_create(const prior_source *source, const feature_set *features,
                                size_t sample, arena *pool, source_model *made);

/* A model in which a point is better the more of the winners are near it. */
hone_status source_model_of_winners(const value_index *winners, size_t count, size_t width,
                                    const feature_set *features, arena *pool, source_model *made);

/* For up to LANES points, one after another. */
void source_model_predict(source_model *self, const search_domain *domain,
                          const feature_set *features, const value_index *points, size_t count,
                          float quantiles[LANES]);

/* The quantile assumed far from all records. */
#define SOURCE_MODEL_UNKNOWN 0.85F

/* The speed at a quantile, as a fraction of the source's best. */
float source_model_speed(const source_model *self, float quantile);

#endif
