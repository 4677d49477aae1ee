/* Launching and timing a pipeline's stages. */
#include "batch/pipeline.h"

#include "base/clock.h"
#include "measure/timing.h"

#include <math.h>

/* What a launch may cost the host beyond the device's own time. More is a driver that compiles, or
 * a busy host, and says nothing of the job. */
static const double LAUNCH_LATENCY_MS = 0.05;

typedef struct launch_span {
    double device_ms, host_ms;
} launch_span;

void pipeline_announce(const pipeline *line, activity doing) {
    if (line->settings->announce) {
        line->settings->announce(doing, 0, line->settings->announce_context);
    }
}

static hone_status transfer(pipeline *line, bool upload) {
    const problem_batch *batch = line->settings->problem->batch;
    for (size_t i = 0; i < line->spec.argument_count; i++) {
        const size_t bytes = line->spec.arguments[i].bytes;
        if (upload && batch->uploaded[i] && bytes > 0) {
            TRY(hone_buffer_write(line->queue, line->buffers[i], 0, line->inputs[i], bytes));
        } else if (!upload && batch->downloaded[i] && bytes > 0) {
            TRY(hone_buffer_read(line->queue, line->buffers[i], 0, line->downloads, bytes));
        }
    }
    return hone_queue_finish(line->queue);
}

static hone_argument argument_at(const pipeline *line, size_t index) {
    const problem_argument *argument = &line->settings->problem->arguments[index];
    const launch_spec_argument *spec = &line->spec.arguments[index];
    switch (argument->memory) {
    case MEMORY_SCALAR:
        return (hone_argument){.value = spec->scalar, .bytes = spec->bytes};
    case MEMORY_LOCAL:
        return (hone_argument){.bytes = spec->bytes > 0 ? spec->bytes : 1};
    default:
        return argument->memory == MEMORY_SYMBOL &&
                       spec->bytes == argument->type.bytes * argument->type.lanes
                   ? (hone_argument){.value = line->inputs[index], .bytes = spec->bytes}
                   : (hone_argument){.buffer = line->buffers[index]};
    }
}

static hone_status enqueue(pipeline *line, const hone_stage_call *call) {
    const hone_problem *problem = line->settings->problem;
    const size_t index = call->stage - line->first_kernel;
    const launch_spec_stage *stage = &line->spec.stages[index];
    hone_argument arguments[PROBLEM_MAX_ARGUMENTS];
    uint64_t counters[2] = {0};
    for (size_t i = 0; i < stage->argument_count; i++) {
        const size_t passed = stage->arguments[i];
        const bool counts = passed == problem->batch->count_argument;
        arguments[i] = argument_at(line, passed);
        if (index == problem->batch->loop_stage &&
            (counts || passed == problem->batch->first_argument)) {
            element_store_real(problem->arguments[passed].type, &counters[counts], 0,
                               (double)(counts ? call->count : call->first));
            arguments[i].value = &counters[counts];
        }
    }
    return hone_launch(line->queue, hone_program_kernel(line->program, index), &stage->geometry,
                       arguments, stage->argument_count);
}

/* Ends a span whatever its launches' status. */
static hone_status end_span(pipeline *line, double start, hone_status status, launch_span *took) {
    TRY(queue_stop_timer(line->queue, &took->device_ms));
    took->host_ms = (clock_seconds() - start) * 1e3;
    return status;
}

hone_status pipeline_launch(pipeline *line, const hone_stage_call *call, double *milliseconds) {
    const bool transfers = line->job.stages[call->stage].kind == HONE_STAGE_TRANSFER;
    pipeline_announce(line, transfers                     ? ACTIVITY_HOUSEKEEPING
                            : line->launched[call->stage] ? ACTIVITY_LAUNCH
                                                          : ACTIVITY_FIRST_LAUNCH);
    line->launched[call->stage] = true;
    launch_span took;
    const double start = clock_seconds();
    TRY(queue_start_timer(line->queue));
    TRY(end_span(line, start,
                 transfers ? transfer(line, call->stage < line->first_kernel) : enqueue(line, call),
                 &took));
    const bool by_device =
        line->timer == TIMER_DEVICE && timing_is_possible(took.device_ms, took.host_ms);
    *milliseconds =
        by_device ? fmin(took.host_ms, took.device_ms + LAUNCH_LATENCY_MS) : took.host_ms;
    return HONE_OK;
}

/* Each kernel once, and one iteration of the loop. */
static hone_status enqueue_kernels(pipeline *line) {
    for (size_t i = 0; i < line->job.stage_count; i++) {
        const sweep_stage *stage = &line->job.stages[i];
        if (stage->kind == HONE_STAGE_KERNEL || stage->iterations > 0) {
            TRY(enqueue(line, &(hone_stage_call){.stage = i, .count = 1}));
        }
    }
    return HONE_OK;
}

static hone_status time_rounds(pipeline *line, size_t rounds, launch_span *took) {
    const bool uploads = line->first_kernel > 0;
    TRY(transfer(line, true));
    pipeline_announce(line, ACTIVITY_FIRST_LAUNCH);
    const double start = clock_seconds();
    TRY(queue_start_timer(line->queue));
    hone_status status = HONE_OK;
    for (size_t i = 0; status == HONE_OK && i < rounds; i++) {
        status = i > 0 && uploads ? transfer(line, true) : HONE_OK;
        status = status == HONE_OK ? enqueue_kernels(line) : status;
    }
    status = end_span(line, start, status, took);
    pipeline_announce(line, ACTIVITY_HOUSEKEEPING);
    return status;
}

hone_status pipeline_warm(pipeline *line) {
    /* The host's clock would count the compiling that a driver leaves to the first launch. */
    if (line->warmed || line->timer == TIMER_DEVICE) {
        return HONE_OK;
    }
    launch_span took;
    timer_test test = {.launches = 1};
    TRY(time_rounds(line, 1, &took));
    line->warmed = true;
    if (line->timer == TIMER_UNTESTED) {
        while (!timer_test_is_over(&test, took.device_ms, took.host_ms)) {
            TRY(time_rounds(line, test.launches, &took));
        }
        line->timer = test.passed ? TIMER_DEVICE : TIMER_HOST;
    }
    return HONE_OK;
}
