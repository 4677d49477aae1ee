/* Trees of + - * // % on integers, flattened: conditions and fills spend their time in these. */
#ifndef SPACE_INTEGRAL_H
#define SPACE_INTEGRAL_H

#include "space/syntax.h"

/* Gives each largest such subtree its program. */
hone_status integral_compile(node *tree, arena *pool);

/* False for anything unusual, such as a variable that is a float, or an overflow. */
bool integral_run(const struct instruction *program, const value *variables, int64_t *result);

#endif
