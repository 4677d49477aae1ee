#include "measure/check_by_kernel.h"

static bool has_check(const trial *run, const trial_entry *entry) {
    const launch_spec *spec = entry->candidate->spec;
    return run->harness->data->checked && spec->recipe.kernel_count > spec->stage_count;
}

static hone_status upload(hone_queue *queue, const void *data, size_t bytes, hone_buffer **buffer) {
    TRY(hone_buffer_create(queue, bytes, buffer));
    return hone_buffer_write(queue, *buffer, 0, data, bytes);
}

/* `copies` has room for each of the kernel's arguments, and the caller releases them. */
static hone_status launch_check(trial *run, const trial_entry *entry, activity doing,
                                hone_buffer **copies, uint32_t *errors) {
    const test_harness *harness = run->harness;
    const launch_spec *spec = entry->candidate->spec;
    const size_t count = spec->check.argument_count;
    hone_argument bound[PROBLEM_MAX_ARGUMENTS];
    hone_argument passed[PROBLEM_MAX_ARGUMENTS + 1];
    binder_bind(spec, entry->candidate->bindings, bound);
    for (size_t i = 0; i < count; i++) {
        const size_t index = passed_argument(spec->check.arguments[i]);
        const argument_version version = passed_version(spec->check.arguments[i]);
        if (version != VERSION_CURRENT) {
            TRY(upload(harness->queue,
                       version == VERSION_INPUT ? workload_input(harness->data, index)
                                                : workload_expected(harness->data, index),
                       harness->data->arguments[index].bytes, &copies[i]));
        }
        passed[i] =
            copies[i] ? (hone_argument){.buffer = copies[i]} : bound[harness->holder[index]];
    }
    *errors = 0;
    TRY(upload(harness->queue, errors, sizeof *errors, &copies[count]));
    passed[count] = (hone_argument){.buffer = copies[count]};
    launch_announce(run, doing, entry);
    TRY(hone_launch(harness->queue,
                    hone_program_kernel(entry->candidate->program, spec->stage_count),
                    &spec->check.geometry, passed, count + 1));
    TRY(hone_buffer_read(harness->queue, copies[count], 0, errors, sizeof *errors));
    launch_announce(run, ACTIVITY_HOUSEKEEPING, entry);
    return HONE_OK;
}

static hone_status count_errors(trial *run, const trial_entry *entry, activity doing,
                                uint32_t *errors) {
    hone_buffer *copies[PROBLEM_MAX_ARGUMENTS + 1] = {0};
    const hone_status status = launch_check(run, entry, doing, copies, errors);
    for (size_t i = 0; i <= PROBLEM_MAX_ARGUMENTS; i++) {
        hone_buffer_release(copies[i]);
    }
    return status;
}

hone_status check_by_kernel(trial *run, const trial_entry *entry) {
    uint32_t errors = 0;
    TRY(has_check(run, entry) ? count_errors(run, entry, ACTIVITY_FIRST_LAUNCH, &errors) : HONE_OK);
    if (errors != 0) {
        hone_set_error_message("the checking kernel %s reports an error (%u)",
                               entry->candidate->spec->check.kernel_name, (unsigned)errors);
        trial_result_fail(entry->result, HONE_OUTCOME_WRONG);
    }
    return HONE_OK;
}

hone_status check_kernel_can_fail(trial *run, const trial_entry *entry) {
    const workload *data = run->harness->data;
    bool relied_on = false;
    for (size_t i = 0; i < data->argument_count; i++) {
        relied_on |= data->arguments[i].compare.kind == COMPARE_KERNEL;
    }
    /* At other sizes, such as 1, there may be nothing to do. */
    if (!relied_on || !has_check(run, entry) || data->computes_all || run->findings.probes_fail) {
        return HONE_OK;
    }
    uint32_t errors = 0;
    TRY(harness_reset(run->harness, entry->candidate));
    /* A probe, since the kernel may follow poison as an index. */
    TRY(count_errors(run, entry, ACTIVITY_PROBE, &errors));
    if (errors == 0) {
        hone_set_error_message("the checking kernel %s passes outputs that no kernel has written, "
                               "so it proves nothing",
                               entry->candidate->spec->check.kernel_name);
        trial_result_fail(entry->result, HONE_OUTCOME_WRONG);
        entry->result->misdeclared = true;
    }
    return harness_reset(run->harness, entry->candidate);
}
