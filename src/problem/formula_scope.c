#include "problem/formula_scope.h"

#include "expr/specialise.h"

#include <inttypes.h>

void scope_open_fixed(scope *names, const instance *sized) {
    const hone_problem *problem = instance_problem(sized);
    const shape *size = instance_size(sized);
    names->problem = problem;
    names->pool = (arena){0};
    names->special = NULL;
    for (size_t i = 0; i < problem->constant_count; i++) {
        names->variables[i] = problem->constants[i];
    }
    for (size_t i = 0; i < FACT_COUNT; i++) {
        names->variables[problem_first_fact(problem) + i] = sized->facts.values[i];
    }
    value *sizes = &names->variables[problem_size_variable(problem)];
    sizes[0] = value_of_list(names->extents, size->rank);
    for (size_t i = 0; i < size->rank; i++) {
        names->extents[i] = value_of_integer(size->extent[i]);
        if (i < problem->size_name_count) {
            sizes[1 + i] = names->extents[i];
        }
    }
}

void scope_open(scope *names, const instance *sized, const value_index *point) {
    const hone_problem *problem = instance_problem(sized);
    scope_open_fixed(names, sized);
    for (size_t i = 0; i < problem->parameter_count; i++) {
        const space_parameter *parameter = space_parameter_at(instance_space(sized), i);
        names->variables[problem_first_parameter(problem) + i] =
            point ? parameter->values[point[i]]
                  : value_of_list(parameter->values, parameter->count);
    }
}

void scope_close(scope *names) {
    arena_free(&names->pool);
}

hone_status scope_value(scope *names, const formula *given, value *result) {
    if (given->compiled) {
        TRY_WITHIN(
            names->special
                ? specialiser_evaluate(names->special, given->compiled, names->variables, result)
                : expr_evaluate(given->compiled, names->variables, &names->pool, result),
            "%s", given->where);
    }
    return HONE_OK;
}

hone_status scope_real(scope *names, const formula *given, double *real) {
    value result = {.kind = VALUE_REAL, .real = *real};
    TRY(scope_value(names, given, &result));
    TRY_WITHIN(value_to_real(&result, real), "%s", given->where);
    return HONE_OK;
}

hone_status scope_count(scope *names, const formula *given, int64_t least, size_t *count) {
    if (!given->compiled) {
        return HONE_OK;
    }
    value result = {0};
    int64_t integer = 0;
    TRY(scope_value(names, given, &result));
    TRY_WITHIN(value_to_integer(&result, &integer), "%s", given->where);
    if (integer < least) {
        return FAIL(HONE_ERROR_INPUT, "%s: is %" PRId64 ", but must be at least %" PRId64,
                    given->where, integer, least);
    }
    *count = (size_t)integer;
    return HONE_OK;
}
