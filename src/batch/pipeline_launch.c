/* Launching and timing a pipeline's stages. */
#include "batch/pipeline.h"

#include "base/array.h"
#include "base/clock.h"
#include "measure/timing.h"

#include <math.h>

/* What a launch may cost the host beyond the device's own time. More is a driver that compiles, or
 * a busy host, and says nothing of the job. */
static const double LAUNCH_LATENCY_MS = 0.05;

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

/* The loop's counters take the call's values. Other stages get the problem's own. */
static hone_status enqueue(pipeline *line, const hone_stage_call *call) {
    const problem_batch *batch = line->settings->problem->batch;
    const size_t stage = call->stage - line->first_kernel;
    const size_t counters[] = {batch->count_argument, batch->first_argument};
    const uint64_t values[] = {call->count, call->first};
    for (size_t i = 0; i < COUNT_OF(counters); i++) {
        if (counters[i] != SIZE_MAX) {
            argument_binding *counter = &line->bindings[counters[i]];
            element_store_real(counter->type, &line->counters[i], 0, (double)values[i]);
            counter->input = stage == batch->loop_stage ? &line->counters[i] : NULL;
        }
    }
    return binder_launch(line->queue, line->program, &line->spec, stage, line->bindings);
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
