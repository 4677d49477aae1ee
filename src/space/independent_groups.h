/* A space as independent groups of parameters. Its valid points are the product of theirs. */
#ifndef SPACE_INDEPENDENT_GROUPS_H
#define SPACE_INDEPENDENT_GROUPS_H

#include "space/backtrack.h"
#include "space/count_points.h"

enum {
    /* In the groups' tables together, and again in the table of whole points. */
    PARTITION_MAX_CELLS = 1 << 26,
    PARTITION_SEARCH_STEPS = 400000000
};

/* Parameters that clauses tie together. Clauses that read no parameter make a group of none. */
typedef struct parameter_group {
    variable_order order;
    backtrack_result found;
    count_table *counts; /* only if the points were counted but are too many to list */
} parameter_group;

/* Does not change once made, except for `points`, which the space's lock guards. */
typedef struct space_partition {
    arena pool;
    parameter_group *groups;
    size_t group_count;
    const parameter_group *empty; /* one that has no valid point, if any is known to */

    /* For each parameter, its group and its column there. */
    uint8_t group_of[SPACE_MAX_PARAMETERS], column_of[SPACE_MAX_PARAMETERS];
    point_table points;
} space_partition;

hone_status partition_get(hone_space *space, space_partition **partition);
void partition_release(space_partition *partition);

/* Like partition_get, but fails, naming the conditions that conflict, if no point is valid. */
hone_status partition_get_usable(hone_space *space, space_partition **partition);

/* Set the message for clauses that leave no point, and for a search that gave up on them. */
void conflict_explain_empty(const hone_space *space, const variable_order *order);
void conflict_explain_giving_up(const hone_space *space, const variable_order *order);

/* Warns once, with an example, of each condition that rules points out by dividing by zero. */
hone_status zero_division_warn(const hone_space *space, const space_partition *partition);

#endif
