/* Describes a point by numbers whose differences say how alike two points will perform. */
#ifndef SEARCH_FEATURES_H
#define SEARCH_FEATURES_H

#include "search/domain.h"

enum {
    FEATURES_MOST = 4 * SPACE_MAX_PARAMETERS
};

typedef struct feature {
    size_t parameter;
    const float *levels; /* by value index */
    float weight;        /* before anything is measured */
    float penalty;       /* if its level is 0 */
} feature;

typedef struct feature_set {
    feature items[FEATURES_MOST];
    size_t count;
} feature_set;

/* The levels live in the domain's arena. */
hone_status features_create(search_domain *domain, feature_set *all);
void features_describe(const feature_set *all, const value_index *point, float *input);

/* A penalty for values that are not powers of two, which hardware tends to favour. From -1/2 to 1/2
 * for each parameter that has both kinds, and less where it has few values. */
float features_penalty(const feature_set *all, const float *input);

#endif
