/* Random integers that are valid as indices. Pure. */
#ifndef PROBLEM_FILL_INDICES_H
#define PROBLEM_FILL_INDICES_H

#include "base/random.h"
#include "problem/problem.h"

/* `bound` is the fill's value. */
hone_status fill_indices(fill_distribution distribution, size_t bound, random_state random,
                         element_type type, void *data, size_t count);

#endif
