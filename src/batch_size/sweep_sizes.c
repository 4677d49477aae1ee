/* Which sizes a sweep tries, and why it goes no further. */
#include "batch_size/sweep_state.h"

#include "base/error.h"

#include <inttypes.h>
#include <stdio.h>

/* A single look at each size cannot tell smaller gains from noise. */
static const double FIRST_CLIMB_TOLERANCE = 0.15;

/* Whether a failure only means that the batch was too large. */
static bool is_exhaustion(hone_status status) {
    return status == HONE_ERROR_MEMORY || status == HONE_ERROR_LAUNCH ||
           status == HONE_ERROR_DEVICE;
}

/* Does not overwrite the reason that a failure gave. */
static void stop(sweeper *run, sweep_stop why, const char *words) {
    if (run->ceiling == UINT64_MAX) {
        run->samples.outcome->stopped = why;
        snprintf(run->samples.outcome->reason, SWEEP_REASON_BYTES, "%s", words);
    }
}

static sweep_stop stop_for(const sweep_job *job, hone_status status) {
    if (status == HONE_ERROR_DEVICE && job->fault != SWEEP_FAULT_NONE) {
        return job->fault == SWEEP_FAULT_CRASH ? SWEEP_STOP_CRASH : SWEEP_STOP_TIMEOUT;
    }
    return status == HONE_ERROR_MEMORY      ? SWEEP_STOP_MEMORY
           : status == HONE_ERROR_NO_RESULT ? SWEEP_STOP_MAX_LAUNCH
                                            : SWEEP_STOP_RESOURCES;
}

hone_status sweeper_visit(sweeper *run, uint64_t items, size_t passes) {
    const hone_status status = sampler_visit(&run->samples, items, passes);
    if (status != HONE_ERROR_NO_RESULT && !is_exhaustion(status)) {
        return status;
    }
    const size_t index = sweep_find(run->curve, items);
    const sweep_stop why = stop_for(run->samples.job, status);
    error_prefix("%s %" PRIu64 " items",
                 why == SWEEP_STOP_MEMORY      ? "out of memory at"
                 : why == SWEEP_STOP_RESOURCES ? "out of resources at"
                                               : "at",
                 items);

    /* A later failure may be the first one's doing, as with a context that it has spoiled. But a
     * job that reports faults has started afresh. */
    const bool counts = run->ceiling == UINT64_MAX || sweep_is_fault(why);
    if (index == 0 && counts) {
        return status;
    }
    run->broken = index < run->curve->count;
    if (counts) {
        run->samples.outcome->stopped = why;
        snprintf(run->samples.outcome->reason, SWEEP_REASON_BYTES, "%s", hone_error_message());
        sampler_truncate(&run->samples, index);
        run->ceiling = items;
    }
    return HONE_OK;
}

/* A slow rise goes on for long, so the sweep looks further unless the curve is truly level. */
static bool is_on_plateau(const sweeper *run, double tolerance) {
    const sweep_reading *reading = &run->reading;
    const size_t last = run->curve->count - 1;
    const uint64_t past_peak = items_at(run, last) / items_at(run, reading->peak);
    if (past_peak < 4 || past_peak >= 8) {
        return past_peak >= 8;
    }
    const size_t quarter = sweep_find(run->curve, items_at(run, last) / 4 + 1) - 1;
    const sweep_point *low = &run->curve->points[quarter];
    const sweep_point *high = &run->curve->points[last];
    const double gain = (double)high->items / (double)low->items * low->ms / high->ms - 1;
    return gain + hypot(low->error, high->error) <= 0.75 * tolerance;
}

/* Twice the largest size, or what the limits leave of that; 0 to stop. */
static uint64_t next_size(sweeper *run, double tolerance) {
    const sweep_limits *limits = run->samples.limits;
    const size_t last = run->curve->count - 1;
    const uint64_t largest = items_at(run, last);
    sweep_read(run->curve, tolerance, &run->reading);
    if (is_on_plateau(run, tolerance)) {
        stop(run, SWEEP_STOP_PLATEAU, "the throughput has stopped rising");
        return 0;
    }
    const double reach = sampler_reach(&run->samples, last);
    const double allowed = fmin(fmin(2 * (double)largest, reach), (double)limits->max_items);
    const uint64_t unit = run->reading.wave > 1 ? run->reading.wave : run->samples.job->step;
    const uint64_t next = round_down(allowed, unit);
    if ((double)next < 1.25 * (double)largest) {
        const bool by_cap = reach < (double)limits->max_items;
        stop(run, by_cap ? SWEEP_STOP_MAX_LAUNCH : SWEEP_STOP_MAX_ITEMS,
             by_cap ? "a launch of the next size might take longer than the cap"
                    : "the next size is past the limit on items");
        return 0;
    }
    const double cost_ms = 2 * LEAST_PASSES * run->samples.sizes[last].cost_ms;
    if (!has_time(run, 1 - 2 * cost_ms / run->budget_ms) || run->curve->count == SWEEP_MAX_POINTS) {
        stop(run, SWEEP_STOP_TIME, "the next size would not fit in the time limit");
        return 0;
    }
    return run->ceiling == UINT64_MAX ? next : 0;
}

hone_status sweeper_climb(sweeper *run) {
    const double tolerance = fmax(FIRST_CLIMB_TOLERANCE, run->samples.limits->tolerance);
    for (uint64_t items = 0; (items = next_size(run, tolerance)) > 0;) {
        TRY(sweeper_visit(run, items, is_noisy(run) ? LEAST_PASSES : 1));
    }
    return HONE_OK;
}

/* Adds a size between two that have run, with as many passes as the noise calls for. */
static hone_status insert(sweeper *run, uint64_t items, bool *added) {
    const size_t index = sweep_find(run->curve, items);
    *added = index > 0 && index < run->curve->count && items_at(run, index) != items &&
             run->curve->count < SWEEP_MAX_POINTS && has_time(run, 0.75);
    const double passes = fmin(1 + pow(run->samples.noise / 0.04, 2), 12);
    return *added ? sweeper_visit(run, items, (size_t)passes) : HONE_OK;
}

static hone_status refine_knee(sweeper *run) {
    for (bool added = true; added;) {
        const size_t index = reread(run)->knee;
        const sweep_point *knee = &run->curve->points[index];
        added = index + 1 < run->curve->count && knee[1].ms > SWEEP_KNEE_SLACK * knee->ms &&
                knee[1].items - knee->items > knee->items / 32;
        if (added) {
            const double middle = ((double)knee->items + (double)knee[1].items) / 2;
            TRY(insert(run, round_down(middle, run->samples.job->step), &added));
        }
    }
    /* On stairs only whole waves are fast, and doubling may have missed them all. */
    const uint64_t wave = run->reading.wave;
    for (uint64_t items = 2 * wave; wave > 1 && items < items_at(run, run->curve->count - 1);
         items *= 2) {
        bool added = false;
        TRY(insert(run, items, &added));
    }
    return HONE_OK;
}

/* Adds the size halfway from a point down to its neighbour, unless they are close. */
static hone_status halve_gap_below(sweeper *run, size_t index) {
    const uint64_t unit = run->reading.wave > 1 ? run->reading.wave : run->samples.job->step;
    size_t lower = index;
    while (lower > 0 && (lower == index || items_at(run, lower) % unit != 0)) {
        lower--;
    }
    const double above = (double)items_at(run, index);
    const double below = (double)items_at(run, lower);
    bool added = false;
    return above > 1.3 * below ? insert(run, round_down((below + above) / 2, unit), &added)
                               : HONE_OK;
}

/* Where the rate falls again, its maximum may lie on either side of the best size so far. */
static hone_status refine_maximum(sweeper *run) {
    const sweep_reading *reading = reread(run);
    const size_t last = run->curve->count - 1;
    const size_t best = reading->best;
    const double fall = 1 - reading->rate[last] / reading->best_rate;
    if (best == last || fall < run->samples.limits->tolerance + 2 * reading->error[last]) {
        return HONE_OK;
    }
    TRY(halve_gap_below(run, best + 1));
    return best < run->curve->count ? halve_gap_below(run, best) : HONE_OK;
}

hone_status sweeper_add_sizes(sweeper *run) {
    TRY(refine_knee(run));
    const uint64_t larger = next_size(run, run->samples.limits->tolerance);
    if (larger > 0) {
        return sweeper_visit(run, larger, 1);
    }
    TRY(halve_gap_below(run, run->reading.peak));
    return refine_maximum(run);
}

void sweeper_note_end(sweeper *run) {
    if (next_size(run, run->samples.limits->tolerance) > 0) {
        stop(run, SWEEP_STOP_TIME, "the time limit was reached");
    }
}
