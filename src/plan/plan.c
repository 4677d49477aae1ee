#include "plan/plan.h"

#include <stdlib.h>
#include <string.h>

hone_status plan_create(const instance *sized, const hone_device *device,
                        const lookup_answer *answer, hone_plan **plan) {
    hone_plan *made = malloc(sizeof *made);
    if (!made) {
        hone_config_release(answer->config);
        return FAIL_MEMORY();
    }
    *made = (hone_plan){.owners = 1,
                        .problem = problem_retain(instance_problem(sized)),
                        .answer = *answer,
                        .recipe = hash_start()};
    const hone_status status =
        instance_launch_spec(sized, answer->config, hone_device_backend(device), &made->spec);
    if (status != HONE_OK) {
        hone_plan_release(made);
        return status;
    }
    hash_string(&made->recipe, problem_fingerprint(made->problem));
    hash_string(&made->recipe, made->spec.recipe.options);
    *plan = made;
    return HONE_OK;
}

void hone_plan_release(hone_plan *plan) {
    if (!plan || --plan->owners > 0) {
        return;
    }
    if (plan->plain) {
        shared_program_release(plan->program);
        hone_plan_release(plan->plain);
    } else {
        launch_spec_free(&plan->spec);
        hone_config_release(plan->answer.config);
        hone_problem_release(plan->problem);
    }
    free(plan);
}

const hone_config *hone_plan_config(const hone_plan *plan) {
    return plan ? plan->answer.config : NULL;
}

hone_match hone_plan_match(const hone_plan *plan) {
    return plan ? plan->answer.match : HONE_MATCH_DECLARED;
}

bool hone_plan_exact_size(const hone_plan *plan) {
    return plan && plan->answer.exact_size;
}

bool hone_plan_stale(const hone_plan *plan) {
    return plan && plan->answer.stale;
}

bool hone_plan_checked(const hone_plan *plan) {
    return plan && plan->answer.checked;
}

const char *hone_plan_source(const hone_plan *plan) {
    return plan ? plan->spec.recipe.source : "";
}

const char *hone_plan_build_options(const hone_plan *plan) {
    return plan ? plan->spec.recipe.options : "";
}

size_t hone_plan_stage_count(const hone_plan *plan) {
    return plan ? plan->spec.stage_count : 0;
}

const char *hone_plan_kernel_name(const hone_plan *plan, size_t stage) {
    return plan && stage < plan->spec.stage_count ? plan->spec.stages[stage].kernel_name : NULL;
}

const hone_geometry *hone_plan_geometry(const hone_plan *plan, size_t stage) {
    return plan && stage < plan->spec.stage_count ? &plan->spec.stages[stage].geometry : NULL;
}

hone_kernel *hone_plan_kernel(const hone_plan *plan, size_t stage) {
    return plan && plan->program ? shared_program_kernel(plan->program, stage) : NULL;
}

static hone_status find_argument(const hone_plan *plan, const char *name,
                                 const launch_spec_argument **argument) {
    for (size_t i = 0; *name && i < plan->spec.argument_count; i++) {
        *argument = &plan->spec.arguments[i];
        if ((*argument)->name && strcmp((*argument)->name, name) == 0) {
            return HONE_OK;
        }
    }
    return FAIL(HONE_ERROR_NOT_FOUND, "%s has no argument named \"%s\"",
                hone_problem_name(plan->problem), name);
}

hone_status hone_plan_argument_bytes(const hone_plan *plan, const char *name, size_t *bytes) {
    REQUIRE(plan != NULL && name != NULL && bytes != NULL);
    const launch_spec_argument *argument = NULL;
    TRY(find_argument(plan, name, &argument));
    *bytes = argument->bytes;
    return HONE_OK;
}

hone_status hone_plan_scalar(const hone_plan *plan, const char *name, void *scalar, size_t bytes) {
    REQUIRE(plan != NULL && name != NULL && scalar != NULL);
    const launch_spec_argument *argument = NULL;
    TRY(find_argument(plan, name, &argument));
    if (!argument->scalar || argument->bytes != bytes) {
        return FAIL(HONE_ERROR_ARGUMENT, "the argument %s of %s is no scalar of %zu bytes", name,
                    hone_problem_name(plan->problem), bytes);
    }
    memcpy(scalar, argument->scalar, bytes);
    return HONE_OK;
}
