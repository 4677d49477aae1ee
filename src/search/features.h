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
    float oddness;       /* if its level is 0 */
} feature;

typedef struct features {
    feature items[FEATURES_MOST];
    size_t count;
} features;

/* The levels live in the domain's arena. */
hone_status features_create(domain *area, features *all);
void features_describe(const features *all, const value_index *point, float *input);

/* Hardware tends to favour powers of two. From -1/2 to 1/2 for each parameter that has a choice,
 * and less where it has few values. */
float features_oddness(const features *all, const float *input);

#endif
