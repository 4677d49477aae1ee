/* A sweep under way. */
#ifndef BATCH_SIZE_SWEEP_STATE_H
#define BATCH_SIZE_SWEEP_STATE_H

#include "batch_size/sweep_timing.h"

#include <math.h>

enum {
    LEAST_PASSES = 3
};

typedef struct sweeper {
    sampler samples;
    const sweep_curve *curve;
    sweep_reading reading;
    double budget_ms;
    double drifted_ms; /* when the clocks were last seen to move */
    uint64_t ceiling;  /* the smallest size that has failed */
    bool broken;       /* a size that had run has failed, so the device is not to be trusted */
} sweeper;

static inline const sweep_reading *reread(sweeper *run) {
    sweep_read(run->curve, run->samples.limits->tolerance, &run->reading);
    return &run->reading;
}

static inline uint64_t items_at(const sweeper *run, size_t index) {
    return run->curve->points[index].items;
}

static inline bool has_time(const sweeper *run, double share) {
    return !run->broken && run->samples.spent_ms < share * run->budget_ms;
}

static inline bool is_noisy(const sweeper *run) {
    return run->samples.noise > SAMPLER_NOISY;
}

static inline uint64_t round_down(double items, uint64_t unit) {
    return (uint64_t)fmin(items, 0x1p62) / unit * unit;
}

/* sampler_visit, but a size that proves too large ends the sweep with the sizes before it. */
hone_status sweeper_visit(sweeper *run, uint64_t items, size_t passes);

/* Doubles the size until the curve looks roughly flat, or a limit is reached. */
hone_status sweeper_climb(sweeper *run);

/* Refines the knee, and then either the peak, or goes on to one larger size: only one, so that a
 * lucky sample cannot lead the sweep far astray. */
hone_status sweeper_add_sizes(sweeper *run);

/* Settles the stop reason, as the last samples may have moved the peak. */
void sweeper_note_end(sweeper *run);

#endif
