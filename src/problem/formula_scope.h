/* Evaluating a problem's formulas. */
#ifndef PROBLEM_FORMULA_SCOPE_H
#define PROBLEM_FORMULA_SCOPE_H

#include "problem/problem.h"

#define MAX_BUFFER_BYTES ((size_t)16 << 30U)

typedef struct scope {
    const hone_problem *problem;
    value variables[PROBLEM_MAX_VARIABLES];
    value extents[SHAPE_MAX_RANK];
    arena pool;
    struct expr_specialiser *special; /* NULL, or what evaluates the formulas */
} scope;

/* All but the parameters are set. */
void scope_open_fixed(scope *names, const instance *sized);

/* Each parameter is its value at `point`, or with a NULL point its whole list. */
void scope_open(scope *names, const instance *sized, const value_index *point);
void scope_close(scope *names);

/* These leave the output alone if the formula is absent. Errors name its field. */
hone_status scope_value(scope *names, const formula *given, value *result);
hone_status scope_real(scope *names, const formula *given, double *real);
hone_status scope_count(scope *names, const formula *given, int64_t least, size_t *count);

hone_status scope_image(scope *names, const problem_argument *argument, image_spec *image);
hone_status scope_argument_bytes(scope *names, const problem_argument *argument, size_t *bytes);

/* The size of an argument with data, which no configuration changes, within the limits. */
hone_status instance_data_bytes(const instance *sized, size_t index, size_t *bytes);

/* Those of all the arguments with data, or SIZE_MAX if that is not known. `largest` may be NULL; it
 * is raised to the largest one's. */
size_t instance_total_bytes(const instance *sized, size_t *largest);

#endif
