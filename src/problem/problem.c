#include "problem/problem.h"

#include <stdlib.h>
#include <string.h>

hone_problem *problem_retain(const hone_problem *problem) {
    hone_problem *shared = (hone_problem *)problem;
    shared->owners++;
    return shared;
}

void hone_problem_release(hone_problem *problem) {
    if (!problem || --problem->owners > 0) {
        return;
    }
    for (size_t i = 0; i < problem->expression_count; i++) {
        expr_release(problem->expressions[i]);
    }
    free(problem->expressions);
    for (size_t i = 0; i < problem->start_count; i++) {
        hone_config_release(problem->starts[i]);
    }
    arena_free(&problem->pool);
    free(problem);
}

const char *hone_problem_name(const hone_problem *problem) {
    return problem ? problem->name : "";
}

const char *hone_problem_variant(const hone_problem *problem) {
    return problem ? problem->variant : "";
}

uint64_t problem_serial(const hone_problem *problem) {
    return problem->serial;
}

const char *problem_path(const hone_problem *problem) {
    return problem->path;
}

const char *problem_fingerprint(const hone_problem *problem) {
    return problem->fingerprint;
}

const char *problem_source(const hone_problem *problem) {
    return problem->code.code;
}

hone_status problem_parameter_index(const hone_problem *problem, const char *name, size_t *index) {
    const char *const *names = problem->variable_names + problem_first_parameter(problem);
    *index = string_index(name, names, problem->parameter_count);
    if (*index < problem->parameter_count) {
        return HONE_OK;
    }
    const char *meant = string_nearest(name, names, problem->parameter_count);
    return FAIL(HONE_ERROR_INPUT, "%s has no parameter %s%s%s%s", problem->label, name,
                meant ? "; did you mean " : "", meant ? meant : "", meant ? "?" : "");
}

bool problem_find_extent(const hone_problem *problem, const char *name, size_t *axis) {
    const char *const *names = problem->variable_names + problem_size_variable(problem) + 1;
    *axis = string_index(name, names, problem->size_name_count);
    return *axis < problem->size_name_count;
}

hone_status problem_argument_index(const hone_problem *problem, const char *name, size_t *index) {
    for (*index = 0; *index < problem->argument_count; ++*index) {
        if (strcmp(problem->arguments[*index].name, name) == 0) {
            return HONE_OK;
        }
    }
    return FAIL(HONE_ERROR_INPUT, "no argument is named \"%s\"", name);
}

bool problem_shares_memory(const hone_problem *problem, size_t index) {
    bool shares = problem->arguments[index].is_alias;
    for (size_t i = 0; i < problem->argument_count; i++) {
        shares |= problem->arguments[i].is_alias && problem->arguments[i].parent == index;
    }
    return shares;
}
