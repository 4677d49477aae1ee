/* Building a space. */
#include "base/array.h"
#include "space/independent_groups.h"
#include "space/parameter.h"

#include <stdlib.h>
#include <string.h>

hone_status hone_space_create(hone_space **space) {
    REQUIRE(space != NULL);
    *space = calloc(1, sizeof **space);
    REQUIRE_MEMORY(*space);
    atomic_init(&(*space)->owners, 1);
    pthread_mutex_init(&(*space)->lock, NULL);
    return HONE_OK;
}

hone_space *space_retain(hone_space *space) {
    if (space) {
        space->owners++;
    }
    return space;
}

void hone_space_release(hone_space *space) {
    if (!space || --space->owners > 0) {
        return;
    }
    partition_release(space->partition);
    for (size_t i = 0; i < space->condition_count; i++) {
        expr_release(space->conditions[i]);
    }
    free(space->conditions);
    free(space->clauses);
    free(space->constants);
    free(space->constant_names);
    point_table_free(&space->allowed);
    arena_free(&space->pool);
    pthread_mutex_destroy(&space->lock);
    free(space);
}

size_t space_parameter_count(const hone_space *space) {
    return space->parameter_count;
}

const space_parameter *space_parameter_at(const hone_space *space, size_t index) {
    return &space->parameters[index];
}

static hone_status begin_change(hone_space *space) {
    pthread_mutex_lock(&space->lock);
    if (space->partition) {
        pthread_mutex_unlock(&space->lock);
        return FAIL(HONE_ERROR_ARGUMENT, "a space cannot change once it is counted or searched");
    }
    return HONE_OK;
}

static hone_status end_change(hone_space *space, hone_status status) {
    pthread_mutex_unlock(&space->lock);
    return status;
}

static hone_status check_name(const hone_space *space, const char *name) {
    if (!string_is_identifier(name)) {
        return FAIL(HONE_ERROR_INPUT,
                    "\"%.80s\" is not a name: use letters, digits and _, and no digit first", name);
    }
    if (expr_is_keyword(name)) {
        return FAIL(HONE_ERROR_INPUT, "\"%s\" is a keyword, so it cannot be a name", name);
    }
    for (size_t i = 0; i < space->parameter_count; i++) {
        if (strcmp(space->parameters[i].name, name) == 0) {
            return FAIL(HONE_ERROR_INPUT, "there is already a parameter named %s", name);
        }
    }
    if (string_index(name, space->constant_names, space->constant_count) < space->constant_count) {
        return FAIL(HONE_ERROR_INPUT, "there is already a size or constant named %s", name);
    }
    return HONE_OK;
}

static hone_status add_constant(hone_space *space, const char *name, const value *constant) {
    TRY(check_name(space, name));
    const size_t count = space->constant_count;
    TRY(ARRAY_RESERVE(space->constants, space->constant_capacity, count + 1));
    TRY(ARRAY_RESERVE(space->constant_names, space->constant_name_capacity, count + 1));
    TRY(value_copy(constant, &space->pool, &space->constants[count]));
    space->constant_names[count] = arena_string(&space->pool, name);
    REQUIRE_MEMORY(space->constant_names[count]);
    space->constant_count++;
    return HONE_OK;
}

hone_status space_add_constant(hone_space *space, const char *name, const value *constant) {
    TRY(begin_change(space));
    return end_change(space, add_constant(space, name, constant));
}

/* Parameters with equal lists share one. */
static hone_status set_values(hone_space *space, const value *values, size_t count) {
    const size_t index = space->parameter_count;
    space_parameter *parameter = &space->parameters[index];
    for (size_t i = 0; i < index; i++) {
        if (parameter_has_values(&space->parameters[i], values, count)) {
            *parameter = space->parameters[i];
            space->ranges[index] = space->ranges[i];
            return HONE_OK;
        }
    }
    TRY(parameter_set_values(parameter, values, count, &space->pool));
    space->ranges[index] = bounds_of_values(parameter->values, parameter->count);
    return HONE_OK;
}

static hone_status add_values(hone_space *space, const char *name, const value *values,
                              size_t count) {
    TRY(check_name(space, name));
    if (space->restricted) {
        return FAIL(HONE_ERROR_ARGUMENT, "a restricted space takes no more parameters");
    }
    if (space->parameter_count == SPACE_MAX_PARAMETERS) {
        return FAIL(HONE_ERROR_INPUT, "there are more than %d parameters", SPACE_MAX_PARAMETERS);
    }
    if (count == 0) {
        return FAIL(HONE_ERROR_INPUT, "parameter %s has no values", name);
    }
    if (count > SPACE_MAX_VALUES) {
        return FAIL(HONE_ERROR_INPUT, "parameter %s has %zu values; the limit is %d", name, count,
                    SPACE_MAX_VALUES);
    }
    space_parameter *parameter = &space->parameters[space->parameter_count];
    TRY_WITHIN(set_values(space, values, count), "values of %s", name);
    parameter->name = arena_string(&space->pool, name);
    REQUIRE_MEMORY(parameter->name);
    space->parameter_count++;
    return HONE_OK;
}

hone_status space_add_values(hone_space *space, const char *name, const value *values,
                             size_t count) {
    TRY(begin_change(space));
    return end_change(space, add_values(space, name, values, count));
}

static expr_scope constants_of(const hone_space *space) {
    return (expr_scope){.constant_names = space->constant_names,
                        .constants = space->constants,
                        .constant_count = space->constant_count};
}

static hone_status add_parameter(hone_space *space, const char *name, const char *values) {
    const expr_scope scope = constants_of(space);
    expr *compiled = NULL;
    arena pool = {0};
    value list;
    hone_status status = expr_compile_in(values, &scope, &compiled);
    if (status == HONE_OK) {
        status = expr_evaluate(compiled, NULL, &pool, &list);
    }
    if (status == HONE_OK && list.kind != VALUE_LIST) {
        status = FAIL(HONE_ERROR_INPUT, "expected a list such as [1, 2, 4], not %s",
                      value_kind_name(&list));
    }
    status = status == HONE_OK ? add_values(space, name, list.items, list.count)
                               : FAIL_WITHIN(status, "values of %s", name);
    arena_free(&pool);
    expr_release(compiled);
    return status;
}

hone_status hone_space_add_parameter(hone_space *space, const char *name, const char *values) {
    REQUIRE(space != NULL && name != NULL && values != NULL);
    TRY(begin_change(space));
    return end_change(space, add_parameter(space, name, values));
}

static hone_status add_clauses(hone_space *space, const expr *condition) {
    const size_t count = expr_clause_count(condition);
    if (space->clause_count + count > SPACE_MAX_CLAUSES) {
        return FAIL(HONE_ERROR_INPUT, "there are more than %d conditions, counting each \"and\"",
                    SPACE_MAX_CLAUSES);
    }
    TRY(ARRAY_RESERVE(space->clauses, space->clause_capacity, space->clause_count + count));
    for (size_t i = 0; i < count; i++) {
        clause *part = &space->clauses[space->clause_count++];
        *part = (clause){.test = expr_clause_at(condition, i), .condition = condition};
        bool used[SPACE_MAX_PARAMETERS] = {0};
        expr_clause_mark_uses(part->test, used);
        for (size_t parameter = 0; parameter < space->parameter_count; parameter++) {
            if (space->parameters[parameter].count > 1 && used[parameter]) {
                part->reads.at[part->reads.count++] = (uint8_t)parameter;
            }
        }
    }
    return HONE_OK;
}

static hone_status blame_condition(hone_status status, const char *source) {
    return FAIL_WITHIN(status, "condition " CONDITION_FORMAT, CONDITION_PARTS(source));
}

hone_status space_parse_condition(const char *source, arena *pool, expr_draft *draft) {
    const hone_status status = expr_parse(source, pool, draft);
    return status == HONE_OK ? HONE_OK : blame_condition(status, source);
}

static hone_status add_condition(hone_space *space, const expr_draft *draft) {
    const char *names[SPACE_MAX_PARAMETERS];
    expr_scope scope = constants_of(space);
    scope.variable_names = names;
    for (; scope.variable_count < space->parameter_count; scope.variable_count++) {
        names[scope.variable_count] = space->parameters[scope.variable_count].name;
    }
    TRY(ARRAY_RESERVE(space->conditions, space->condition_capacity, space->condition_count + 1));
    expr *condition = NULL;
    hone_status status = expr_compile_draft(draft, &scope, &condition);
    if (status == HONE_OK) {
        status = add_clauses(space, condition);
    }
    if (status != HONE_OK) {
        expr_release(condition);
        return blame_condition(status, draft->source);
    }
    space->conditions[space->condition_count++] = condition;
    return HONE_OK;
}

hone_status space_add_condition(hone_space *space, const expr_draft *draft) {
    TRY(begin_change(space));
    return end_change(space, add_condition(space, draft));
}

hone_status hone_space_add_condition(hone_space *space, const char *condition) {
    REQUIRE(space != NULL && condition != NULL);
    return space_add_condition(space, &(expr_draft){condition, NULL});
}

static hone_status copy_points(const hone_space *space, const value_index *points, size_t count,
                               point_table *copy) {
    for (size_t i = 0; i < count; i++) {
        value_index *row = NULL;
        TRY(point_table_add(copy, &row));
        for (size_t column = 0; column < copy->width; column++) {
            row[column] = points[i * copy->width + column];
            if (row[column] >= space->parameters[column].count) {
                return FAIL(HONE_ERROR_ARGUMENT, "point %zu is outside the values of %s", i,
                            space->parameters[column].name);
            }
        }
    }
    TRY(point_table_sort(copy));
    point_table_drop_repeats(copy);
    return HONE_OK;
}

hone_status space_restrict(hone_space *space, const value_index *points, size_t count) {
    TRY(begin_change(space));
    point_table copy = {.width = space->parameter_count};
    const hone_status status = space->restricted
                                   ? FAIL(HONE_ERROR_ARGUMENT, "the space is restricted already")
                                   : copy_points(space, points, count, &copy);
    if (status == HONE_OK) {
        space->restricted = true;
        space->allowed = copy;
    } else {
        point_table_free(&copy);
    }
    return end_change(space, status);
}
