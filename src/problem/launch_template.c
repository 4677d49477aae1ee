#include "problem/launch_template.h"

#include "problem/formula_scope.h"

#include <stdlib.h>
#include <string.h>

struct launch_template {
    const instance *sized;
    const hone_config *config;
    const hone_device *device;
    bool varies[PROBLEM_MAX_VARIABLES];
    bool values_vary, options_vary;
    launch_shortcuts known;
    arena pool;
    size_t condition_count;
    expr *conditions[]; /* those that read a size */
};

static bool reads_size(const launch_template *model, const expr *compiled) {
    const hone_problem *problem = instance_problem(model->sized);
    bool found = false;
    for (size_t i = problem_size_variable(problem); i < problem_first_fact(problem); i++) {
        found = found || (compiled && model->varies[i] && expr_uses(compiled, i));
    }
    return found;
}

static void find_what_varies(launch_template *model) {
    const hone_problem *problem = instance_problem(model->sized);
    bool *sizes = &model->varies[problem_size_variable(problem)];
    sizes[0] = true;
    for (size_t axis = 0; axis < problem->size_name_count; axis++) {
        sizes[1 + axis] = !problem->categorical[axis];
    }
    for (size_t i = 0; i < problem->parameter_count; i++) {
        model->values_vary |= reads_size(model, problem->parameters[i].values.compiled);
    }
    model->options_vary = problem->stage_count > 0 && problem->stages[0].divides_problem_size &&
                          strstr(problem_source(problem), "grid_size_");
    for (size_t i = 0; i < problem->derived_count; i++) {
        const problem_derived *derived = &problem->derived[i];
        model->options_vary |= derived->is_macro && reads_size(model, derived->meaning.compiled);
    }
}

/* One that cannot be evaluated, such as one that divides by zero, is broken. */
static hone_status test_condition(scope *names, const expr *condition) {
    value truth = {0};
    const hone_status status = scope_value(names, &(formula){condition, ""}, &truth);
    return status == HONE_ERROR_MEMORY || (status == HONE_OK && value_is_true(&truth))
               ? status
               : FAIL(HONE_ERROR_NOT_FOUND, "it breaks the condition %s", expr_source(condition));
}

static hone_status sort_conditions(launch_template *model, scope *names) {
    const hone_problem *problem = names->problem;
    const expr_scope variables = {problem->variable_names,
                                  .variable_count = problem_index_variable(problem)};
    for (size_t i = 0; i < problem->condition_count; i++) {
        expr *condition = NULL;
        TRY(expr_compile_draft(&problem->conditions[i].draft, &variables, &condition));
        if (reads_size(model, condition)) {
            model->conditions[model->condition_count++] = condition;
        } else {
            const hone_status status = test_condition(names, condition);
            expr_release(condition);
            TRY(status);
        }
    }
    return HONE_OK;
}

static hone_status prepare(launch_template *model) {
    find_what_varies(model);
    if (model->values_vary) {
        return HONE_OK;
    }
    if (!space_point(instance_space(model->sized), model->config, model->known.point)) {
        return FAIL(HONE_ERROR_NOT_FOUND, "it is not among the problem's values");
    }
    TRY(specialiser_create(model->varies, &model->known.chosen));
    TRY(specialiser_create(model->varies, &model->known.lists));
    scope names;
    scope_open(&names, model->sized, model->known.point);
    const hone_status status = sort_conditions(model, &names);
    scope_close(&names);
    return status;
}

hone_status launch_template_create(const instance *sized, const hone_config *config,
                                   const hone_device *device, launch_template **created) {
    *created = NULL;
    launch_template *model =
        calloc(1, sizeof *model + instance_problem(sized)->condition_count * sizeof(expr *));
    REQUIRE_MEMORY(model);
    model->sized = sized;
    model->config = config;
    model->device = device;
    const hone_status status = prepare(model);
    if (status != HONE_OK) {
        launch_template_free(model);
        return status;
    }
    *created = model;
    return HONE_OK;
}

void launch_template_free(launch_template *model) {
    if (!model) {
        return;
    }
    specialiser_free(model->known.chosen);
    specialiser_free(model->known.lists);
    for (size_t i = 0; i < model->condition_count; i++) {
        expr_release(model->conditions[i]);
    }
    arena_free(&model->pool);
    free(model);
}

/* Where the parameters' values depend on the size, each size has a space of its own. */
static hone_status apply_in_own_space(const launch_template *model, const shape *size,
                                      launch_spec *spec) {
    instance *resized = NULL;
    TRY(instance_resize(model->sized, size, &resized));
    hone_config *fitted = NULL;
    hone_status status = instance_adapt(resized, model->config, model->device, &fitted);
    if (status == HONE_OK && hone_config_count(fitted) != hone_config_count(model->config)) {
        status = FAIL(HONE_ERROR_NOT_FOUND, "it has other parameters than the problem");
    }
    if (status == HONE_OK && spec) {
        status = instance_launch_spec(resized, fitted, hone_device_backend(model->device), spec);
    }
    hone_config_release(fitted);
    instance_release(resized);
    return status;
}

static hone_status test_conditions(const launch_template *model, const instance *resized) {
    scope names;
    scope_open(&names, resized, model->known.point);
    names.special = model->known.chosen;
    hone_status status = HONE_OK;
    for (size_t i = 0; status == HONE_OK && i < model->condition_count; i++) {
        status = test_condition(&names, model->conditions[i]);
    }
    scope_close(&names);
    return status;
}

hone_status launch_template_apply(launch_template *model, const shape *size, launch_spec *spec) {
    if (model->values_vary) {
        return apply_in_own_space(model, size, spec);
    }
    /* Only the values of the space are read from here on, and those are the same at every size. */
    instance resized = *model->sized;
    resized.size = *size;
    specialiser_forget(model->known.chosen);
    specialiser_forget(model->known.lists);
    TRY(model->condition_count > 0 ? test_conditions(model, &resized) : HONE_OK);
    TRY(model->device ? launch_spec_by_shortcuts(&resized, &model->known, model->device, spec)
                      : HONE_OK);
    if (spec && !model->known.options && !model->options_vary) {
        model->known.options = arena_string(&model->pool, spec->recipe.options);
    }
    return HONE_OK;
}

hone_status launch_template_geometry(launch_template *model, const shape *size, size_t stage,
                                     hone_geometry *geometry) {
    instance resized = *model->sized;
    resized.size = *size;
    if (model->values_vary) {
        return instance_geometry(&resized, model->config, stage, geometry);
    }
    specialiser_forget(model->known.chosen);
    return launch_geometry_by_shortcuts(&resized, &model->known, stage, geometry);
}
