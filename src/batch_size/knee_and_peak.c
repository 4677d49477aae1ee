#include "batch_size/knee_and_peak.h"

#include <math.h>

static const double SHARE_OF_CAP = 0.7;

/* The curve is flat if halving the largest size costs less than this. */
static const double FLATNESS = 0.05;

static const double WORTH_OF_A_POINT = 3;

enum {
    MAX_POWER = 3
};

static double rate_of(const sweep_point *point) {
    return (double)point->items / point->ms;
}

static void find_knee(const sweep_curve *curve, sweep_reading *reading) {
    const sweep_point *points = curve->points;
    reading->base_ms = INFINITY;
    for (size_t i = 0; i < curve->count; i++) {
        reading->base_ms = fmin(reading->base_ms, points[i].ms * (1 + points[i].error));
    }
    for (size_t i = 0; i < curve->count; i++) {
        reading->knee = points[i].ms <= SWEEP_KNEE_SLACK * reading->base_ms ? i : reading->knee;
    }
    const sweep_point *knee = &points[reading->knee];
    const bool stairs =
        reading->knee + 1 < curve->count && knee[1].items < 2 * knee->items &&
        rate_of(knee + 1) < rate_of(knee) * (0.9 - 2 * hypot(knee->error, knee[1].error));
    reading->wave = stairs ? knee->items : 1;
}

/* Weighted least squares for the time per item, y = level + slope * x, where x = items^-power. */
typedef struct line_fit {
    int power;
    size_t first, last;
    double count, weight, mean_x, mean_y, xx, xy, yy;
} line_fit;

static double line_x(const line_fit *fit, const sweep_point *point) {
    double x = 1;
    for (int i = 0; i < fit->power; i++) {
        x /= (double)point->items;
    }
    return x;
}

static void line_add(line_fit *fit, const sweep_point *point) {
    const double x = line_x(fit, point);
    const double y = 1 / rate_of(point);
    const double weight = 1 / pow(y * point->error, 2);
    const double dx = x - fit->mean_x;
    const double dy = y - fit->mean_y;
    fit->count++;
    fit->weight += weight;
    fit->mean_x += dx * weight / fit->weight;
    fit->mean_y += dy * weight / fit->weight;
    fit->xx += weight * dx * (x - fit->mean_x);
    fit->xy += weight * dx * (y - fit->mean_y);
    fit->yy += weight * dy * (y - fit->mean_y);
}

/* Positive if the line is a better model than the separate points, as by Akaike's criterion. */
static double line_merit(const line_fit *fit) {
    return fit->count < 3
               ? 0
               : WORTH_OF_A_POINT * (fit->count - 2) - (fit->yy - fit->xy * fit->xy / fit->xx);
}

static bool can_be_fitted(const sweep_point *point, uint64_t wave) {
    return point->error > 0 && point->items % wave == 0;
}

static double cautious_rate(const sweep_reading *reading, size_t index) {
    return reading->rate[index] / (1 + 1.5 * reading->error[index]);
}

static line_fit best_line(const sweep_curve *curve, const sweep_reading *reading, size_t through) {
    line_fit chosen = {.first = 1};
    for (int power = 1; power <= MAX_POWER; power++) {
        for (size_t first = through + 1; first-- > reading->knee;) {
            for (line_fit fit = {power, first, .last = first}; fit.last < curve->count;
                 fit.last++) {
                if (can_be_fitted(&curve->points[fit.last], reading->wave)) {
                    line_add(&fit, &curve->points[fit.last]);
                }
                chosen =
                    fit.last >= through && line_merit(&fit) > line_merit(&chosen) ? fit : chosen;
            }
        }
    }
    return chosen;
}

/* Telling 2% from 3% takes too many samples at any one size. But the time per item levels off
 * smoothly, like 1 / items where each batch has a fixed cost, or faster; so around the best point a
 * fitted line stands in for as many points as it explains. */
static void smooth(const sweep_curve *curve, sweep_reading *reading, bool *fitted) {
    size_t best = 0;
    for (size_t i = 0; i < curve->count; i++) {
        best = cautious_rate(reading, i) > cautious_rate(reading, best) ? i : best;
    }
    const line_fit chosen = best_line(curve, reading, best);
    for (size_t i = chosen.first; i <= chosen.last; i++) {
        const double dx = line_x(&chosen, &curve->points[i]) - chosen.mean_x;
        const double y = chosen.mean_y + chosen.xy / chosen.xx * dx;
        if (can_be_fitted(&curve->points[i], reading->wave) && y > 0) {
            reading->rate[i] = 1 / y;
            reading->error[i] = sqrt(1 / chosen.weight + dx * dx / chosen.xx) / y;
            fitted[i] = true;
        }
    }
}

void sweep_read(const sweep_curve *curve, double tolerance, sweep_reading *reading) {
    *reading = (sweep_reading){0};
    find_knee(curve, reading);
    for (size_t i = 0; i < curve->count; i++) {
        reading->rate[i] = rate_of(&curve->points[i]);
        reading->error[i] = curve->points[i].error;
    }
    bool fitted[SWEEP_MAX_POINTS] = {0};
    smooth(curve, reading, fitted);

    /* Of many noisy points, one is always lucky. */
    double credited[SWEEP_MAX_POINTS] = {0};
    for (size_t i = 0; i < curve->count; i++) {
        credited[i] = fitted[i] ? reading->rate[i] : cautious_rate(reading, i);
        reading->best = credited[i] > credited[reading->best] ? i : reading->best;
    }
    reading->best_rate = credited[reading->best];
    const uint64_t largest = curve->points[curve->count - 1].items;
    for (size_t i = curve->count; i-- > 0;) {
        const double share = credited[i] / reading->best_rate;
        reading->peak = share >= 1 - tolerance ? i : reading->peak;
        reading->saturated |=
            curve->points[i].items <= largest / 2 && share >= 1 - fmax(tolerance, FLATNESS);
    }
    reading->knee = reading->knee < reading->peak ? reading->knee : reading->peak;
}

size_t sweep_find(const sweep_curve *curve, uint64_t items) {
    size_t index = 0;
    while (index < curve->count && curve->points[index].items < items) {
        index++;
    }
    return index;
}

double sweep_time_ms(const sweep_curve *curve, uint64_t items) {
    const size_t index = sweep_find(curve, items);
    if (index == 0) {
        return curve->points[0].ms;
    }
    const sweep_point *below = &curve->points[index - 1];
    if (index == curve->count) {
        return (double)items / rate_of(below);
    }
    return below->ms + (below[1].ms - below->ms) * (double)(items - below->items) /
                           (double)(below[1].items - below->items);
}

double sweep_iteration_ms(const sweep_curve *curve, uint64_t items) {
    const size_t index = sweep_find(curve, items);
    if (index < curve->count) {
        return curve->points[index].iteration_ms;
    }
    const sweep_point *last = &curve->points[index - 1];
    return last->iteration_ms * (double)items / (double)last->items;
}

uint64_t sweep_iterations_within(double cap_ms, double iteration_ms) {
    return (uint64_t)fmax(1, fmin(SHARE_OF_CAP * cap_ms / iteration_ms, 0x1p53));
}
