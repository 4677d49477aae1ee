/* The order in which to choose some parameters, and the clauses to test on the way. */
#ifndef SPACE_VARIABLE_ORDER_H
#define SPACE_VARIABLE_ORDER_H

#include "space/internal.h"

typedef struct variable_order {
    parameter_list parameters; /* ascending */
    parameter_list sequence;
    uint8_t depths[SPACE_MAX_PARAMETERS]; /* each parameter's place in the sequence, from 1 */
    clause *clauses;                      /* by the depth at which they can be tested */
    size_t clause_count;

    /* Once `depth` parameters are chosen, those from due[depth] up to due[depth + 1] are tested. */
    size_t due[SPACE_MAX_PARAMETERS + 2];

    /* Some later ones, up to horizon[depth], are tested on the intervals of unchosen parameters. */
    size_t horizon[SPACE_MAX_PARAMETERS + 1];
} variable_order;

/* Takes `parameters` and `clauses` as they are set, and orders them so that clauses apply early. */
void variable_order_arrange(variable_order *order, const hone_space *space);

/* Whether a clause between due[depth] and horizon[depth] is tested at this depth. */
static inline bool variable_order_is_tested(const variable_order *order, size_t depth,
                                            size_t position) {
    return position < order->due[depth + 1] ||
           (order->clauses[position].early_depths[depth / 64] >> (depth % 64) & 1U);
}

static inline bool variable_order_test(const variable_order *order, size_t depth, size_t position,
                                       assignment *current) {
    const clause *part = &order->clauses[position];
    return position < order->due[depth + 1]
               ? assignment_satisfies(current, part)
               : assignment_may_satisfy(current, part, order->depths, depth);
}

/* All of the tests at this depth. */
bool variable_order_passes(const variable_order *order, size_t depth, assignment *current);

static inline size_t variable_order_choices(const variable_order *order, size_t depth,
                                            const assignment *current) {
    return current->space->parameters[order->sequence.at[depth]].count;
}

/* Adds the point as a row, with a column for each of `parameters`. */
hone_status variable_order_record(const variable_order *order, const assignment *current,
                                  point_table *points);

typedef struct search_tree_size {
    double points; /* valid ones */
    double visits; /* values that complete backtracking would try */
} search_tree_size;

/* An estimate, from random descents that take about `work` steps in all. */
search_tree_size variable_order_estimate(const variable_order *order, const hone_space *space,
                                         uint64_t work);

/* Sets `parameters` to random values that pass. False if `work` steps find none. */
bool variable_order_sample(const variable_order *order, random_state *random, uint64_t work,
                           assignment *current);

#endif
