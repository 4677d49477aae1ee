/* The fields of a space, and testing values against its conditions. Only space/ includes this. */
#ifndef SPACE_INTERNAL_H
#define SPACE_INTERNAL_H

#include "space/interval_bounds.h"
#include "space/point_table.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

typedef struct parameter_list {
    size_t count;
    uint8_t at[SPACE_MAX_PARAMETERS];
} parameter_list;

/* What a division by zero does to a clause. Only warn_zero_division.c uses the last two. */
typedef enum zero_division_rule {
    ZERO_DIVISION_FAILS,
    ZERO_DIVISION_PASSES,
    ZERO_DIVISION_REQUIRED
} zero_division_rule;

/* A part of a condition that must hold by itself. */
typedef struct clause {
    const expr_clause *test;
    const expr *condition;
    parameter_list reads; /* ascending, without those that have one value */
    bool boundable;       /* intervals were seen to rule it out */
    zero_division_rule on_zero_division;
    uint64_t early_depths[2]; /* a bit for each depth that tests it on intervals */
} clause;

struct hone_space {
    atomic_size_t owners;
    pthread_mutex_t lock;
    arena pool;

    space_parameter parameters[SPACE_MAX_PARAMETERS];
    interval ranges[SPACE_MAX_PARAMETERS];
    size_t parameter_count;

    const char **constant_names;
    value *constants;
    size_t constant_count, constant_capacity, constant_name_capacity;

    expr **conditions;
    size_t condition_count, condition_capacity;
    clause *clauses;
    size_t clause_count, clause_capacity;

    bool restricted;
    point_table allowed; /* sorted */

    struct space_partition *partition; /* made on first need; nothing can be added after */
};

/* Values for a space's parameters, and the steps spent so far on testing them. */
typedef struct assignment {
    const hone_space *space;
    value_index point[SPACE_MAX_PARAMETERS];
    value variables[SPACE_MAX_PARAMETERS];
    uint64_t work;
    bool faulted; /* some clause could not be evaluated */
} assignment;

/* NULL starts at each parameter's first value. */
void assignment_start(assignment *current, const hone_space *space, const value_index *point);

static inline void assignment_set(assignment *current, size_t parameter, size_t index) {
    current->point[parameter] = (value_index)index;
    current->variables[parameter] = current->space->parameters[parameter].values[index];
}

/* A clause that cannot be evaluated is an error only where no other clause rules the point out,
 * whatever their order. So it passes here, and sets `faulted`. */
static inline bool assignment_satisfies(assignment *current, const clause *part) {
    expr_truth truth = EXPR_FALSE;
    if (expr_clause_test(part->test, current->variables, &current->work, &truth) != HONE_OK) {
        current->faulted = true;
        truth = EXPR_TRUE;
    }
    return truth == EXPR_DIVIDES_BY_ZERO
               ? part->on_zero_division != ZERO_DIVISION_FAILS
               : truth == EXPR_TRUE && part->on_zero_division != ZERO_DIVISION_REQUIRED;
}

/* Whether the clause could still pass, if only the parameters up to `depth` are set. */
static inline bool assignment_may_satisfy(assignment *current, const clause *part,
                                          const uint8_t *depths, size_t depth) {
    const partial_point point = {current->variables, current->space->ranges, depths, depth};
    return bounds_may_hold(part->test, &point, &current->work);
}

/* Appends " at A=1,B=2", with the parameters that the clause reads. */
void assignment_describe(const assignment *current, const clause *part, text *out);

/* Fails if one of the clauses, which have all passed, could not be evaluated. */
hone_status assignment_confirm(assignment *current, const clause *clauses, size_t count);

/* The first of the space's clauses that the point breaks, or NULL. */
hone_status assignment_check(assignment *current, const clause **broken);

/* Prints a condition in quotes, shortened if it is long. */
#define CONDITION_FORMAT "\"%.200s%s\""
#define CONDITION_PARTS(source) (source), strlen(source) > 200 ? "..." : ""

#endif
