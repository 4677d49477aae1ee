#include "measure/run_once.h"

#include "base/clock.h"
#include "problem/fingerprint.h"

#include <string.h>

static void report_activity(const run_once_settings *settings, activity next,
                            const run_once_report *report) {
    if (settings->progress) {
        settings->progress(report, settings->context);
    }
    if (settings->announce) {
        settings->announce(next, 0, settings->context);
    }
}

static void build_and_try(const run_once_settings *settings, trial *run, job *work,
                          run_once_report *report) {
    const bool reported = work == report->work;
    trial_result *result = &work->results[0];
    loaded_candidate candidate = {.spec = &work->entries[0].spec};
    program_recipe recipe = candidate.spec->recipe;
    recipe.want_log = reported;
    if (result->outcome != HONE_OUTCOME_OK) {
        return;
    }
    report_activity(settings, ACTIVITY_BUILD, report);
    const double start = clock_seconds();
    const hone_status built = program_build(
        run->harness->queue, &recipe, reported ? &report->compiler_log : NULL, &candidate.program);
    if (built != HONE_OK) {
        trial_result_fail_build(result, built);
        return;
    }
    result->compile_ms = (clock_seconds() - start) * 1e3;
    for (size_t i = 0; reported && i < recipe.kernel_count; i++) {
        report->resources[i] = kernel_describe(hone_program_kernel(candidate.program, i));
        report->built = true;
    }
    report_activity(settings, ACTIVITY_HOUSEKEEPING, report);
    if (harness_load(run->harness, &candidate) != HONE_OK) {
        trial_result_fail(result, HONE_OUTCOME_LAUNCH);
    }
    run->kind = work->kind;
    trial_run(run, &candidate, result, 1);
    report_activity(settings, ACTIVITY_HOUSEKEEPING, report);
    harness_unload(&candidate);
}

hone_status run_once_fail_reference(const char *reference) {
    return FAIL_WITHIN(HONE_ERROR_LAUNCH,
                       "there is nothing to compare with (see --no-check), as %s failed",
                       reference);
}

static hone_status make_reference(const run_once_settings *settings, trial *run, bool by_kernel,
                                  run_once_report *report) {
    const char *described = by_kernel ? "the reference kernel" : "the default configuration";
    job *work = NULL;
    TRY(job_create(by_kernel ? TRIAL_REFERENCE : TRIAL_DEFAULT, &work));
    hone_status status = job_add(work, settings->sized, settings->device, settings->default_config);
    if (status == HONE_OK) {
        /* Either way it is launched once, and not timed. */
        work->kind = TRIAL_REFERENCE;
        report->reference = described;
        build_and_try(settings, run, work, report);
        report->reference = NULL;
    }
    if (status == HONE_OK && work->results[0].outcome != HONE_OUTCOME_OK) {
        hone_set_error_message("%s", text_string(&work->results[0].log));
        status = run_once_fail_reference(described);
    }
    job_free(work);
    return status == HONE_OK ? workload_vet_reference(run->harness->data, described) : status;
}

static hone_status run_on(const run_once_settings *settings, test_harness *harness,
                          run_once_report *report) {
    const hone_problem *problem = instance_problem(settings->sized);
    const bool by_default = settings->check && problem_needs_default_output(problem);
    const bool is_reference = by_default && strcmp(hone_config_text(settings->config),
                                                   hone_config_text(settings->default_config)) == 0;
    trial run = {.harness = harness,
                 .findings.probes_fail = settings->probes_fail,
                 .announce = settings->announce,
                 .context = settings->context};
    if (settings->check && !by_default && !problem->reference) {
        TRY(workload_vet_reference(harness->data, "ReferenceArguments"));
    } else if (settings->check && !is_reference) {
        TRY(make_reference(settings, &run, !by_default, report));
    }
    TRY(job_create(is_reference ? TRIAL_DEFAULT : TRIAL_CANDIDATE, &report->work));
    TRY(job_add(report->work, settings->sized, settings->device, settings->config));
    build_and_try(settings, &run, report->work, report);
    if (is_reference && report->work->results[0].outcome == HONE_OUTCOME_OK) {
        return workload_vet_reference(harness->data, "the default configuration");
    }
    return HONE_OK;
}

hone_status run_once(const run_once_settings *settings, run_once_report *report) {
    workload data;
    TRY(workload_create(settings->sized, NULL, settings->device, settings->check,
                        settings->cold_cache, &data));
    test_harness harness;
    hone_status status = harness_open(&harness, settings->device, &data);
    if (status == HONE_OK) {
        status = run_on(settings, &harness, report);
    }
    harness_close(&harness);
    workload_free(&data);
    return status;
}

void run_once_report_free(run_once_report *report) {
    job_free(report->work);
    text_free(&report->compiler_log);
}
