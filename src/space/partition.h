/* A space as independent groups of parameters. Its valid points are the product of theirs. */
#ifndef SPACE_PARTITION_H
#define SPACE_PARTITION_H

#include "space/backtrack.h"
#include "space/counter.h"

enum {
    PLAN_MAX_CELLS = 1 << 26, /* in the groups' tables, and again in the table of whole points */
    PLAN_SEARCH_STEPS = 400000000
};

/* Parameters that clauses tie together. Clauses that read no parameter make a group of none. */
typedef struct group {
    variable_order path;
    backtrack_result found;
    counter *counts; /* may stand in for points that are too many to list */
} group;

/* Does not change once made, except for `points`, which the space's lock guards. */
typedef struct plan {
    arena pool;
    group *groups[SPACE_MAX_PARAMETERS + 1];
    size_t group_count;
    const group *empty; /* one that has no valid point, if any is known to */

    /* For each parameter, its group and its column there. */
    uint8_t group_of[SPACE_MAX_PARAMETERS], column_of[SPACE_MAX_PARAMETERS];
    rows points;
} plan;

hone_status plan_get(hone_space *space, plan **made);
void plan_release(plan *made);

/* Like plan_get, but fails, naming the conditions to blame, if no point is valid. */
hone_status plan_get_usable(hone_space *space, plan **made);

/* Set the message for clauses that leave no point, and for a search that gave up on them. */
void conflict_explain_empty(const hone_space *space, const variable_order *path);
void conflict_explain_giving_up(const hone_space *space, const variable_order *path);

/* Warns once, with an example, of each condition that rules points out by dividing by zero. */
hone_status zero_division_warn(const hone_space *space, const plan *made);

#endif
