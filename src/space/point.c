/* Single points: checking them, and turning them into configurations and back. */
#include "space/config.h"
#include "space/model.h"

void point_test_start(point_test *attempt, const hone_space *space, const value_index *point) {
    attempt->space = space;
    attempt->work = 0;
    attempt->faulted = false;
    for (size_t i = 0; i < space->parameter_count; i++) {
        point_test_set(attempt, i, point ? point[i] : 0);
    }
}

void point_test_describe(const point_test *attempt, const clause *part, text *out) {
    for (size_t i = 0; i < part->reads.count; i++) {
        const size_t index = part->reads.at[i];
        const space_parameter *parameter = &attempt->space->parameters[index];
        text_format(out, "%s%s=%s", i == 0 ? " at " : ",", parameter->name,
                    parameter->texts[attempt->point[index]]);
    }
}

static void name_the_fault(const point_test *attempt, const clause *part) {
    text where = {0};
    point_test_describe(attempt, part, &where);
    error_prefix("condition " CONDITION_FORMAT "%s", CONDITION_PARTS(expr_source(part->condition)),
                 text_string(&where));
    text_free(&where);
}

hone_status point_test_confirm(point_test *attempt, const clause *clauses, size_t count) {
    for (size_t i = 0; attempt->faulted && i < count; i++) {
        expr_truth truth = EXPR_FALSE;
        const hone_status status =
            expr_clause_test(clauses[i].test, attempt->variables, &attempt->work, &truth);
        if (status != HONE_OK) {
            name_the_fault(attempt, &clauses[i]);
            return status;
        }
        /* It passed a moment ago only because an allocation failed. */
        if (truth != EXPR_TRUE) {
            return FAIL_MEMORY();
        }
    }
    return HONE_OK;
}

hone_status point_test_check(point_test *attempt, const clause **broken) {
    const hone_space *space = attempt->space;
    attempt->faulted = false;
    for (size_t i = 0; i < space->clause_count; i++) {
        if (!point_test_passes(attempt, &space->clauses[i])) {
            *broken = &space->clauses[i];
            return HONE_OK;
        }
    }
    *broken = NULL;
    return point_test_confirm(attempt, space->clauses, space->clause_count);
}

hone_status space_check(hone_space *space, const value_index *point, bool *valid,
                        const char **broken) {
    const char *reason = NULL;
    *valid = false;
    if (space->restricted && !rows_contain(&space->allowed, point, space->parameter_count)) {
        reason = "the list of allowed configurations";
    } else if (space->clause_count > 0) {
        point_test attempt;
        const clause *part = NULL;
        point_test_start(&attempt, space, point);
        TRY(point_test_check(&attempt, &part));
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
