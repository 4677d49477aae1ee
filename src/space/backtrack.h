/* Finds all valid values of a group of parameters, by backtracking. */
#ifndef SPACE_BACKTRACK_H
#define SPACE_BACKTRACK_H

#include "space/variable_order.h"

typedef struct backtrack_request {
    uint64_t work;    /* the most steps to spend; it gives up early if they will not do */
    size_t most_rows; /* past this the points are only counted */
    bool first_only;
} backtrack_request;

typedef struct backtrack_result {
    bool complete; /* so the count is exact */
    bool listed;   /* and `points` has them all, sorted, with a column for each parameter */
    double count;
    uint64_t work;
    point_table points;
    value_index first[SPACE_MAX_PARAMETERS]; /* with `first_only`, the point that was found */
} backtrack_result;

/* On success the caller frees the result's points. */
hone_status backtrack(const hone_space *space, const variable_order *order,
                      const backtrack_request *request, backtrack_result *result);

#endif
