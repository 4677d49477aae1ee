/* Trees of + - * // % on integers, flattened: conditions and fills spend their time in these. */
#ifndef EXPR_INTEGRAL_H
#define EXPR_INTEGRAL_H

#include "expr/syntax.h"

/* Gives each largest such subtree its program. */
hone_status integral_compile(node *tree, arena *pool);

/* False for anything unusual, such as a variable that is a float, or an overflow. */
bool integral_run(const struct instruction *program, const value *variables, int64_t *result);

#endif
