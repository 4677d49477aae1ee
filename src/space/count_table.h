/* Counting a route's points without visiting them all.
 *
 * What can follow a partial point depends only on those of its parameters that later clauses read.
 * Where these are few, as in a chain of clauses, most partial points share their count. */
#ifndef SPACE_COUNT_TABLE_H
#define SPACE_COUNT_TABLE_H

#include "space/variable_order.h"

typedef struct count_table count_table;

/* NULL where the route does not lend itself to it within `work` steps. Adds to `spent`. */
hone_status count_table_create(const hone_space *space, const variable_order *order, uint64_t work,
                               uint64_t *spent, count_table **made);
void count_table_release(count_table *counts);

double count_table_total(const count_table *counts);

/* Adds every point to the table, in the route's order. */
hone_status count_table_list(const count_table *counts, assignment *current, point_table *points);

/* Sets the route's parameters to one of its points, each as likely. There must be some. */
void count_table_sample(const count_table *counts, random_state *random, assignment *current);

#endif
