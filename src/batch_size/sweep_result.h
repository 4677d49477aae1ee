/* What a sweep has found, and its JSON, which is also its stored form. */
#ifndef BATCH_SIZE_SWEEP_RESULT_H
#define BATCH_SIZE_SWEEP_RESULT_H

#include "base/arena.h"
#include "batch_size/sweep.h"

struct hone_batch {
    sweep_outcome outcome;
    sweep_stage stages[SWEEP_MAX_STAGES];
    size_t stage_count;
    uint64_t knee, peak;
    bool saturated, stale;
    double tolerance;

    /* Each is 0 where it is unknown, as in a replay, or was not asked for. */
    double max_launch_ms, sweep_seconds;
    double whole_run_ms; /* at the peak */
    uint64_t step;
    uint64_t full_load; /* the size at which the parameters were tuned */

    const char *timer; /* "device" or "host", for a problem's job that has just been swept */

    hone_config *config;
    hone_result *tuning; /* of the problem's parameters, in this run; may be NULL */
    char *json;
    arena pool;
};

hone_status batch_create(hone_batch **batch);

/* Copies the name. */
hone_status batch_add_stage(hone_batch *batch, const sweep_stage *stage);

/* Sweeps the job, and fills in the curve, its marks and the stages. */
hone_status batch_sweep(const sweep_job *job, const sweep_limits *limits, hone_batch *batch);

/* The loop, or NULL. */
const sweep_stage *batch_loop(const hone_batch *batch);

/* The iterations of one launch at the peak; 0 without a loop or a cap. */
uint64_t batch_peak_iterations(const hone_batch *batch);

/* Finds knee and peak on the curve. */
void batch_mark(hone_batch *batch, double tolerance);

/* Sets `json`, once all else is filled in. */
hone_status batch_write_json(hone_batch *batch);

/* Fills in a new batch. HONE_ERROR_INPUT if the text is not what batch_write_json gives. */
hone_status batch_read_json(hone_batch *batch, const char *json);

#endif
