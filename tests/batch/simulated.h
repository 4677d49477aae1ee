/* Simulated devices, which report times instead of taking them. Shared with the benchmark. */
#ifndef BATCH_SIMULATED_H
#define BATCH_SIMULATED_H

#include "base/error.h"
#include "base/random.h"
#include "batch_size/sweep.h"

#include <math.h>

/* How a launch's time grows with the load, which is 1 when the device is just full. */
typedef enum growth {
    GROWTH_SHARP,    /* level, then in proportion */
    GROWTH_ROUNDED,  /* the same with a soft bend */
    GROWTH_GRADUAL,  /* a fixed time plus a time for each item, which flattens very late */
    GROWTH_STAIRS,   /* in whole waves */
    GROWTH_DECLINING /* rounded, and slower again once a cache overflows */
} growth;

static const char *const growth_names[] = {"sharp", "rounded", "gradual", "stairs", "declining"};

enum {
    GROWTH_COUNT = GROWTH_DECLINING + 1
};

typedef struct simulated {
    growth kind;
    uint64_t step, capacity;
    uint64_t iterations;     /* 0 for a single kernel in place of init, loop and final */
    double latency_ms;       /* of one iteration, or of that kernel, at light load */
    double noise;            /* the standard deviation of each time, as a share of it */
    double cold, warming_ms; /* times start 1 + cold times as long, and that decays so */
    double stalls;           /* the share of calls that take five times as long */
    random_state random;

    double busy_ms, longest_launch_ms;
    uint64_t largest_items, calls;
} simulated;

static inline double simulated_between(random_state *random, double least, double most) {
    return least * pow(most / least, random_unit(random));
}

/* With 10% noise and cold clocks. */
static inline simulated simulated_draw(growth kind, bool loops, uint64_t seed) {
    simulated made = {.kind = kind, .noise = 0.1, .random = {random_mix(seed)}};
    random_state *random = &made.random;
    made.step = (8 + random_below(random, 125)) * (32U << random_below(random, 4));
    made.capacity = made.step * (uint64_t)simulated_between(random, 1, 33);
    made.iterations = loops ? (uint64_t)simulated_between(random, 1000, 20000) : 0;
    made.latency_ms =
        loops ? simulated_between(random, 0.001, 0.01) : simulated_between(random, 0.02, 0.2);
    made.cold = simulated_between(random, 0.5, 2);
    made.warming_ms = simulated_between(random, 30, 500);
    return made;
}

static inline double simulated_slowdown(const simulated *device, uint64_t items) {
    const double load = (double)items / (double)device->capacity;
    const double rounded = cbrt(1 + load * load * load);
    const double slowdowns[] = {fmax(1, load), rounded, 1 + load, ceil(load),
                                rounded * (1 + 0.05 * log2(fmax(1, load / 6)))};
    return slowdowns[device->kind];
}

static inline sweep_job simulated_stages(const simulated *device) {
    const sweep_job looped = {{{"upload", HONE_STAGE_TRANSFER, 0},
                               {"init", HONE_STAGE_KERNEL, 0},
                               {"loop", HONE_STAGE_LOOP, device->iterations},
                               {"final", HONE_STAGE_KERNEL, 0},
                               {"download", HONE_STAGE_TRANSFER, 0}},
                              .stage_count = 5};
    const sweep_job single = {{{"upload", HONE_STAGE_TRANSFER, 0},
                               {"kernel", HONE_STAGE_KERNEL, 0},
                               {"download", HONE_STAGE_TRANSFER, 0}},
                              .stage_count = 3};
    return device->iterations ? looped : single;
}

/* With warm clocks and no noise. */
static inline double simulated_true_ms(const simulated *device, const hone_stage_call *call) {
    const bool loops = device->iterations > 0;
    if (call->stage == 0 || call->stage == (loops ? 4 : 2)) {
        const double load = (double)call->items / (double)device->capacity;
        return 0.002 + load * device->latency_ms * (loops ? 4 : 0.05);
    }
    /* A loop's launch also loads and stores its state. */
    const double iterations = !loops ? 1 : call->stage == 2 ? (double)call->count + 0.5 : 3;
    return 0.002 + iterations * device->latency_ms * simulated_slowdown(device, call->items);
}

/* In items a millisecond, with the loop in one launch. */
static inline double simulated_true_rate(const simulated *device, uint64_t items) {
    double ms = 0;
    for (size_t stage = 0; stage < (device->iterations ? 5 : 3); stage++) {
        ms += simulated_true_ms(
            device,
            &(hone_stage_call){.items = items, .stage = stage, .count = device->iterations});
    }
    return (double)items / ms;
}

static inline hone_status simulated_run(const hone_stage_call *call, double *ms, void *context) {
    simulated *device = context;
    const double normal = sqrt(-2 * log(1 - random_unit(&device->random))) *
                          cos(2 * M_PI * random_unit(&device->random));
    *ms = simulated_true_ms(device, call) * (1 + device->noise * normal) *
          (1 + device->cold * exp(-device->busy_ms / device->warming_ms)) *
          (random_unit(&device->random) < device->stalls ? 5 : 1);
    device->busy_ms += *ms;
    device->calls++;
    if (call->stage > 0 && call->stage < (device->iterations ? 4 : 2)) {
        device->longest_launch_ms = fmax(device->longest_launch_ms, *ms);
    }
    device->largest_items =
        call->items > device->largest_items ? call->items : device->largest_items;
    return HONE_OK;
}

static inline hone_status simulated_prepare(uint64_t items, double *ms, void *context) {
    const simulated *device = context;
    *ms = 0;
    return items > 0 && items % device->step == 0
               ? HONE_OK
               : FAIL(HONE_ERROR_ARGUMENT, "the size is no multiple of the step");
}

static inline sweep_job simulated_job(simulated *device) {
    sweep_job job = simulated_stages(device);
    job.step = device->step;
    job.prepare = simulated_prepare;
    job.run = simulated_run;
    job.context = device;
    return job;
}

typedef struct simulated_truth {
    double best_rate;
    uint64_t peak;
} simulated_truth;

/* The best rate is sought far beyond any size that a sweep would try. */
static inline simulated_truth simulated_solve(const simulated *device) {
    simulated_truth truth = {simulated_true_rate(device, device->capacity << 16U), device->step};
    for (uint64_t items = device->step; items <= 16 * device->capacity; items += device->step) {
        truth.best_rate = fmax(truth.best_rate, simulated_true_rate(device, items));
    }
    while (simulated_true_rate(device, truth.peak) < 0.98 * truth.best_rate) {
        truth.peak += device->step;
    }
    return truth;
}

typedef struct simulated_score {
    size_t runs, good, slow, large, over_cap;
    double seconds; /* of the devices' time, in all */
} simulated_score;

/* A good peak is within 3% of the best rate, and at most twice the true peak. */
static inline hone_status simulated_judge(simulated *device, simulated_score *score) {
    static sweep_outcome outcome;
    const sweep_limits limits = SWEEP_DEFAULT_LIMITS;
    const sweep_job job = simulated_job(device);
    TRY(sweep_run(&job, &limits, &outcome));
    sweep_reading reading;
    sweep_read(&outcome.curve, limits.tolerance, &reading);
    const uint64_t peak = outcome.curve.points[reading.peak].items;
    const simulated_truth truth = simulated_solve(device);
    const bool slow = simulated_true_rate(device, peak) < 0.97 * truth.best_rate;
    const bool large = peak > 2 * truth.peak;
    score->runs++;
    score->good += !slow && !large;
    score->slow += slow;
    score->large += large;
    score->over_cap += device->longest_launch_ms > limits.max_launch_ms;
    score->seconds += device->busy_ms / 1e3;
    return HONE_OK;
}

#endif
