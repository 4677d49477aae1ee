/* Interval arithmetic, which rules a point out before all its parameters are chosen. */
#ifndef SPACE_INTERVAL_BOUNDS_H
#define SPACE_INTERVAL_BOUNDS_H

#include "expr/expr.h"

/* Both ends are NaN where the value may be anything, a string or a list included. */
typedef struct interval {
    double low, high;
} interval;

interval bounds_of_values(const value *values, size_t count);

/* Variable i is variables[i] if depths[i] <= depth, and otherwise somewhere in ranges[i]. */
typedef struct partial_point {
    const value *variables;
    const interval *ranges;
    const uint8_t *depths;
    size_t depth;
} partial_point;

/* False only if no values in the ranges make the clause hold. Adds the steps taken to `work`. */
bool bounds_may_hold(const expr_clause *clause, const partial_point *point, uint64_t *work);

/* False only if no values in the ranges make the clause divide by zero. */
bool bounds_may_divide_by_zero(const expr_clause *clause, const interval *ranges);

#endif
