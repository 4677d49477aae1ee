#include "search/sweep_samples.h"

#include "base/error.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    LEAST_PASSES = 3,
    LEAST_VISITS = 3,
    MOST_PASSES_AT_ONCE = 64,
    PERIODS = 16 /* new sizes are considered after each such share of the time */
};

static const double WARM_UP_WINDOW_MS = 20;
static const double LEAST_VISIT_MS = 2;
static const double MEDIAN_VARIANCE = 1.57; /* as a multiple of the mean's */

/* A single look at each size cannot tell smaller gains from noise. */
static const double FIRST_CLIMB_TOLERANCE = 0.15;

typedef struct sweeper {
    sampler samples;
    const sweep_curve *curve;
    sweep_reading reading;
    double budget_ms;
    double drifted_ms; /* when the clocks were last seen to move */
    uint64_t ceiling;  /* the smallest size that has failed */
    bool broken;       /* a size that had run has failed, so the device is not to be trusted */
} sweeper;

bool sweep_is_exhaustion(hone_status status) {
    return status == HONE_ERROR_MEMORY || status == HONE_ERROR_LAUNCH ||
           status == HONE_ERROR_DEVICE;
}

static const sweep_reading *reread(sweeper *run) {
    sweep_read(run->curve, run->samples.limits->tolerance, &run->reading);
    return &run->reading;
}

static uint64_t items_at(const sweeper *run, size_t index) {
    return run->curve->points[index].items;
}

static bool has_time(const sweeper *run, double share) {
    return !run->broken && run->samples.spent_ms < share * run->budget_ms;
}

static bool is_noisy(const sweeper *run) {
    return run->samples.noise > SAMPLER_NOISY;
}

/* A failure's reason stands. */
static void stop(sweeper *run, sweep_stop why, const char *words) {
    if (run->ceiling == UINT64_MAX) {
        run->samples.outcome->stopped = why;
        snprintf(run->samples.outcome->reason, SWEEP_REASON_BYTES, "%s", words);
    }
}

/* A size that proves too large ends the sweep with the sizes before it. */
static hone_status visit(sweeper *run, uint64_t items, size_t passes) {
    const hone_status status = sampler_visit(&run->samples, items, passes);
    if (status != HONE_ERROR_NO_RESULT && !sweep_is_exhaustion(status)) {
        return status;
    }
    const size_t index = sweep_find(run->curve, items);
    const bool first = run->ceiling == UINT64_MAX;
    error_prefix("%s %" PRIu64 " items",
                 status == HONE_ERROR_MEMORY      ? "out of memory at"
                 : status == HONE_ERROR_NO_RESULT ? "at"
                                                  : "out of resources at",
                 items);
    if (index == 0 && first) {
        return status;
    }
    stop(run,
         status == HONE_ERROR_MEMORY      ? SWEEP_STOP_MEMORY
         : status == HONE_ERROR_NO_RESULT ? SWEEP_STOP_MAX_LAUNCH
                                          : SWEEP_STOP_RESOURCES,
         hone_error_message());
    run->broken = index < run->curve->count;
    /* A later failure is the first one's doing, as with a context that it has spoiled. */
    if (first) {
        sampler_truncate(&run->samples, index);
        run->ceiling = items;
    }
    return HONE_OK;
}

/* A driver may finish compiling in a kernel's first launch, so that one gets another chance. */
static hone_status start(sweeper *run) {
    const sweep_job *job = run->samples.job;
    hone_status status = visit(run, job->step, 1);
    if (status == HONE_ERROR_NO_RESULT) {
        status = visit(run, job->step, 1);
    }
    return status == HONE_ERROR_NO_RESULT
               ? FAIL_WITHIN(status, "even the smallest batch is too slow")
               : status;
}

/* Goes on until the job has twice in a row become no quicker. Windows grow, so that a slow ramp
 * shows too, and are long enough to see through the noise. */
static hone_status warm_up(sweeper *run) {
    const sweep_point *point = &run->curve->points[0];
    const size_samples *size = &run->samples.sizes[0];

    for (int steady = 0; steady < 2 && has_time(run, 0.2);) {
        const size_t before = size->count;
        const double earlier_ms = point->ms;
        const double window_ms = fmin(fmax(fmax(WARM_UP_WINDOW_MS, run->samples.spent_ms / 3),
                                           size->cost_ms * pow(run->samples.noise / 0.01, 2)),
                                      run->budget_ms / 20);
        const double passes = fmin(ceil(window_ms / size->cost_ms), SAMPLER_MAX_PASSES / 2.0);
        TRY(visit(run, point->items, (size_t)passes));
        sampler_forget(&run->samples, 0, before);
        steady = point->ms < earlier_ms * (1 - fmax(0.005, point->error)) ? 0 : steady + 1;
        run->drifted_ms = steady == 0 ? run->samples.spent_ms : run->drifted_ms;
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
    return gain + hypot(low->error, high->error) <= tolerance / 2;
}

static uint64_t round_down(double items, uint64_t unit) {
    return (uint64_t)fmin(items, 0x1p62) / unit * unit;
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

static hone_status climb(sweeper *run) {
    const double tolerance = fmax(FIRST_CLIMB_TOLERANCE, run->samples.limits->tolerance);
    for (uint64_t items = 0; (items = next_size(run, tolerance)) > 0;) {
        TRY(visit(run, items, is_noisy(run) ? LEAST_PASSES : 1));
    }
    return HONE_OK;
}

/* The first times may come from cold clocks and untouched memory, so these replace them. */
static hone_status descend(sweeper *run) {
    for (size_t i = run->curve->count; i-- > 0 && has_time(run, 1);) {
        const size_t before = run->samples.sizes[i].count;

        TRY(visit(run, items_at(run, i), is_noisy(run) ? LEAST_PASSES : 1));
        if (!run->broken) {
            sampler_forget(&run->samples, i, before);
        }
    }
    return HONE_OK;
}

/* Whether more samples of a point could still move knee or peak. */
static bool is_in_doubt(const sweeper *run, size_t index) {
    const sweep_reading *reading = &run->reading;
    const sweep_point *point = &run->curve->points[index];
    const size_samples *size = &run->samples.sizes[index];
    if (size->visits < LEAST_VISITS || size->count == SAMPLER_MAX_PASSES) {
        return size->count < SAMPLER_MAX_PASSES;
    }
    const double tolerance = run->samples.limits->tolerance;
    const double over_knee = point->ms / (SWEEP_KNEE_SLACK * reading->base_ms) - 1;
    const double shortfall = 1 - reading->rate[index] / reading->best_rate;

    return (point->error > 0.02 && over_knee < 4 * point->error) ||
           (point->error > tolerance / (is_noisy(run) ? 8 : 4) &&
            shortfall < 2 * tolerance + 3 * point->error &&
            point->items / 12 <= items_at(run, reading->peak));
}

typedef struct revisit {
    size_t before[SWEEP_MAX_POINTS];                            /* each point's passes */
    double changes[SWEEP_MAX_POINTS], errors[SWEEP_MAX_POINTS]; /* of those visited */
    size_t count;
} revisit;

/* If most sizes have moved the same way, the clocks have. Older passes are then dropped while
 * there is time to replace them, and otherwise scaled. Gives the move. */
static double follow_drift(sweeper *run, const revisit *round) {
    revisit sorted = *round;
    const double change = median_of(sorted.changes, sorted.count);
    const double error = median_of(sorted.errors, sorted.count) / sqrt((double)sorted.count);
    if (fabs(change) <= fmax(run->samples.limits->tolerance / 4, 5 * error)) {
        return 0;
    }
    for (size_t i = 0; i < run->curve->count; i++) {
        sampler_rescale(&run->samples, i, round->before[i], exp(change));
        if (has_time(run, 0.3)) {
            sampler_forget(&run->samples, i, round->before[i]);
        }
    }
    run->drifted_ms = run->samples.spent_ms;
    return change;
}

static void review(sweeper *run, revisit *round) {
    const double drift = round->count >= 3 ? follow_drift(run, round) : 0;
    for (size_t i = 0; i < round->count; i++) {
        round->changes[i] = (round->changes[i] - drift) / round->errors[i];
    }
    sampler_note_surprises(&run->samples, round->changes, round->count);
}

/* A ramp goes on after it has become too slow to see, and noise hides it sooner. */
static void expire(sweeper *run) {
    const double suspect_ms = is_noisy(run) ? INFINITY : 3 * run->drifted_ms;
    sampler_expire(&run->samples,
                   fmin(suspect_ms, fmin(run->samples.spent_ms / 2, run->budget_ms / 4)));
}

/* Gives each point in doubt about the same time. `visited` is how many there were. */
static hone_status resample(sweeper *run, bool upwards, size_t *visited) {
    revisit round = {0};
    bool wanted[SWEEP_MAX_POINTS] = {0};
    double visit_ms = fmax(LEAST_VISIT_MS, run->samples.spent_ms / 150);
    const size_t count = run->curve->count;
    expire(run);
    reread(run);
    for (size_t i = 0; i < count; i++) {
        round.before[i] = run->samples.sizes[i].count;
        wanted[i] = is_in_doubt(run, i);
        visit_ms = fmax(visit_ms, wanted[i] ? run->samples.sizes[i].cost_ms / 2 : 0);
    }
    for (size_t turn = 0; turn < count && has_time(run, 1); turn++) {
        const size_t i = upwards ? turn : count - 1 - turn;
        if (!wanted[i]) {
            continue;
        }
        const sweep_point *point = &run->curve->points[i];
        const double earlier_ms = point->ms;
        const double passes =
            fmin(ceil(visit_ms / run->samples.sizes[i].cost_ms), MOST_PASSES_AT_ONCE);
        round.errors[round.count] =
            point->error * sqrt(1 + MEDIAN_VARIANCE * (double)point->samples / passes);
        TRY(visit(run, point->items, (size_t)passes));
        if (run->broken) {
            return HONE_OK;
        }
        round.changes[round.count++] =
            log(sampler_median(&run->samples, i, round.before[i]) / earlier_ms);
    }
    review(run, &round);
    *visited = round.count;
    return HONE_OK;
}

/* Adds a size between two that have run, with as many passes as the noise calls for. */
static hone_status insert(sweeper *run, uint64_t items, bool *added) {
    const size_t index = sweep_find(run->curve, items);
    *added = index > 0 && index < run->curve->count && items_at(run, index) != items &&
             run->curve->count < SWEEP_MAX_POINTS && has_time(run, 0.75);
    const double passes = fmin(1 + pow(run->samples.noise / 0.04, 2), 12);
    return *added ? visit(run, items, (size_t)passes) : HONE_OK;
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

/* Where the rate falls again, its summit may lie on either side of the best size so far. */
static hone_status refine_summit(sweeper *run) {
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

static bool has_young_points(const sweeper *run) {
    for (size_t i = 0; i < run->curve->count; i++) {
        const size_samples *size = &run->samples.sizes[i];
        if (size->visits < LEAST_VISITS && size->count < SAMPLER_MAX_PASSES) {
            return true;
        }
    }
    return false;
}

/* One larger size at a time, so that a lucky sample cannot lead the sweep far astray. */
static hone_status add_sizes(sweeper *run) {
    TRY(refine_knee(run));
    const uint64_t larger = next_size(run, run->samples.limits->tolerance);
    if (larger > 0) {
        return visit(run, larger, 1);
    }
    TRY(halve_gap_below(run, run->reading.peak));
    return refine_summit(run);
}

static hone_status settle(sweeper *run) {
    double next_look = 0;
    for (bool upwards = true; has_time(run, 1); upwards = !upwards) {
        size_t visited = 0;
        TRY(resample(run, upwards, &visited));
        if (has_young_points(run) || (visited > 0 && run->samples.spent_ms < next_look)) {
            continue;
        }
        const size_t count = run->curve->count;
        TRY(add_sizes(run));
        if (visited == 0 && count == run->curve->count) {
            break;
        }
        next_look = run->samples.spent_ms + run->budget_ms / PERIODS;
    }
    /* The last samples may have moved the peak. */
    if (next_size(run, run->samples.limits->tolerance) > 0) {
        stop(run, SWEEP_STOP_TIME, "the time limit was reached");
    }
    return HONE_OK;
}

static hone_status sweep(sweeper *run) {
    if (run->samples.job->step > run->samples.limits->max_items) {
        return FAIL(HONE_ERROR_ARGUMENT,
                    "the smallest batch, of %" PRIu64 " items, is past the limit of %" PRIu64,
                    run->samples.job->step, run->samples.limits->max_items);
    }
    TRY(start(run));
    TRY(warm_up(run));
    TRY(climb(run));
    TRY(descend(run));
    return settle(run);
}

static sweeper begin(const sweep_job *job, const sweep_limits *limits, sweep_outcome *outcome) {
    *outcome = (sweep_outcome){0};
    return (sweeper){.samples = {job, limits, outcome},
                     .curve = &outcome->curve,
                     .budget_ms = limits->seconds * 1e3,
                     .ceiling = UINT64_MAX};
}

hone_status sweep_run(const sweep_job *job, const sweep_limits *limits, sweep_outcome *outcome) {
    sweeper run = begin(job, limits, outcome);
    const hone_status status = sweep(&run);
    sampler_free(&run.samples);
    return status;
}

static hone_status time_one(sweeper *run, uint64_t items, double *milliseconds) {
    const uint64_t step = run->samples.job->step;
    TRY(start(run));
    TRY(sampler_visit(&run->samples, step, 1));
    sampler_forget(&run->samples, 0, 1);
    size_t last = 0;
    for (; items_at(run, last) < items; last++) {
        const uint64_t next =
            round_down(fmin((double)items, sampler_reach(&run->samples, last)), step);
        if (next < items && (double)next < 1.25 * (double)items_at(run, last)) {
            return FAIL(HONE_ERROR_NO_RESULT, "a launch might take longer than the cap");
        }
        TRY(sampler_visit(&run->samples, next, 1));
    }
    const sweep_point *point = &run->curve->points[last];
    const double deadline = run->samples.spent_ms + 50;
    TRY(sampler_visit(&run->samples, items, LEAST_PASSES));
    sampler_forget(&run->samples, last, 1);
    while (point->error > 0.005 && run->samples.spent_ms < deadline &&
           run->samples.sizes[last].count < SAMPLER_MAX_PASSES) {
        TRY(sampler_visit(&run->samples, items, LEAST_PASSES));
    }
    *milliseconds = point->ms;
    return HONE_OK;
}

hone_status sweep_time_one(const sweep_job *job, const sweep_limits *limits, uint64_t items,
                           double *milliseconds) {
    sweep_outcome *outcome = malloc(sizeof *outcome);
    if (!outcome) {
        return FAIL_MEMORY();
    }
    sweeper run = begin(job, limits, outcome);
    const hone_status status = time_one(&run, items, milliseconds);
    sampler_free(&run.samples);
    free(outcome);
    return status;
}

hone_status sweep_run_whole(const sweep_job *job, uint64_t items, uint64_t iterations_per_launch,
                            double *milliseconds, double *longest_launch_ms) {
    TRY(job->prepare(items, milliseconds, job->context));
    *milliseconds = 0;
    for (size_t index = 0; index < job->stage_count; index++) {
        const sweep_stage *stage = &job->stages[index];
        const bool loops = stage->kind == HONE_STAGE_LOOP;
        hone_stage_call call = {.items = items, .stage = index};
        for (uint64_t left = loops ? stage->iterations : 1; left > 0; left -= call.count) {
            double ms = 0;
            call.first += call.count;
            call.count = loops && iterations_per_launch < left ? iterations_per_launch : left;
            TRY(job->run(&call, &ms, job->context));
            *milliseconds += ms;
            if (stage->kind != HONE_STAGE_TRANSFER) {
                *longest_launch_ms = fmax(*longest_launch_ms, ms);
            }
        }
    }
    return HONE_OK;
}
