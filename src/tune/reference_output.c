/* Getting the output that candidates are compared with. */
#include "tune/tuning.h"

#include "base/log.h"
#include "db/store.h"
#include "problem/fingerprint.h"

#include <stdlib.h>
#include <string.h>

static bool has_failed(const tuning *run, const hone_config *config) {
    for (size_t i = 0; i < run->reference.failed_count; i++) {
        if (strcmp(hone_config_text(run->reference.failed[i]), hone_config_text(config)) == 0) {
            return true;
        }
    }
    const size_t index = record_list_find(&run->tried, config);
    return index < run->tried.count && run->tried.records[index].outcome != HONE_OUTCOME_OK;
}

/* If the default fails, a candidate that an earlier run found correct keeps the series'
 * measurements consistent. NULL if there is none. */
const hone_config *reference_choose(const tuning *run) {
    if (!has_failed(run, run->default_config)) {
        return run->default_config;
    }
    for (size_t i = 0; i < run->tried.count; i++) {
        if (run->tried.records[i].outcome == HONE_OUTCOME_OK &&
            !has_failed(run, run->tried.configs[i])) {
            return run->tried.configs[i];
        }
    }
    return NULL;
}

const hone_config *reference_trusted(const tuning *run) {
    const hone_config *adopted = run->result->reference_config;
    if (adopted && !has_failed(run, adopted)) {
        return adopted;
    }
    /* Beside a reference kernel or data, an untried default is not known to be right. */
    const hone_config *chosen = reference_choose(run);
    return chosen == run->default_config && run->default_index == SIZE_MAX ? run->result->config
                                                                           : chosen;
}

static hone_status submit_default(tuning *run, const hone_config *config) {
    hone_config_release(run->result->reference_config);
    run->result->reference_config = hone_config_retain(config);
    return tuning_submit(run, TRIAL_DEFAULT, tuning_home_of(run, config), config);
}

static bool is_untried_reference(const value_index *point, void *context) {
    const tuning *run = context;
    hone_config *config = NULL;
    const bool untried = space_config(instance_space(run->sized), point, &config) == HONE_OK &&
                         !has_failed(run, config);
    hone_config_release(config);
    return untried;
}

static hone_status nearest_untried(tuning *run, hone_config **config) {
    hone_space *space = instance_space(run->sized);
    value_index point[SPACE_MAX_PARAMETERS];
    for (size_t i = 0; i < space_parameter_count(space); i++) {
        const space_parameter *parameter = space_parameter_at(space, i);
        const int index =
            space_value_index(parameter, hone_config_value(run->default_config, parameter->name));
        point[i] = (value_index)(index < 0 ? 0 : index);
    }
    TRY(space_nearest(space, is_untried_reference, run, point));
    return space_config(space, point, config);
}

/* Asks the search for `preferred`. If it is `taken` as a try, the caller submits it. */
static hone_status claim_as_try(tuning *run, const hone_config *preferred, bool *taken) {
    hone_config *config = NULL;
    *taken = false;
    if (run->result->in_finals) {
        return HONE_OK;
    }
    TRY(hone_search_suggest(run->search, preferred));
    TRY(hone_search_ask(run->search, &config));
    if (!config) {
        return HONE_OK;
    }
    run->asked++;
    *taken = strcmp(hone_config_text(config), hone_config_text(preferred)) == 0;
    const hone_status status =
        *taken ? HONE_OK : tuning_submit(run, TRIAL_CANDIDATE, run->sized, config);
    hone_config_release(config);
    return status;
}

/* The default's neighbours first. When those fail too, whichever candidate runs first. */
static hone_status submit_fallback(tuning *run) {
    const hone_config *known = reference_choose(run);
    hone_config *nearest = NULL;
    const bool keep_looking = run->reference.failed_count < MAX_NEAREST_REFERENCES;
    hone_status status = HONE_OK;
    if (keep_looking && (known || nearest_untried(run, &nearest) == HONE_OK)) {
        status = known ? HONE_OK : claim_as_try(run, nearest, &run->reference.is_candidate);
        status = status == HONE_OK ? submit_default(run, known ? known : nearest) : status;
    } else {
        run->reference.is_candidate = true;
        run->workers->admitted = ADMIT_NEXT_AS_DEFAULT;
    }
    hone_config_release(nearest);
    return status;
}

hone_status reference_submit(tuning *run, const hone_config *first, bool *taken) {
    reference_state *state = &run->reference;
    const hone_problem *problem = run->settings.problem;
    if (!run->settings.check || !(problem->reference || problem_needs_default_output(problem))) {
        state->ready = true;
        const hone_status status = run->settings.check
                                       ? workload_vet_reference(&run->data, "ReferenceArguments")
                                       : HONE_OK;
        return status == HONE_OK ? HONE_OK : FAIL_WITHIN(status, "%s", problem->label);
    }
    run->workers->admitted = ADMIT_NONE;
    if (problem->reference) {
        return tuning_submit(run, TRIAL_REFERENCE, run->anchor, run->default_config);
    }
    const hone_config *chosen = reference_choose(run);
    if (!chosen) {
        return submit_fallback(run);
    }
    *taken = state->is_candidate =
        first && strcmp(hone_config_text(first), hone_config_text(chosen)) == 0;
    return submit_default(run, chosen);
}

/* Refuses a reference whose output proves nothing. A stand-in for the default only fails itself. */
static hone_status check_reference_output(const tuning *run, job *work) {
    const hone_problem *problem = run->settings.problem;
    const char *config = hone_config_text(work->configs[0]);
    const bool stand_in = strcmp(config, hone_config_text(run->default_config)) != 0;
    char *described =
        work->kind == TRIAL_REFERENCE
            ? string_format("the reference kernel %s", problem->reference->kernel_name)
            : string_format("%s%s", stand_in ? "" : "the default configuration ", config);
    const hone_status status =
        described ? workload_vet_reference(&run->data, described) : FAIL_MEMORY();
    free(described);
    if (status == HONE_ERROR_INPUT && stand_in) {
        trial_result_fail(&work->results[0], HONE_OUTCOME_WRONG);
        return HONE_OK;
    }
    return status == HONE_OK ? HONE_OK : FAIL_WITHIN(status, "%s", problem->label);
}

static void accept_reference(tuning *run, const job *work) {
    const hone_problem *problem = run->settings.problem;
    for (size_t i = 0; i < run->data.argument_count; i++) {
        if (runner_findings(run->workers)->rewritten[i]) {
            log_warning("%s: %s is ReadOnly, but the kernel writes to it; it is restored before "
                        "every launch, and not checked",
                        problem->arguments[i].where, problem->arguments[i].name);
        }
    }
    if (work->kind == TRIAL_DEFAULT) {
        hone_config_release(run->result->reference_config);
        run->result->reference_config = hone_config_retain(work->configs[0]);
    }
    run->reference.ready = true;
    run->workers->admitted = ADMIT_ALL;
}

/* Whether an earlier run took for right what is now shown to be wrong in every launch. */
static bool voids_series(const tuning *run, const job *work) {
    const trial_result *result = &work->results[0];
    const size_t index = record_list_find(&run->tried, work->configs[0]);
    return work->kind == TRIAL_DEFAULT && result->outcome == HONE_OUTCOME_WRONG &&
           !result->intermittent && run->result->measured == 0 && index < run->tried.count &&
           run->tried.records[index].outcome == HONE_OUTCOME_OK;
}

hone_status reference_finish(tuning *run, job *work) {
    reference_state *state = &run->reference;
    const trial_result *result = &work->results[0];
    TRY(result->outcome == HONE_OUTCOME_OK ? check_reference_output(run, work) : HONE_OK);
    const bool ran = result->outcome == HONE_OUTCOME_OK;
    if (!ran && work->kind == TRIAL_REFERENCE) {
        return FAIL(result->outcome == HONE_OUTCOME_COMPILE ? HONE_ERROR_COMPILE
                                                            : HONE_ERROR_LAUNCH,
                    "%s: Hone.Reference: the kernel %s failed (%s): %s",
                    run->settings.problem->label, run->settings.problem->reference->kernel_name,
                    outcome_name(result->outcome), text_string(&result->log));
    }
    if (voids_series(run, work)) {
        log_warning("the stored results at this size were compared with %s, which is wrong, so "
                    "they are measured again: %s",
                    hone_config_text(work->configs[0]), text_string(&result->log));
        TRY(db_remove_series(run->db, &run->series));
        run->starts_over = true;
        return FAIL(HONE_ERROR_NO_RESULT, "the stored results are void");
    }
    TRY(state->is_candidate ? record_measured(run, work) : HONE_OK);
    state->is_candidate = false;
    if (ran) {
        accept_reference(run, work);
        return HONE_OK;
    }
    if (state->failed_count < MAX_NEAREST_REFERENCES) {
        state->failed[state->failed_count++] = hone_config_retain(work->configs[0]);
    }
    return submit_fallback(run);
}
