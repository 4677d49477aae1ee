/* The points that a search has tried, and their costs. */
#ifndef SEARCH_OBSERVATIONS_H
#define SEARCH_OBSERVATIONS_H

#include "search/point_set.h"

#include <math.h>

enum {
    OBSERVATIONS_BEST = 64
};

/* A trial has the number of its point. Starts as {.points.width = the number of parameters}. */
typedef struct observations {
    point_set points;
    double *costs;  /* NAN until told; INFINITY for a failure */
    uint32_t *told; /* trials in the order first told */
    size_t told_count, cost_capacity, told_capacity;
    uint32_t best[OBSERVATIONS_BEST]; /* the cheapest successes, the best first */
    size_t best_count;
    size_t progress_at; /* how many had been told at the last gain that noise cannot explain */
    double progress_cost;
} observations;

static inline bool observations_has(const observations *past, const value_index *point) {
    return point_set_find(&past->points, point) != POINT_ABSENT;
}

static inline const value_index *observations_best(const observations *past, size_t rank) {
    return point_set_at(&past->points, past->best[rank]);
}

hone_status observations_ask(observations *past, const value_index *point);

/* Replaces an earlier cost. */
hone_status observations_tell(observations *past, const value_index *point, double cost);
void observations_free(observations *past);

#endif
