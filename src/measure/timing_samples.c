#include "measure/timing_samples.h"

#include <math.h>

void timing_add(timing *samples, double milliseconds) {
    if (samples->count == MAX_SAMPLES) {
        return;
    }
    size_t at = samples->count++;
    for (; at > 0 && samples->sorted[at - 1] > milliseconds; at--) {
        samples->sorted[at] = samples->sorted[at - 1];
    }
    samples->sorted[at] = milliseconds;
}

double sorted_quantile(const double *sorted, size_t count, double share) {
    if (count == 0) {
        return 0;
    }
    const double position = share * (double)(count - 1);
    const double below = sorted[(size_t)floor(position)];
    return below + (sorted[(size_t)ceil(position)] - below) * (position - floor(position));
}

static double quantile(const timing *samples, double share) {
    return sorted_quantile(samples->sorted, samples->count, share);
}

double timing_median(const timing *samples) {
    return quantile(samples, 0.5);
}

double timing_spread(const timing *samples) {
    return (quantile(samples, 0.75) - quantile(samples, 0.25)) / 2;
}

bool timing_is_enough(const timing *samples, double best_ms, double spent_seconds) {
    const size_t count = samples->count;
    if (count == 0) {
        return false;
    }
    /* Noise only adds time, so a candidate is judged a loser by its fastest sample. */
    const double slowdown = best_ms > 0 ? samples->sorted[0] / best_ms : 0;
    const bool long_launch = samples->sorted[0] > 250;
    if ((slowdown > 2 && (count >= 2 || long_launch)) || (slowdown > 1.2 && count >= 3)) {
        return true;
    }
    const bool steady = timing_spread(samples) < 0.005 * timing_median(samples);
    return (count >= 2 && spent_seconds > 1) || (count >= 3 && spent_seconds > 0.3) ||
           (count >= 7 && (steady || spent_seconds > 0.05)) || count >= 25;
}

bool timing_has_leader(const timing *finalists, size_t count) {
    const timing *leader = NULL;
    for (size_t i = 0; i < count; i++) {
        if (finalists[i].count > 0 &&
            (!leader || timing_median(&finalists[i]) < timing_median(leader))) {
            leader = &finalists[i];
        }
    }
    for (size_t i = 0; leader && i < count; i++) {
        const timing *other = &finalists[i];
        if (other != leader && other->count > 0 &&
            quantile(other, 0.25) <= quantile(leader, 0.75)) {
            return false;
        }
    }
    return !leader || leader->count >= 15;
}

size_t timing_repeats(double launch_ms) {
    const double sample_ms = 0.25;
    return (size_t)fmin(ceil(sample_ms / fmax(launch_ms, 1e-4)), 64);
}

bool timing_is_possible(double device_ms, double host_ms) {
    return device_ms > 0 && device_ms <= host_ms * 1.1 + 0.01;
}

bool timing_matches_host(double device_ms, double host_ms) {
    return timing_is_possible(device_ms, host_ms) && device_ms >= host_ms / 2;
}

bool timer_test_is_over(timer_test *test, double device_ms, double host_ms) {
    const double long_span_ms = 50;
    if (host_ms < long_span_ms && test->launches < 2048) {
        test->launches *= 2;
        return false;
    }
    test->passed = timing_matches_host(device_ms, host_ms);
    return test->passed || ++test->doubts == 3;
}
