/* Measuring a job at one size after another, and what the samples say of each. */
#ifndef BATCH_SIZE_SWEEP_TIMING_H
#define BATCH_SIZE_SWEEP_TIMING_H

#include "batch_size/sweep.h"

enum {
    SAMPLER_MAX_PASSES = 4096,
    SAMPLER_RECENT = 128
};

/* With more noise than this, one pass says little. */
#define SAMPLER_NOISY 0.02

/* One run through the stages, with the loop's time extrapolated. */
typedef struct sweep_pass {
    double ms, iteration_ms, single_ms;
    double started_ms; /* on the sweep's clock */
    float stage_ms[SWEEP_MAX_STAGES];
} sweep_pass;

typedef struct size_samples {
    sweep_pass *passes;
    size_t count, capacity;
    size_t visits;
    uint64_t iterations; /* in a sampled launch; 0 until one has been timed */
    double single_ms;    /* the latest launch of one iteration */
    double cost_ms;      /* of the latest pass */
} size_samples;

typedef struct recent_values {
    double values[SAMPLER_RECENT];
    size_t count; /* ever added */
} recent_values;

/* Starts as {0} with the first three fields. sizes[i] belongs to the curve's point i. */
typedef struct sampler {
    const sweep_job *job;
    const sweep_limits *limits;
    sweep_outcome *outcome;

    size_samples sizes[SWEEP_MAX_POINTS];
    double spent_ms;
    uint64_t prepared;
    uint64_t usual_iterations; /* of a sampled launch at the smallest size */

    /* The noise of one pass, as a share of its time, from the changes between one and the next. */
    recent_values changes;
    double noise;

    /* How many times more visits differ than that noise explains, as on a shared machine. */
    recent_values residuals;
    double overdispersion;
} sampler;

void sampler_free(sampler *state);

/* Adds passes at a size, which joins the curve if it is new. HONE_ERROR_NO_RESULT if a launch at a
 * new size passes the cap. A failure leaves a new size out. */
hone_status sampler_visit(sampler *state, uint64_t items, size_t passes);

/* Each is how far a visit was from its point's earlier time, in standard errors. */
void sampler_add_residuals(sampler *state, const double *residuals, size_t count);

/* Removes the points from this one on. */
void sampler_truncate(sampler *state, size_t index);

/* Drops a point's oldest passes. At least one stays, and what stays counts as one visit. */
void sampler_forget(sampler *state, size_t index, size_t passes);

/* Drops the passes that started before then. A point keeps its last until it has a newer one. */
void sampler_expire(sampler *state, double before_ms);

/* Scales a point's oldest passes, for clocks that have changed since. */
void sampler_rescale(sampler *state, size_t index, size_t passes, double factor);

/* The median time of a point's passes from `first` on. */
double sampler_median(const sampler *state, size_t index, size_t first);

/* The largest size at which no launch is expected to pass the cap, going by the points up to this
 * one. It may be less than that point's. */
double sampler_reach(const sampler *state, size_t index);

/* Sorts the values. */
double median_of(double *values, size_t count);

#endif
