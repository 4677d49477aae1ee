/* Flattens trees of + - * // % on integers, where conditions and fills spend their time. */
#ifndef EXPR_INTEGER_PROGRAM_H
#define EXPR_INTEGER_PROGRAM_H

#include "expr/syntax.h"

/* Gives each largest such subtree its program. */
hone_status integer_program_compile(node *tree, arena *pool);

/* False for anything unusual, such as a variable that is a float, or an overflow. */
bool integer_program_run(const struct integer_instruction *program, const value *variables,
                         int64_t *result);

#endif
