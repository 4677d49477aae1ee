#include "measure/check_buffers.h"

#include "measure/probe_inputs.h"

#include <stdlib.h>
#include <string.h>

hone_status check_guards(test_harness *harness, const loaded_candidate *candidate,
                         trial_result *result) {
    text damage = {0};
    const hone_status status = harness_inspect_guards(harness, candidate, &damage);
    if (damage.length > 0) {
        hone_set_error_message("%s", text_string(&damage));
        trial_result_fail(result, HONE_OUTCOME_WRONG);
        result->spoiled = true;
    }
    text_free(&damage);
    return status;
}

static void report_difference(const workload_argument *argument, const difference *found,
                              size_t count, trial_result *result) {
    const int digits = argument->type.bytes == 8 ? 17 : 10;
    if (found->unwritten == found->count) {
        hone_set_error_message(
            "%s[%zu] was not written, and should be %.*g; %zu of %zu values were not written",
            argument->name, found->first, digits, found->wanted, found->count, count);
    } else {
        hone_set_error_message(
            "%s[%zu] is %.*g, but should be %.*g; %zu of %zu values differ (tolerance %g)",
            argument->name, found->first, digits, found->got, digits, found->wanted, found->count,
            count, argument->allowed.limit);
    }
    trial_result_fail(result, HONE_OUTCOME_WRONG);
}

static void report_and_sketch(const workload *data, size_t index, const void *got,
                              const difference *found, trial_result *result) {
    const workload_argument *argument = &data->arguments[index];
    const size_t count = argument->bytes / argument->type.bytes;
    report_difference(argument, found, count, result);
    if (found->count > found->unwritten) {
        sketch_output(index, argument->type, got, count, found->first, result->sketch);
    }
}

/* `doubtful` receives a copy of an output that is wrong only in its small values. */
static hone_status check_output(test_harness *harness, size_t index, trial_result *result,
                                void **doubtful) {
    const workload *data = harness->data;
    const workload_argument *argument = &data->arguments[index];
    const void *wanted = workload_expected(data, index);
    const size_t count = argument->bytes / argument->type.bytes;
    TRY(harness_read(harness, index));
    if (compare_small_values(argument->type, argument->allowed, harness->staging, wanted, count)
            .count > 0) {
        const difference found =
            compare_output(argument->type, argument->allowed, harness->staging, wanted, count);
        if (found.count > 0) {
            report_and_sketch(data, index, harness->staging, &found, result);
            return HONE_OK;
        }
        *doubtful = malloc(argument->bytes);
        REQUIRE_MEMORY(*doubtful);
        memcpy(*doubtful, harness->staging, argument->bytes);
    }
    if (argument->access == ACCESS_READ_WRITE &&
        compare_skips_update(argument->type, harness->staging, wanted, workload_input(data, index),
                             count)) {
        hone_set_error_message("it left values of %s as they were, which the reference changes",
                               argument->name);
        trial_result_fail(result, HONE_OUTCOME_WRONG);
    }
    return HONE_OK;
}

static hone_status resolve_doubt(trial *run, const trial_entry *entry, size_t index,
                                 const void *got) {
    const workload *data = run->harness->data;
    const workload_argument *argument = &data->arguments[index];
    bool cancels = false;
    TRY(probe_cancellation(run, entry, index, got, &cancels));
    if (!cancels) {
        const difference found = compare_small_values(argument->type, argument->allowed, got,
                                                      workload_expected(data, index),
                                                      argument->bytes / argument->type.bytes);
        report_and_sketch(data, index, got, &found, entry->result);
    }
    return HONE_OK;
}

hone_status check_outputs(trial *run, const trial_entry *entry) {
    const workload *data = run->harness->data;
    void *doubtful[PROBLEM_MAX_ARGUMENTS] = {0};
    hone_status status = HONE_OK;
    for (size_t i = 0; status == HONE_OK && entry_is_ok(entry) && i < data->argument_count; i++) {
        /* A reference kernel does not answer for what the problem gives. */
        const workload_argument *argument = &data->arguments[i];
        if (argument->compared && !(argument->given && run->kind == TRIAL_REFERENCE)) {
            status = check_output(run->harness, i, entry->result, &doubtful[i]);
        }
    }
    for (size_t i = 0; i < data->argument_count; i++) {
        if (doubtful[i] && status == HONE_OK && entry_is_ok(entry)) {
            status = resolve_doubt(run, entry, i, doubtful[i]);
        }
        free(doubtful[i]);
    }
    return status;
}

static hone_status input_changed(test_harness *harness, size_t index, bool *changed) {
    const workload_argument *argument = &harness->data->arguments[index];
    *changed = false;
    if (argument->bytes > 0 && argument->access == ACCESS_READ) {
        TRY(harness_read(harness, index));
        *changed =
            memcmp(harness->staging, workload_input(harness->data, index), argument->bytes) != 0;
    }
    return HONE_OK;
}

hone_status check_inputs(test_harness *harness, const trial_findings *findings,
                         trial_result *result) {
    for (size_t i = 0; result->outcome == HONE_OUTCOME_OK && i < harness->data->argument_count;
         i++) {
        bool changed = false;
        TRY(findings->rewritten[i] ? HONE_OK : input_changed(harness, i, &changed));
        if (changed) {
            hone_set_error_message("it wrote to %s, which is ReadOnly",
                                   harness->data->arguments[i].name);
            trial_result_fail(result, HONE_OUTCOME_WRONG);
            /* Perhaps by a stray write, which may have hit more. */
            result->spoiled = true;
        }
    }
    return HONE_OK;
}

hone_status check_adopt_reference(test_harness *harness, trial_findings *findings) {
    const workload *data = harness->data;
    for (size_t i = 0; i < data->argument_count; i++) {
        TRY(input_changed(harness, i, &findings->rewritten[i]));
        if (data->arguments[i].compared && !data->arguments[i].given) {
            TRY(harness_read(harness, i));
            TRY(workload_set_expected(data, i, harness->staging));
        }
    }
    return HONE_OK;
}
