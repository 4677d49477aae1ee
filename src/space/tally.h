/* Counting a route's points without visiting them all.
 *
 * What can follow a partial point depends only on those of its parameters that later clauses read.
 * Where these are few, as in a chain of clauses, most partial points share their count. */
#ifndef SPACE_TALLY_H
#define SPACE_TALLY_H

#include "space/route.h"

typedef struct tally tally;

/* NULL where the route does not lend itself to it within `work` steps. Adds to `spent`. */
hone_status tally_create(const hone_space *space, const route *path, uint64_t work, uint64_t *spent,
                         tally **made);
void tally_release(tally *counts);

double tally_total(const tally *counts);

/* Adds every point to the table, in the route's order. */
hone_status tally_list(const tally *counts, trial *attempt, rows *points);

/* Sets the route's parameters to one of its points, each as likely. There must be some. */
void tally_sample(const tally *counts, random_state *random, trial *attempt);

#endif
