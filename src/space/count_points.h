/* Counting a group's points by dynamic programming, without visiting them all.
 *
 * What can follow a partial point depends only on those of its parameters that later clauses read.
 * Where these are few, as in a chain of clauses, most partial points share their count. */
#ifndef SPACE_COUNT_POINTS_H
#define SPACE_COUNT_POINTS_H

#include "base/hash_table.h"
#include "space/variable_order.h"

typedef struct count_table {
    const variable_order *order;
    parameter_list live[SPACE_MAX_PARAMETERS]; /* at each depth: chosen, and read later */
    struct subtree_count *entries;
    size_t capacity;
    hash_table table;
    double total; /* the number of points */
} count_table;

/* NULL if counts cannot be shared, or take more than `work` steps. Adds the steps to `spent`. */
hone_status count_table_create(const hone_space *space, const variable_order *order, uint64_t work,
                               uint64_t *spent, count_table **made);
void count_table_release(count_table *counts);

/* Adds every point to `points`, unsorted. */
hone_status count_table_list(const count_table *counts, assignment *current, point_table *points);

/* Sets the group's parameters to one of its points, each as likely. There must be some. */
void count_table_sample(const count_table *counts, random_state *random, assignment *current);

#endif
