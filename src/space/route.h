/* The order in which to choose some parameters, and the clauses to test on the way. */
#ifndef SPACE_ROUTE_H
#define SPACE_ROUTE_H

#include "space/model.h"

typedef struct route {
    parameter_list parameters; /* ascending */
    parameter_list order;
    uint8_t depths[SPACE_MAX_PARAMETERS]; /* each parameter's place in the order, from 1 */
    clause *clauses;                      /* by the depth at which they can be tested */
    size_t clause_count;

    /* Once `depth` parameters are chosen, those from due[depth] up to due[depth + 1] are tested. */
    size_t due[SPACE_MAX_PARAMETERS + 2];

    /* Some of the later ones, up to horizon[depth], are tested on the ranges of what is open. */
    size_t horizon[SPACE_MAX_PARAMETERS + 1];
} route;

/* Takes `parameters` and `clauses` as they are set, and orders them so that clauses apply early. */
void route_arrange(route *path, const hone_space *space);

/* Whether a clause between due[depth] and horizon[depth] is tested at this depth. */
static inline bool route_tests(const route *path, size_t depth, size_t position) {
    return position < path->due[depth + 1] ||
           (path->clauses[position].early_depths[depth / 64] >> (depth % 64) & 1U);
}

static inline bool route_test(const route *path, size_t depth, size_t position, trial *attempt) {
    const clause *part = &path->clauses[position];
    return position < path->due[depth + 1] ? trial_passes(attempt, part)
                                           : trial_may_pass(attempt, part, path->depths, depth);
}

/* All of the tests at this depth. */
bool route_passes(const route *path, size_t depth, trial *attempt);

static inline size_t route_choices(const route *path, size_t depth, const trial *attempt) {
    return attempt->space->parameters[path->order.at[depth]].count;
}

/* Adds the point as a row, with a column for each of the route's parameters. */
hone_status route_record(const route *path, const trial *attempt, rows *points);

typedef struct route_size {
    double points; /* valid ones */
    double visits; /* values that a complete walk would try */
} route_size;

/* An estimate, from random descents that take about `work` steps in all. */
route_size route_estimate(const route *path, const hone_space *space, uint64_t work);

/* Sets the route's parameters to random values that pass. False after `work` steps in vain. */
bool route_sample(const route *path, random_state *random, uint64_t work, trial *attempt);

#endif
