/* Waiting for the runner's jobs, and passing each result to the records or the reference. */
#include "tune/tuning.h"

#include "problem/check_parameters_used.h"

static const double PROGRESS_SECONDS = 0.1;

static hone_status blame_problem(const tuning *run, const job *work) {
    const hone_problem *problem = run->settings.problem;
    const trial_result *result = &work->results[0];
    const char *section = work->kind == TRIAL_REFERENCE ? "Hone.Reference"
                          : problem->stage_count > 1    ? "Hone.Stages"
                                                        : "KernelSpecification";
    return FAIL(HONE_ERROR_INPUT, "%s: %s.%s: %s", problem->label, section,
                result->in_compiler ? "KernelName" : "Arguments", text_string(&result->log));
}

hone_status tuning_take_job(tuning *run, job *work) {
    const bool is_default = tuning_is_default(run, work->configs[0]);
    const hone_outcome outcome = work->results[0].outcome;
    const bool never_ran = outcome == HONE_OUTCOME_COMPILE || outcome == HONE_OUTCOME_LAUNCH;
    if (work->kind == TRIAL_CANDIDATE && !is_default && never_ran && run->default_under_way) {
        work->next = run->deferred;
        run->deferred = work;
        return HONE_OK;
    }
    run->default_under_way &= !is_default || work->kind == TRIAL_REFERENCE;
    hone_status status = HONE_OK;
    if (is_default && work->results[0].misdeclared) {
        status = blame_problem(run, work);
    } else {
        status = work->kind == TRIAL_CANDIDATE ? record_measured(run, work)
                                               : reference_finish(run, work);
    }
    job_free(work);
    return status == HONE_OK && !run->default_under_way ? record_deferred(run) : status;
}

hone_status tuning_step(tuning *run, job **in_place) {
    job *work = NULL;
    run->workers->best_ms = run->result->best.time_ms.median;
    TRY(runner_wait(run->workers, PROGRESS_SECONDS, &work));
    if (work && job_builds_in_place(work) && in_place) {
        *in_place = work;
        return HONE_OK;
    }
    TRY(work ? tuning_take_job(run, work) : HONE_OK);
    return tuning_report_progress(run);
}

hone_status tuning_await(tuning *run, hone_status specified, job **work) {
    if (specified == HONE_OK) {
        runner_submit(run->workers, *work);
    } else {
        job_free(*work);
    }
    for (*work = NULL; specified == HONE_OK && !*work;) {
        TRY(tuning_step(run, work));
    }
    return specified;
}

static hone_status refuse_overridden_parameters(tuning *run) {
    text marked = {0};
    job *work = NULL;
    hone_status status = parameter_use_mark_source(run->sized, &marked);
    status = status == HONE_OK && marked.length > 0 ? job_create(TRIAL_VERIFY, &work) : status;
    if (work) {
        status = job_add(work, run->anchor, run->settings.device, run->default_config);
        launch_spec *spec = &work->entries[0].spec;
        spec->recipe.source = arena_string(&spec->pool, text_string(&marked));
        status = tuning_await(run, spec->recipe.source ? status : FAIL_MEMORY(), &work);
    }
    if (work) {
        status = parameter_use_read_log(run->sized, text_string(&work->results[0].log));
    }
    job_free(work);
    text_free(&marked);
    return status;
}

hone_status tuning_start(tuning *run, const hone_config *first, bool *taken) {
    *taken = false;
    if (run->reference.started) {
        return HONE_OK;
    }
    run->reference.started = true;
    TRY(tuning_start_workers(run));
    TRY(refuse_overridden_parameters(run));
    return reference_submit(run, first, taken);
}

hone_status tuning_await_reference(tuning *run) {
    bool taken = false;
    TRY(tuning_start(run, NULL, &taken));
    while (!run->reference.ready && run->workers->pending > 0) {
        TRY(tuning_step(run, NULL));
    }
    return run->reference.ready
               ? HONE_OK
               : FAIL(HONE_ERROR_NO_RESULT, "no stored configuration runs any more");
}
