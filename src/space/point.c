/* Single points: checking them, and turning them into configurations and back. */
#include "space/config.h"
#include "space/internal.h"

void assignment_start(assignment *current, const hone_space *space, const value_index *point) {
    current->space = space;
    current->work = 0;
    current->faulted = false;
    for (size_t i = 0; i < space->parameter_count; i++) {
        assignment_set(current, i, point ? point[i] : 0);
    }
}

void assignment_describe(const assignment *current, const clause *part, text *out) {
    for (size_t i = 0; i < part->reads.count; i++) {
        const size_t index = part->reads.at[i];
        const space_parameter *parameter = &current->space->parameters[index];
        text_format(out, "%s%s=%s", i == 0 ? " at " : ",", parameter->name,
                    parameter->texts[current->point[index]]);
    }
}

static void name_condition(const assignment *current, const clause *part) {
    text where = {0};
    assignment_describe(current, part, &where);
    error_prefix("condition " CONDITION_FORMAT "%s", CONDITION_PARTS(expr_source(part->condition)),
                 text_string(&where));
    text_free(&where);
}

hone_status assignment_confirm(assignment *current, const clause *clauses, size_t count) {
    for (size_t i = 0; current->faulted && i < count; i++) {
        expr_truth truth = EXPR_FALSE;
        const hone_status status =
            expr_clause_test(clauses[i].test, current->variables, &current->work, &truth);
        if (status != HONE_OK) {
            name_condition(current, &clauses[i]);
            return status;
        }
        /* It passed a moment ago only because an allocation failed. */
        if (truth != EXPR_TRUE) {
            return FAIL_MEMORY();
        }
    }
    return HONE_OK;
}

hone_status assignment_check(assignment *current, const clause **broken) {
    const hone_space *space = current->space;
    current->faulted = false;
    for (size_t i = 0; i < space->clause_count; i++) {
        if (!assignment_satisfies(current, &space->clauses[i])) {
            *broken = &space->clauses[i];
            return HONE_OK;
        }
    }
    *broken = NULL;
    return assignment_confirm(current, space->clauses, space->clause_count);
}

hone_status space_check(hone_space *space, const value_index *point, bool *valid,
                        const char **broken) {
    const char *reason = NULL;
    *valid = false;
    if (space->restricted && !point_table_has(&space->allowed, point, space->parameter_count)) {
        reason = "the list of allowed configurations";
    } else if (space->clause_count > 0) {
        assignment current;
        const clause *part = NULL;
        assignment_start(&current, space, point);
        TRY(assignment_check(&current, &part));
        reason = part ? expr_source(part->condition) : NULL;
    }
    *valid = !reason;
    if (broken) {
        *broken = reason;
    }
    return HONE_OK;
}

hone_status space_config(const hone_space *space, const value_index *point, hone_config **config) {
    const char *names[SPACE_MAX_PARAMETERS] = {0};
    const char *values[SPACE_MAX_PARAMETERS] = {0};
    for (size_t i = 0; i < space->parameter_count; i++) {
        names[i] = space->parameters[i].name;
        values[i] = space->parameters[i].texts[point[i]];
    }
    return config_create(names, values, space->parameter_count, config);
}

bool space_point(const hone_space *space, const hone_config *config, value_index *point) {
    if (hone_config_count(config) != space->parameter_count) {
        return false;
    }
    for (size_t i = 0; i < space->parameter_count; i++) {
        const char *spelling = hone_config_value(config, space->parameters[i].name);
        const int index = spelling ? space_value_index(&space->parameters[i], spelling) : -1;
        if (index < 0) {
            return false;
        }
        point[i] = (value_index)index;
    }
    return true;
}
