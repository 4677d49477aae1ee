/* Evaluating the same expressions again and again while only a few variables change. What depends
 * on none of those is computed once, and a part that recurs once for each change. Not thread-safe.
 */
#ifndef EXPR_SPECIALISE_H
#define EXPR_SPECIALISE_H

#include "expr/expr.h"

typedef struct expr_specialiser expr_specialiser;

/* `varies` has an entry for each variable, and must outlive the specialiser. */
hone_status specialiser_create(const bool *varies, expr_specialiser **created);
void specialiser_free(expr_specialiser *special);

/* Call it when the variables that vary have changed. It ends the life of earlier results. */
void specialiser_forget(expr_specialiser *special);

/* As expr_evaluate. The expression must outlive the specialiser. */
hone_status specialiser_evaluate(expr_specialiser *special, const expr *compiled,
                                 const value *variables, value *result);

#endif
