#include "batch_size/sweep_timing.h"

#include "base/array.h"
#include "measure/timing_samples.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Larger sizes keep the sampled iterations of the smallest, on which their time each may depend,
 * until a launch is this many times as long as it need be. */
static const double LONGEST_SAMPLE = 6;

/* Loading and storing the state overlaps with the iterations, so a launch's own cost is known only
 * roughly, and must be a small part of a sample. */
static const double TIMES_SINGLE = 16;

static const double LEAST_CALL_MS = 0.01;
static const double LEAST_NOISE = 0.001;
static const double OUTLIER_SIGMAS = 4;

enum {
    MOST_REPEATS = 16,
    MOST_GROWTH = 4 /* of the iterations, from one launch to the next */
};

static int compare_reals(const void *a, const void *b) {
    const double first = *(const double *)a;
    const double second = *(const double *)b;
    return (first > second) - (first < second);
}

double median_of(double *values, size_t count) {
    qsort(values, count, sizeof *values, compare_reals);
    return sorted_quantile(values, count, 0.5);
}

static void remember(recent_values *latest, double value) {
    latest->values[latest->count++ % SAMPLER_RECENT] = value;
}

static double recent_median(const recent_values *latest) {
    recent_values copy = *latest;
    const size_t count = copy.count < SAMPLER_RECENT ? copy.count : SAMPLER_RECENT;
    return count > 0 ? median_of(copy.values, count) : 0;
}

static double sort_times(const size_samples *size, size_t first, double *sorted) {
    for (size_t i = first; i < size->count; i++) {
        sorted[i - first] = size->passes[i].ms;
    }
    return median_of(sorted, size->count - first);
}

double sampler_median(const sampler *state, size_t index, size_t first) {
    double sorted[SAMPLER_MAX_PASSES];
    return sort_times(&state->sizes[index], first, sorted);
}

static uint64_t count_launches(const sampler *state, uint64_t iterations, double iteration_ms) {
    const uint64_t each = sweep_iterations_within(state->limits->max_launch_ms, iteration_ms);
    return iterations / each + (iterations % each != 0);
}

/* The mean without outliers. A few passes cannot show their own noise, so they take the sweep's. */
static void estimate(sampler *state, size_t index) {
    const size_samples *size = &state->sizes[index];
    double sorted[SAMPLER_MAX_PASSES];
    const double median = sort_times(size, 0, sorted);
    const double own =
        (sorted_quantile(sorted, size->count, 0.75) - sorted_quantile(sorted, size->count, 0.25)) /
        1.349 / median;
    const double noise = fmax(fmax(own, LEAST_NOISE), state->noise / (size->count < 32 ? 1 : 2));
    sweep_point *point = &state->outcome->curve.points[index];
    *point = (sweep_point){.items = point->items};
    for (const sweep_pass *one = size->passes; one < size->passes + size->count; one++) {
        if (fabs(one->ms / median - 1) > OUTLIER_SIGMAS * noise) {
            continue;
        }
        const double share = 1 / (double)++point->samples;
        point->ms += (one->ms - point->ms) * share;
        point->single_ms += (one->single_ms - point->single_ms) * share;
        point->iteration_ms += (one->iteration_ms - point->iteration_ms) * share;
        for (size_t stage = 0; stage < state->job->stage_count; stage++) {
            point->stage_ms[stage] += (one->stage_ms[stage] - point->stage_ms[stage]) * share;
        }
    }
    point->error = noise / sqrt((double)point->samples) * fmax(state->overdispersion, 1);
    for (size_t stage = 0; stage < state->job->stage_count; stage++) {
        if (state->job->stages[stage].kind == HONE_STAGE_LOOP) {
            point->launches =
                count_launches(state, state->job->stages[stage].iterations, point->iteration_ms);
        }
    }
}

static hone_status call_stage(sampler *state, hone_stage_call call, double *ms) {
    const sweep_stage *stage = &state->job->stages[call.stage];
    TRY(state->job->run(&call, ms, state->job->context));
    *ms = fmax(*ms, 1e-6);
    state->spent_ms += fmax(*ms + state->job->overhead_ms, LEAST_CALL_MS);
    if (stage->kind == HONE_STAGE_TRANSFER) {
        return HONE_OK;
    }
    state->outcome->longest_launch_ms = fmax(state->outcome->longest_launch_ms, *ms);
    /* Where this or a larger size has kept the cap, a long launch is a passing stall. */
    const sweep_curve *curve = &state->outcome->curve;
    if (*ms > state->limits->max_launch_ms && sweep_find(curve, call.items) == curve->count) {
        return FAIL(HONE_ERROR_NO_RESULT, "a launch of %s took longer than the cap", stage->name);
    }
    return HONE_OK;
}

static uint64_t choose_iterations(const sampler *state, uint64_t total, double single_ms,
                                  double iteration_ms) {
    const double least_ms = state->limits->sample_ms;
    const double usual_ms =
        fmin((double)state->usual_iterations * iteration_ms, LONGEST_SAMPLE * least_ms);
    const double wanted_ms = fmin(fmax(fmax(least_ms, usual_ms), TIMES_SINGLE * single_ms),
                                  state->limits->max_launch_ms / 4);
    return (uint64_t)fmax(1, fmin(round(wanted_ms / iteration_ms), (double)total));
}

/* For a new size. The first iteration may be far quicker than the rest, so their number grows in
 * steps, and the slowest so far decides. `call` is the launch of one. */
static hone_status find_iterations(sampler *state, hone_stage_call call, double single_ms,
                                   uint64_t *count) {
    const uint64_t total = state->job->stages[call.stage].iterations;
    for (double iteration_ms = single_ms;;) {
        *count = choose_iterations(state, total, single_ms, iteration_ms);
        call.count *= call.count == 1 ? 2 : MOST_GROWTH;
        if (*count <= call.count) {
            return HONE_OK;
        }
        double ms = 0;
        TRY(call_stage(state, call, &ms));
        iteration_ms = fmax(iteration_ms, ms / (double)call.count);
    }
}

/* A launch of one iteration shows what a launch costs by itself. */
static hone_status sample_loop(sampler *state, size_samples *size, hone_stage_call call,
                               double others_ms, sweep_pass *made) {
    const uint64_t total = state->job->stages[call.stage].iterations;
    double single = 0;
    TRY(call_stage(state, call, &single));
    size->single_ms = size->iterations ? size->single_ms : single;
    uint64_t count = size->iterations;
    TRY(count > 0 ? HONE_OK : find_iterations(state, call, single, &count));
    double sum = total == 1 ? single : 0;
    size_t repeats = total == 1;
    /* Where noise calls for many launches, the other stages should not take most of the time. */
    while (repeats == 0 ||
           (state->noise > SAMPLER_NOISY && sum < others_ms && repeats < MOST_REPEATS)) {
        call.first = call.first + call.count + count <= total ? call.first + call.count : 0;
        call.count = count;
        double ms = 0;
        TRY(call_stage(state, call, &ms));
        sum += ms;
        repeats++;
    }
    const double launch = sum / (double)repeats;
    made->iteration_ms = launch / (double)count;
    const double marginal =
        count < 4 ? made->iteration_ms
                  : fmax((launch - single) / (double)(count - 1), made->iteration_ms / 8);
    const double overhead = launch - marginal * (double)count;
    const double launches = (double)count_launches(state, total, made->iteration_ms);
    made->stage_ms[call.stage] =
        (float)fmax(marginal * (double)total + overhead * launches, launch);
    size->iterations =
        choose_iterations(state, total, fmin(single, size->single_ms), made->iteration_ms);
    size->single_ms = made->single_ms = single;
    state->usual_iterations =
        call.items == state->job->step ? size->iterations : state->usual_iterations;
    return HONE_OK;
}

static hone_status run_pass(sampler *state, uint64_t items, size_samples *size, sweep_pass *made) {
    const double start = state->spent_ms;
    *made = (sweep_pass){.started_ms = start};
    for (size_t stage = 0; stage < state->job->stage_count; stage++) {
        const hone_stage_call call = {.items = items, .stage = stage, .count = 1};
        if (state->job->stages[stage].kind != HONE_STAGE_LOOP) {
            double ms = 0;
            TRY(call_stage(state, call, &ms));
            made->stage_ms[stage] = (float)ms;
        } else if (state->job->stages[stage].iterations > 0) {
            TRY(sample_loop(state, size, call, state->spent_ms - start, made));
        }
        made->ms += made->stage_ms[stage];
    }
    size->cost_ms = state->spent_ms - start;
    return made->ms > 0 ? HONE_OK : FAIL(HONE_ERROR_ARGUMENT, "the job has nothing to run");
}

static hone_status add_passes(sampler *state, uint64_t items, size_samples *size, size_t passes) {
    if (state->prepared != items) {
        state->prepared = 0;
        double ms = 0;
        TRY(state->job->prepare(items, &ms, state->job->context));
        state->spent_ms += ms;
        state->prepared = items;
    }
    for (size_t i = 0; i < passes && size->count < SAMPLER_MAX_PASSES; i++) {
        TRY(ARRAY_RESERVE(size->passes, size->capacity, size->count + 1));
        sweep_pass *made = &size->passes[size->count];
        TRY(run_pass(state, items, size, made));
        if (size->count++ > 0) {
            remember(&state->changes, fabs(log(made->ms / made[-1].ms)));
        }
    }
    return HONE_OK;
}

hone_status sampler_visit(sampler *state, uint64_t items, size_t passes) {
    sweep_curve *curve = &state->outcome->curve;
    const size_t index = sweep_find(curve, items);
    if (index < curve->count && curve->points[index].items == items) {
        TRY(add_passes(state, items, &state->sizes[index], passes));
    } else {
        REQUIRE(curve->count < SWEEP_MAX_POINTS && passes > 0);
        size_samples added = {0};
        const hone_status status = add_passes(state, items, &added, passes);
        if (status != HONE_OK) {
            free(added.passes);
            return status;
        }
        const size_t after = curve->count++ - index;
        memmove(&curve->points[index + 1], &curve->points[index], after * sizeof *curve->points);
        memmove(&state->sizes[index + 1], &state->sizes[index], after * sizeof *state->sizes);
        curve->points[index].items = items;
        state->sizes[index] = added;
    }
    state->sizes[index].visits++;
    state->noise = recent_median(&state->changes) / 0.954;
    estimate(state, index);
    return HONE_OK;
}

void sampler_add_residuals(sampler *state, const double *residuals, size_t count) {
    for (size_t i = 0; i < count; i++) {
        remember(&state->residuals, fabs(residuals[i]) * fmax(state->overdispersion, 1));
    }
    const double before = fmax(state->overdispersion, 1);
    state->overdispersion = recent_median(&state->residuals) / 0.674;
    for (size_t i = 0; i < state->outcome->curve.count; i++) {
        state->outcome->curve.points[i].error *= fmax(state->overdispersion, 1) / before;
    }
}

void sampler_truncate(sampler *state, size_t index) {
    while (state->outcome->curve.count > index) {
        free(state->sizes[--state->outcome->curve.count].passes);
    }
}

void sampler_free(sampler *state) {
    for (size_t i = 0; i < state->outcome->curve.count; i++) {
        free(state->sizes[i].passes);
    }
}

void sampler_forget(sampler *state, size_t index, size_t passes) {
    size_samples *size = &state->sizes[index];
    passes = passes < size->count ? passes : size->count - 1;
    size->count -= passes;
    size->visits = 1;
    memmove(size->passes, size->passes + passes, size->count * sizeof *size->passes);
    estimate(state, index);
}

void sampler_expire(sampler *state, double before_ms) {
    for (size_t i = 0; i < state->outcome->curve.count; i++) {
        size_samples *size = &state->sizes[i];
        const size_t visits = size->visits;
        size_t old = 0;
        while (old < size->count && size->passes[old].started_ms < before_ms) {
            old++;
        }
        const size_t left = size->count - old;
        if (old > 0) {
            sampler_forget(state, i, old);
            size->visits = visits < left ? visits : left;
        }
    }
}

void sampler_rescale(sampler *state, size_t index, size_t passes, double factor) {
    for (sweep_pass *one = state->sizes[index].passes; passes-- > 0; one++) {
        one->ms *= factor;
        one->iteration_ms *= factor;
        one->single_ms *= factor;
        for (size_t stage = 0; stage < state->job->stage_count; stage++) {
            one->stage_ms[stage] *= (float)factor;
        }
    }
    estimate(state, index);
}

/* A loop's launch can be shortened, down to one iteration. */
static double shortest_launch(const sweep_stage *stage, const sweep_point *point, size_t index) {
    return stage->kind == HONE_STAGE_LOOP     ? fmax(point->single_ms, point->iteration_ms)
           : stage->kind == HONE_STAGE_KERNEL ? point->stage_ms[index]
                                              : 0;
}

double sampler_reach(const sampler *state, size_t index) {
    const sweep_curve *curve = &state->outcome->curve;
    const sweep_point *point = &curve->points[index];
    const size_t halfway = sweep_find(curve, point->items / 2 + 1);
    const sweep_point *earlier = halfway > 0 ? &curve->points[halfway - 1] : NULL;
    const double margin = 1.2 + 4 * fmin(state->noise, 0.25);
    double growth = INFINITY;
    for (size_t i = 0; i < state->job->stage_count; i++) {
        const double ms = shortest_launch(&state->job->stages[i], point, i);
        if (ms <= 0) {
            continue;
        }
        /* A time that has grown faster than the size is expected to go on so. */
        const double power = earlier
                                 ? log(ms / shortest_launch(&state->job->stages[i], earlier, i)) /
                                       log((double)point->items / (double)earlier->items)
                                 : 1;
        growth = fmin(growth, pow(state->limits->max_launch_ms / margin / ms, 1 / fmax(power, 1)));
    }
    return growth * (double)point->items;
}
