/* Counting a route's points without visiting them all.
 *
 * What can follow a partial point depends only on those of its parameters that later clauses read.
 * Where these are few, as in a chain of clauses, most partial points share their count. */
#ifndef SPACE_COUNTER_H
#define SPACE_COUNTER_H

#include "space/variable_order.h"

typedef struct counter counter;

/* NULL where the route does not lend itself to it within `work` steps. Adds to `spent`. */
hone_status counter_create(const hone_space *space, const variable_order *path, uint64_t work,
                           uint64_t *spent, counter **made);
void counter_release(counter *counts);

double counter_total(const counter *counts);

/* Adds every point to the table, in the route's order. */
hone_status counter_list(const counter *counts, point_test *attempt, rows *points);

/* Sets the route's parameters to one of its points, each as likely. There must be some. */
void counter_sample(const counter *counts, random_state *random, point_test *attempt);

#endif
