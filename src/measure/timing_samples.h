/* Timing samples, and when there are enough. Pure. */
#ifndef MEASURE_TIMING_SAMPLES_H
#define MEASURE_TIMING_SAMPLES_H

#include <stdbool.h>
#include <stddef.h>

enum {
    MAX_SAMPLES = 200
};

/* How long some launches took, by each clock. */
typedef struct launch_span {
    double device_ms, host_ms;
} launch_span;

/* Milliseconds, kept sorted. Starts as {0}. */
typedef struct timing {
    double sorted[MAX_SAMPLES];
    size_t count;
} timing;

/* Interpolates between neighbours. 0 if there are no values. */
double sorted_quantile(const double *sorted, size_t count, double share);

/* Ignored when full. */
void timing_add(timing *samples, double milliseconds);
double timing_median(const timing *samples);

/* Half the interquartile range. */
double timing_spread(const timing *samples);

/* Clear losers get few samples and contenders many. `best_ms` is 0 if there is none yet. */
bool timing_is_enough(const timing *samples, double best_ms, double spent_seconds);

/* Whether more rounds are unlikely to change which finalist leads. Empty timings are skipped. */
bool timing_has_leader(const timing *finalists, size_t count);

/* Launches to put in one sample, so that it is long enough to measure. */
size_t timing_repeats(double launch_ms);

/* A device cannot take longer than the host saw, nor, over a long span, far less. */
bool timing_is_possible(double device_ms, double host_ms);
bool timing_matches_host(double device_ms, double host_ms);

/* Holds a device's timer against the host's over a long span. Starts as {.launches = 1}. */
typedef struct timer_test {
    size_t launches; /* in the span to time next */
    int doubts;
    bool passed;
} timer_test;

/* Takes the times of a span of that many launches. */
bool timer_test_is_over(timer_test *test, double device_ms, double host_ms);

#endif
