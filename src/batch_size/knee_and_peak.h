/* A job's time against its batch size, and the one rule that finds knee and peak on it. */
#ifndef BATCH_SIZE_KNEE_AND_PEAK_H
#define BATCH_SIZE_KNEE_AND_PEAK_H

#include <hone/batch.h>

enum {
    SWEEP_MAX_STAGES = 24,
    SWEEP_MAX_POINTS = 128
};

/* How much longer than the quickest batch the knee may take. */
#define SWEEP_KNEE_SLACK 1.2

typedef struct sweep_point {
    uint64_t items;
    double ms;    /* of the whole job */
    double error; /* the standard error, as a share of `ms`; 0 if unknown */
    uint64_t samples;
    double stage_ms[SWEEP_MAX_STAGES]; /* for the loop, of all its launches */
    double iteration_ms;
    double single_ms;  /* a launch of one iteration */
    uint64_t launches; /* of the loop */
} sweep_point;

/* By size, each size once. */
typedef struct sweep_curve {
    sweep_point points[SWEEP_MAX_POINTS];
    size_t count;
} sweep_curve;

typedef struct sweep_reading {
    size_t knee, peak, best; /* indices */
    bool saturated;
    uint64_t wave;  /* the knee's size if the time rises in stairs of that width, else 1 */
    double base_ms; /* of a small batch */
    double best_rate;

    /* Items a millisecond and their relative errors, with noise smoothed away. */
    double rate[SWEEP_MAX_POINTS], error[SWEEP_MAX_POINTS];
} sweep_reading;

/* The curve has at least one point. */
void sweep_read(const sweep_curve *curve, double tolerance, sweep_reading *reading);

/* The index of the first point of at least this size, or the count. */
size_t sweep_find(const sweep_curve *curve, uint64_t items);

/* For any size: between points on a line, and past the last at its rate. */
double sweep_time_ms(const sweep_curve *curve, uint64_t items);

/* One iteration's time at any size, erring on the long side. */
double sweep_iteration_ms(const sweep_curve *curve, uint64_t items);

/* How many iterations fit in one launch, with room for noise and colder clocks. At least 1. */
uint64_t sweep_iterations_within(double cap_ms, double iteration_ms);

#endif
