#include "problem/instance.h"

#include "base/number.h"
#include "problem/formula_scope.h"

#include <stdlib.h>
#include <string.h>

hone_status instance_check_macro(const value *scalar) {
    if (scalar->kind == VALUE_LIST) {
        return FAIL(HONE_ERROR_INPUT, "each value must be a number, boolean or string, not a list");
    }
    if (scalar->kind == VALUE_STRING && strpbrk(scalar->string, "\"\\\n\r")) {
        return FAIL(HONE_ERROR_INPUT,
                    "a compiler option cannot carry the quote, backslash or line break in %s",
                    scalar->string);
    }
    return HONE_OK;
}

static hone_status coerce(parameter_type type, value *scalar) {
    TRY(instance_check_macro(scalar));
    if (type == PARAMETER_STRING || type == PARAMETER_UNTYPED) {
        return HONE_OK;
    }
    if (scalar->kind == VALUE_STRING) {
        const char *spelling = scalar->string;
        *scalar = (value){.kind = VALUE_REAL};
        if (!number_parse_real(spelling, &scalar->real)) {
            return FAIL(HONE_ERROR_INPUT,
                        "\"%s\" is not a number; give the parameter the Type string", spelling);
        }
    }
    if (type == PARAMETER_FLOAT || scalar->kind == VALUE_BOOL) {
        return HONE_OK;
    }
    int64_t integer = 0;
    TRY(value_to_integer(scalar, &integer));
    *scalar = value_of_integer(integer);
    return integer >= 0 || type == PARAMETER_INT
               ? HONE_OK
               : FAIL(HONE_ERROR_INPUT, "the parameter's Type has no negative values");
}

static hone_status add_listed(hone_space *space, scope *names, const problem_parameter *parameter,
                              const value *list) {
    const size_t count = list->kind == VALUE_LIST ? list->count : 1;
    value *items = arena_allocate(&names->pool, count, sizeof *items);
    REQUIRE_MEMORY(items);
    for (size_t i = 0; i < count; i++) {
        items[i] = list->kind == VALUE_LIST ? list->items[i] : *list;
        TRY(coerce(parameter->type, &items[i]));
    }
    return space_add_values(space, parameter->name, items, count);
}

/* On a command line, strings come without their quotes: float,double. */
static hone_status add_words(hone_space *space, scope *names, const problem_parameter *parameter,
                             const char *words) {
    char *copy = arena_string(&names->pool, words);
    value *items = arena_allocate(&names->pool, strlen(words) + 1, sizeof *items);
    REQUIRE_MEMORY(copy && items);
    value list = {.kind = VALUE_LIST, .items = items};
    char *rest = NULL;
    for (char *word = strtok_r(copy, ",", &rest); word; word = strtok_r(NULL, ",", &rest)) {
        items[list.count++] = value_of_string(word + strspn(word, " "));
    }
    return add_listed(space, names, parameter, &list);
}

static hone_status add_overridden(hone_space *space, scope *names,
                                  const problem_parameter *parameter, const char *values) {
    if (parameter->type == PARAMETER_STRING && !strpbrk(values, "'\"[(")) {
        return add_words(space, names, parameter, values);
    }
    expr *compiled = NULL;
    value list = {0};
    hone_status status = expr_compile(values, names->problem->variable_names,
                                      problem_first_parameter(names->problem), &compiled);
    if (status == HONE_OK) {
        status = expr_evaluate(compiled, names->variables, &names->pool, &list);
    }
    if (status == HONE_OK) {
        status = add_listed(space, names, parameter, &list);
    }
    expr_release(compiled);
    return status == HONE_OK ? HONE_OK : FAIL_WITHIN(status, "%s=%s", parameter->name, values);
}

static hone_status add_parameter(hone_space *space, scope *names,
                                 const problem_parameter *parameter,
                                 const value_override *overrides, size_t override_count) {
    for (size_t i = override_count; i-- > 0;) {
        if (strcmp(overrides[i].name, parameter->name) == 0) {
            return add_overridden(space, names, parameter, overrides[i].values);
        }
    }
    value list = parameter->listed;
    TRY(scope_value(names, &parameter->values, &list));
    const hone_status status = add_listed(space, names, parameter, &list);
    return status == HONE_OK ? HONE_OK : FAIL_WITHIN(status, "%s", parameter->where);
}

static hone_status build_space(hone_space *space, scope *names, const value_override *overrides,
                               size_t override_count) {
    const hone_problem *problem = names->problem;
    for (size_t i = 0; i < override_count; i++) {
        size_t index = 0;
        TRY(problem_parameter_index(problem, overrides[i].name, &index));
    }
    for (size_t i = 0; i < problem_first_parameter(problem); i++) {
        TRY(space_add_constant(space, problem->variable_names[i], &names->variables[i]));
    }
    for (size_t i = 0; i < problem->parameter_count; i++) {
        TRY(add_parameter(space, names, &problem->parameters[i], overrides, override_count));
        arena_free(&names->pool); /* the space has its own copy of a list, which may be long */
    }
    for (size_t i = 0; i < problem->condition_count; i++) {
        TRY_WITHIN(space_add_condition(space, &problem->conditions[i].draft), "%s",
                   problem->conditions[i].where);
    }
    return HONE_OK;
}

static hone_status create(const hone_problem *problem, const shape *size, device_facts facts,
                          const value_override *overrides, size_t override_count,
                          instance **created) {
    *created = NULL;
    if (!size || size->rank == 0) {
        size = &problem->size;
    }
    if (size->rank != problem->size.rank) {
        return FAIL(HONE_ERROR_ARGUMENT, "%s: %s has %zu extents, but the size given has %zu",
                    problem->label, problem->terms->size, problem->size.rank, size->rank);
    }
    instance *sized = calloc(1, sizeof *sized + override_count * sizeof *overrides);
    REQUIRE_MEMORY(sized);
    *sized = (instance){problem_retain(problem), *size, facts, NULL, override_count};
    for (size_t i = 0; i < override_count; i++) {
        sized->overrides[i] = overrides[i];
    }
    scope names;
    scope_open_fixed(&names, sized);
    hone_status status = hone_space_create(&sized->space);
    if (status == HONE_OK) {
        status = build_space(sized->space, &names, overrides, override_count);
    }
    scope_close(&names);
    if (status != HONE_OK) {
        instance_release(sized);
        return status;
    }
    *created = sized;
    return HONE_OK;
}

hone_status instance_create(const hone_problem *problem, const shape *size,
                            const hone_device *device, const value_override *overrides,
                            size_t override_count, instance **created) {
    return create(problem, size, facts_of_device(device), overrides, override_count, created);
}

hone_status instance_create_remote(const hone_problem *problem, const shape *size,
                                   const device_identity *identity, instance **created) {
    return create(problem, size, facts_of_identity(identity), NULL, 0, created);
}

hone_status instance_resize(const instance *sized, const shape *size, instance **created) {
    return create(sized->problem, size, sized->facts, sized->overrides, sized->override_count,
                  created);
}

void instance_release(instance *sized) {
    if (sized) {
        hone_space_release(sized->space);
        hone_problem_release(sized->problem);
        free(sized);
    }
}
