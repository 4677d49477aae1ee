/* Python expressions, with Python's semantics. */
#ifndef SPACE_EXPR_H
#define SPACE_EXPR_H

#include "space/value.h"

/* Immutable, so threads may share one. */
typedef struct expr expr;

/* `names` are the variables that it may use. HONE_ERROR_INPUT gives the column and the cause. */
hone_status expr_compile(const char *source, const char *const *names, size_t name_count,
                         expr **compiled);
void expr_release(expr *compiled);

/* variables[i] is the value of names[i]. The result may point into `pool`, the variables or the
 * expression. Arithmetic on numbers allocates nothing. */
hone_status expr_evaluate(const expr *compiled, const value *variables, arena *pool, value *result);

bool expr_uses(const expr *compiled, size_t variable);
const char *expr_source(const expr *compiled);

#endif
