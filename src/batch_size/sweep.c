#include "batch_size/sweep_state.h"

#include "base/error.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    LEAST_VISITS = 3,
    MOST_PASSES_AT_ONCE = 64,
    PERIODS = 16 /* new sizes are considered after each such share of the time */
};

static const double WARM_UP_WINDOW_MS = 20;
static const double NEAR_CAP = 0.8;
static const double LEAST_VISIT_MS = 2;
static const double MEDIAN_VARIANCE = 1.57; /* as a multiple of the mean's */

/* A driver may finish compiling in a kernel's first launch, so that one gets another chance. */
static hone_status start(sweeper *run) {
    const sweep_job *job = run->samples.job;
    hone_status status = sweeper_visit(run, job->step, 1);
    if (status == HONE_ERROR_NO_RESULT) {
        status = sweeper_visit(run, job->step, 1);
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
        TRY(sweeper_visit(run, point->items, (size_t)passes));
        sampler_forget(&run->samples, 0, before);
        steady = point->ms < earlier_ms * (1 - fmax(0.005, point->error)) ? 0 : steady + 1;
        run->drifted_ms = steady == 0 ? run->samples.spent_ms : run->drifted_ms;
    }

    return HONE_OK;
}

/* The first times may come from cold clocks and untouched memory, so these replace them. */
static hone_status descend(sweeper *run) {
    for (size_t i = run->curve->count; i-- > 0 && has_time(run, 1);) {
        const size_t before = run->samples.sizes[i].count;

        TRY(sweeper_visit(run, items_at(run, i), is_noisy(run) ? LEAST_PASSES : 1));
        if (!run->broken) {
            sampler_forget(&run->samples, i, before);
        }
    }
    return HONE_OK;
}

/* With little noise more samples change little, so they get a smaller share of the time. */
static bool is_worth_more_samples(const sweeper *run) {
    const double share = fmax(pow(run->samples.noise / 0.07, 2), 0.04);
    return run->samples.spent_ms < 4 * run->drifted_ms + share * run->budget_ms;
}

/* Whether more samples of a point could still move knee or peak. */
static bool is_in_doubt(const sweeper *run, size_t index) {
    const sweep_reading *reading = &run->reading;
    const sweep_point *point = &run->curve->points[index];
    const size_samples *size = &run->samples.sizes[index];
    if (size->visits < LEAST_VISITS || size->count == SAMPLER_MAX_PASSES) {
        return size->count < SAMPLER_MAX_PASSES;
    }
    if (!is_worth_more_samples(run)) {
        return false;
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
    sampler_add_residuals(&run->samples, round->changes, round->count);
}

/* Drops early passes: clocks go on rising after the drift is too small to detect, above all in
 * noise. */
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
        TRY(sweeper_visit(run, point->items, (size_t)passes));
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

static bool has_undersampled_points(const sweeper *run) {
    for (size_t i = 0; i < run->curve->count; i++) {
        const size_samples *size = &run->samples.sizes[i];
        if (size->visits < LEAST_VISITS && size->count < SAMPLER_MAX_PASSES) {
            return true;
        }
    }
    return false;
}

static hone_status settle(sweeper *run) {
    double next_look = 0;
    for (bool upwards = true; has_time(run, 1); upwards = !upwards) {
        size_t visited = 0;
        TRY(resample(run, upwards, &visited));
        if (has_undersampled_points(run) || (visited > 0 && run->samples.spent_ms < next_look)) {
            continue;
        }
        const size_t count = run->curve->count;
        TRY(sweeper_add_sizes(run));
        if (visited == 0 && count == run->curve->count) {
            break;
        }
        next_look = run->samples.spent_ms + run->budget_ms / PERIODS;
    }
    sweeper_note_end(run);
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
    TRY(sweeper_climb(run));
    TRY(descend(run));
    return settle(run);
}

static sweeper begin(const sweep_job *job, const sweep_limits *limits, sweep_outcome *outcome) {
    *outcome = (sweep_outcome){0};
    return (sweeper){.samples = {.job = job, .limits = limits, .outcome = outcome},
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
    REQUIRE_MEMORY(outcome);
    sweeper run = begin(job, limits, outcome);
    const hone_status status = time_one(&run, items, milliseconds);
    sampler_free(&run.samples);
    free(outcome);
    return status;
}

hone_status sweep_run_whole(const sweep_job *job, uint64_t items, uint64_t iterations_per_launch,
                            double cap_ms, double *milliseconds, double *longest_launch_ms) {
    TRY(job->prepare(items, milliseconds, job->context));
    *milliseconds = 0;
    for (size_t index = 0; index < job->stage_count; index++) {
        const sweep_stage *stage = &job->stages[index];
        const bool loops = stage->kind == HONE_STAGE_LOOP;
        hone_stage_call call = {.items = items, .stage = index};
        uint64_t most = loops ? iterations_per_launch : 1;
        for (uint64_t left = loops ? stage->iterations : 1; left > 0; left -= call.count) {
            double ms = 0;
            call.first += call.count;
            call.count = most < left ? most : left;
            TRY(job->run(&call, &ms, job->context));
            *milliseconds += ms;
            if (ms > NEAR_CAP * cap_ms) {
                most = sweep_iterations_within(cap_ms, ms / (double)call.count);
            }
            if (stage->kind != HONE_STAGE_TRANSFER) {
                *longest_launch_ms = fmax(*longest_launch_ms, ms);
            }
        }
    }
    return HONE_OK;
}
