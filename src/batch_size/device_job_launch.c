/* Launching and timing a pipeline's stages. */
#include "batch_size/device_job.h"

#include "base/array.h"
#include "base/clock.h"
#include "measure/timing_samples.h"

#include <math.h>

/* What a launch may cost the host beyond the device's own time. More is a driver that compiles, or
 * a busy host, and says nothing of the job. */
static const double LAUNCH_LATENCY_MS = 0.05;

void pipeline_announce(const pipeline *self, activity doing) {
    if (self->settings->announce) {
        self->settings->announce(doing, 0, self->settings->announce_context);
    }
}

static hone_status transfer(pipeline *self, bool upload) {
    const problem_batch *batch = self->settings->problem->batch;
    for (size_t i = 0; i < self->spec.argument_count; i++) {
        const size_t bytes = self->spec.arguments[i].bytes;
        if (upload && batch->uploaded[i] && bytes > 0) {
            TRY(hone_buffer_write(self->queue, self->buffers[i], 0, self->inputs[i], bytes));
        } else if (!upload && batch->downloaded[i] && bytes > 0) {
            TRY(hone_buffer_read(self->queue, self->buffers[i], 0, self->downloads, bytes));
        }
    }
    return hone_queue_finish(self->queue);
}

/* The loop's counters take the call's values. Other stages get the problem's own. */
static hone_status enqueue(pipeline *self, const hone_stage_call *call) {
    const problem_batch *batch = self->settings->problem->batch;
    const size_t stage = call->stage - self->first_kernel;
    const size_t counters[] = {batch->count_argument, batch->first_argument};
    const uint64_t values[] = {call->count, call->first};
    for (size_t i = 0; i < COUNT_OF(counters); i++) {
        if (counters[i] != SIZE_MAX) {
            argument_binding *counter = &self->bindings[counters[i]];
            element_store_real(counter->type, &self->counters[i], 0, (double)values[i]);
            counter->input = stage == batch->loop_stage ? &self->counters[i] : NULL;
        }
    }
    return binder_launch(self->queue, self->program, &self->spec, stage, self->bindings);
}

/* Ends a span whatever its launches' status. */
static hone_status end_span(pipeline *self, double start, hone_status status, launch_span *took) {
    TRY(queue_stop_timer(self->queue, &took->device_ms));
    took->host_ms = (clock_seconds() - start) * 1e3;
    return status;
}

hone_status pipeline_launch(pipeline *self, const hone_stage_call *call, double *milliseconds) {
    const bool transfers = self->job.stages[call->stage].kind == HONE_STAGE_TRANSFER;
    pipeline_announce(self, transfers                     ? ACTIVITY_HOUSEKEEPING
                            : self->launched[call->stage] ? ACTIVITY_LAUNCH
                                                          : ACTIVITY_FIRST_LAUNCH);
    self->launched[call->stage] = true;
    launch_span took;
    const double start = clock_seconds();
    TRY(queue_start_timer(self->queue));
    TRY(end_span(self, start,
                 transfers ? transfer(self, call->stage < self->first_kernel) : enqueue(self, call),
                 &took));
    const bool by_device =
        self->timer == TIMER_DEVICE && timing_is_possible(took.device_ms, took.host_ms);
    *milliseconds =
        by_device ? fmin(took.host_ms, took.device_ms + LAUNCH_LATENCY_MS) : took.host_ms;
    return HONE_OK;
}

/* Each kernel once, and one iteration of the loop. */
static hone_status enqueue_kernels(pipeline *self) {
    for (size_t i = 0; i < self->job.stage_count; i++) {
        const sweep_stage *stage = &self->job.stages[i];
        if (stage->kind == HONE_STAGE_KERNEL || stage->iterations > 0) {
            TRY(enqueue(self, &(hone_stage_call){.stage = i, .count = 1}));
        }
    }
    return HONE_OK;
}

static hone_status time_rounds(pipeline *self, size_t rounds, launch_span *took) {
    const bool uploads = self->first_kernel > 0;
    TRY(transfer(self, true));
    pipeline_announce(self, ACTIVITY_FIRST_LAUNCH);
    const double start = clock_seconds();
    TRY(queue_start_timer(self->queue));
    hone_status status = HONE_OK;
    for (size_t i = 0; status == HONE_OK && i < rounds; i++) {
        status = i > 0 && uploads ? transfer(self, true) : HONE_OK;
        status = status == HONE_OK ? enqueue_kernels(self) : status;
    }
    status = end_span(self, start, status, took);
    pipeline_announce(self, ACTIVITY_HOUSEKEEPING);
    return status;
}

hone_status pipeline_warm(pipeline *self) {
    /* The host's clock would count the compiling that a driver leaves to the first launch. */
    if (self->warmed || self->timer == TIMER_DEVICE) {
        return HONE_OK;
    }
    launch_span took;
    timer_test test = {.launches = 1};
    TRY(time_rounds(self, 1, &took));
    self->warmed = true;
    if (self->timer == TIMER_UNTESTED) {
        while (!timer_test_is_over(&test, took.device_ms, took.host_ms)) {
            TRY(time_rounds(self, test.launches, &took));
        }
        self->timer = test.passed ? TIMER_DEVICE : TIMER_HOST;
    }
    return HONE_OK;
}
