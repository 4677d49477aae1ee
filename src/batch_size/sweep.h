/* The sweep over batch sizes. It reads no clock, and uses only the times that the job reports.
 *
 * It warms up at the smallest size, doubles the size until the throughput levels off, measures each
 * size again on the way down, and then adds samples and sizes where knee or peak are in doubt. */
#ifndef BATCH_SIZE_SWEEP_H
#define BATCH_SIZE_SWEEP_H

#include "batch_size/knee_and_peak.h"

typedef struct sweep_stage {
    const char *name;
    hone_stage_kind kind;
    uint64_t iterations; /* a loop with none is never run */
} sweep_stage;

typedef enum sweep_fault {
    SWEEP_FAULT_NONE,
    SWEEP_FAULT_CRASH,
    SWEEP_FAULT_TIMEOUT
} sweep_fault;

typedef struct sweep_job {
    sweep_stage stages[SWEEP_MAX_STAGES];
    size_t stage_count;
    uint64_t step;

    /* As the public callbacks, but a failure has its message, and `milliseconds` is always set. */
    hone_status (*prepare)(uint64_t items, double *milliseconds, void *context);
    hone_run_stage run;
    void *context;

    /* What was behind the latest HONE_ERROR_DEVICE, for a job that outlives its kernels' faults.
     * Its next `prepare` starts afresh. */
    sweep_fault fault;

    /* What the latest `run` took beyond the time that it gave. It counts towards the time limit. */
    double overhead_ms;
} sweep_job;

typedef struct sweep_limits {
    double max_launch_ms, tolerance, seconds;
    uint64_t max_items;
    double sample_ms; /* how long a launch must be to show the loop's speed */
} sweep_limits;

#define SWEEP_DEFAULT_LIMITS                                                                       \
    {                                                                                              \
        .max_launch_ms = 200, .tolerance = 0.02, .seconds = 10, .max_items = (uint64_t)1 << 30U,   \
        .sample_ms = 1                                                                             \
    }

typedef enum sweep_stop {
    SWEEP_STOP_PLATEAU,
    SWEEP_STOP_MAX_LAUNCH,
    SWEEP_STOP_MEMORY,
    SWEEP_STOP_RESOURCES,
    SWEEP_STOP_MAX_ITEMS,
    SWEEP_STOP_TIME,
    SWEEP_STOP_RECORDING, /* a replayed sweep that does not say why it ended */
    SWEEP_STOP_CRASH,
    SWEEP_STOP_TIMEOUT
} sweep_stop;

static inline bool sweep_is_fault(sweep_stop why) {
    return why == SWEEP_STOP_CRASH || why == SWEEP_STOP_TIMEOUT;
}

enum {
    SWEEP_REASON_BYTES = 512
};

typedef struct sweep_outcome {
    sweep_curve curve;
    sweep_stop stopped;
    char reason[SWEEP_REASON_BYTES];
    double longest_launch_ms;
} sweep_outcome;

/* Succeeds only with at least one point. */
hone_status sweep_run(const sweep_job *job, const sweep_limits *limits, sweep_outcome *outcome);

/* Times the job at one size, a multiple of its step, reached through smaller ones where the cap
 * asks for that. HONE_ERROR_NO_RESULT if the cap forbids it. */
hone_status sweep_time_one(const sweep_job *job, const sweep_limits *limits, uint64_t items,
                           double *milliseconds);

/* Runs every iteration of the job, with fewer in a launch where they prove too slow for the cap,
 * and raises `longest_launch_ms` to what it sees. */
hone_status sweep_run_whole(const sweep_job *job, uint64_t items, uint64_t iterations_per_launch,
                            double cap_ms, double *milliseconds, double *longest_launch_ms);

#endif
