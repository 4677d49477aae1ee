/* What has been asked and told. */
#ifndef SEARCH_HISTORY_H
#define SEARCH_HISTORY_H

#include "search/point_set.h"

#include <math.h>

enum {
    HISTORY_LEADERS = 64
};

/* A trial has the number of its point. Starts as {.points.width = the number of parameters}. */
typedef struct history {
    point_set points;
    double *costs;  /* NAN until told; INFINITY for a failure */
    uint32_t *told; /* trials in the order first told */
    size_t told_count, cost_capacity, told_capacity;
    uint32_t leaders[HISTORY_LEADERS]; /* the cheapest successes, the best first */
    size_t leader_count;
    size_t progress_at; /* how many had been told at the last gain that noise cannot explain */
    double progress_cost;
} history;

static inline bool history_has(const history *past, const value_index *point) {
    return point_set_find(&past->points, point) != POINT_ABSENT;
}

static inline const value_index *history_leader(const history *past, size_t place) {
    return point_set_at(&past->points, past->leaders[place]);
}

hone_status history_ask(history *past, const value_index *point);

/* Replaces an earlier cost. */
hone_status history_tell(history *past, const value_index *point, double cost);
void history_free(history *past);

#endif
