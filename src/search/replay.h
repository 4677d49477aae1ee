/* Running a search on a recorded space, whose times stand in for a device. */
#ifndef SEARCH_REPLAY_H
#define SEARCH_REPLAY_H

#include "search/point_set.h"
#include <hone/search.h>

typedef struct recorded_space {
    const char *path;
    hone_space *space; /* its values are sorted, so the order of the rows does not matter */
    size_t row_count;
    value_index *rows; /* each row's point */
    double *times;     /* by row; INFINITY for a failure */
    double best_time;
    point_set points;
    size_t *row_of; /* by point number: the first row that has it */
} recorded_space;

void recorded_space_free(recorded_space *recorded);

typedef struct replay_settings {
    const char *strategy;
    hone_effort effort;
    uint64_t budget, seed;
    size_t in_flight; /* how many tries may await their times */
    const recorded_space *priors;
    size_t prior_count;
} replay_settings;

typedef struct replay_result {
    size_t *rows; /* in the order tried */
    size_t tries;
    double fraction_of_optimum; /* 0 if every try failed */
    char *stop_reason;
} replay_result;

/* Free the result whatever the status. */
hone_status replay_search(const recorded_space *recorded, const replay_settings *settings,
                          replay_result *result);
void replay_result_free(replay_result *result);

#endif
