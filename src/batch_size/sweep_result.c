#include "batch_size/sweep_result.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/log.h"

#include <stdlib.h>

hone_status batch_create(hone_batch **batch) {
    *batch = calloc(1, sizeof **batch);
    return *batch ? HONE_OK : FAIL_MEMORY();
}

void hone_batch_release(hone_batch *batch) {
    if (batch) {
        hone_config_release(batch->config);
        hone_result_release(batch->tuning);
        arena_free(&batch->pool);
        free(batch);
    }
}

hone_status batch_add_stage(hone_batch *batch, const sweep_stage *stage) {
    if (batch->stage_count == SWEEP_MAX_STAGES) {
        return FAIL(HONE_ERROR_INPUT, "there are more than %d stages", SWEEP_MAX_STAGES);
    }
    const char *name = arena_string(&batch->pool, stage->name);
    REQUIRE_MEMORY(name);
    batch->stages[batch->stage_count++] = (sweep_stage){name, stage->kind, stage->iterations};
    return HONE_OK;
}

hone_status batch_sweep(const sweep_job *job, const sweep_limits *limits, hone_batch *batch) {
    const double start = clock_seconds();
    TRY(sweep_run(job, limits, &batch->outcome));
    batch->sweep_seconds = clock_seconds() - start;
    batch->max_launch_ms = limits->max_launch_ms;
    batch->step = job->step;
    batch_mark(batch, limits->tolerance);
    if (sweep_is_fault(batch->outcome.stopped)) {
        log_warning("with %s, %s; the sweep keeps the sizes before",
                    hone_config_text(batch->config), batch->outcome.reason);
    }
    for (size_t i = 0; i < job->stage_count; i++) {
        TRY(batch_add_stage(batch, &job->stages[i]));
    }
    return HONE_OK;
}

const sweep_stage *batch_loop(const hone_batch *batch) {
    for (size_t i = 0; i < batch->stage_count; i++) {
        if (batch->stages[i].kind == HONE_STAGE_LOOP) {
            return &batch->stages[i];
        }
    }
    return NULL;
}

uint64_t batch_peak_iterations(const hone_batch *batch) {
    const sweep_stage *loop = batch_loop(batch);
    if (!loop || batch->max_launch_ms == 0) {
        return 0;
    }
    const uint64_t most = hone_batch_iterations(batch, batch->peak);
    return most < loop->iterations ? most : loop->iterations;
}

void batch_mark(hone_batch *batch, double tolerance) {
    sweep_reading reading;
    sweep_read(&batch->outcome.curve, tolerance, &reading);
    batch->knee = batch->outcome.curve.points[reading.knee].items;
    batch->peak = batch->outcome.curve.points[reading.peak].items;
    batch->saturated = reading.saturated;
    batch->tolerance = tolerance;
}

uint64_t hone_batch_knee(const hone_batch *batch) {
    return batch ? batch->knee : 0;
}

uint64_t hone_batch_peak(const hone_batch *batch) {
    return batch ? batch->peak : 0;
}

bool hone_batch_saturated(const hone_batch *batch) {
    return batch && batch->saturated;
}

uint64_t hone_batch_iterations(const hone_batch *batch, uint64_t items) {
    if (!batch || !batch_loop(batch)) {
        return 0;
    }
    /* A loop that had no iterations was never timed. */
    const double iteration_ms = sweep_iteration_ms(&batch->outcome.curve, items);
    return iteration_ms > 0 ? sweep_iterations_within(batch->max_launch_ms, iteration_ms) : 1;
}

double hone_batch_time_ms(const hone_batch *batch, uint64_t items) {
    return batch && items > 0 ? sweep_time_ms(&batch->outcome.curve, items) : 0;
}

const hone_config *hone_batch_config(const hone_batch *batch) {
    return batch ? batch->config : NULL;
}

bool hone_batch_stale(const hone_batch *batch) {
    return batch && batch->stale;
}

const char *hone_batch_stop_reason(const hone_batch *batch) {
    return batch ? batch->outcome.reason : "";
}

const char *hone_batch_json(const hone_batch *batch) {
    return batch ? batch->json : "";
}
