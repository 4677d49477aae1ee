/* One evaluation of a tree, within its limits. */
#ifndef EXPR_EVALUATE_H
#define EXPR_EVALUATE_H

#include "expr/syntax.h"

/* Operations fail with the cause alone. The innermost node adds its column. */
typedef struct evaluation {
    const value *variables;
    value *locals; /* EXPR_MAX_LOOPS of them */
    arena *pool;
    size_t steps, bytes; /* spent on loops, lists and strings */
    bool quiet;          /* leaves out the message for a division by zero */
    bool divided_by_zero, located;
} evaluation;

hone_status evaluate(evaluation *run, const node *tree, value *result);

hone_status evaluation_spend(evaluation *run, size_t steps);

/* Spends the steps to read all of a value. Lists share their items, so a small one can be vast. */
hone_status evaluation_spend_on(evaluation *run, const value *item);

hone_status evaluation_new_list(evaluation *run, size_t count, value **items);
hone_status evaluation_new_string(evaluation *run, size_t length, char **string);

#endif
