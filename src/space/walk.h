/* Visiting every valid point of a route. */
#ifndef SPACE_WALK_H
#define SPACE_WALK_H

#include "space/route.h"

typedef struct walk_request {
    uint64_t work;    /* the most steps to spend; a hopeless walk ends far sooner */
    size_t most_rows; /* past this the points are only counted */
    bool first_only;
    value_index *first; /* may receive that one point */
} walk_request;

typedef struct walk_result {
    bool complete; /* so the count is exact */
    bool listed;   /* and `points` has them all, sorted, with a column for each parameter */
    double count;
    uint64_t work;
    rows points;
} walk_result;

/* On success the caller frees the result's points. */
hone_status walk_route(const hone_space *space, const route *path, const walk_request *request,
                       walk_result *result);

#endif
