/* Drawing the sizes of a class, and choosing the one at which candidates are checked. */
#include "tune/range_tuning.h"

#include "base/log.h"
#include "problem/data_file.h"
#include "problem/fingerprint.h"

#include <math.h>
#include <stdlib.h>

enum {
    LEAST_SIZES = 40,
    MOST_SIZES = 400, /* the rest of the room is for earlier runs' sizes, and the problem's own */
    HELD_OUT_PERIOD = 5,
    MOST_DRAWS = 50000,
    MOST_REFUSALS = 200, /* in a row, of sizes that meet the range's own condition */
    CHECKED_BYTES = 1 << 20,
    MOST_CORNER_BYTES = 1 << 30 /* every worker keeps buffers for the largest size */
};

/* Inputs that depend on the size are made on the host, and kept on the device, for every size. */
static const double MOST_OWN_INPUT_BYTES = 2e9;

typedef struct size_drawing {
    range_tuning *run;
    double own_input_bytes;
    size_t too_large;
    text refusal; /* the latest */
} size_drawing;

static hone_status count_bytes(const size_drawing *drawing, const instance *sized, size_t *total) {
    const hone_device *device = drawing->run->base.settings.device;
    const uint64_t buffer_limit = hone_device_limit(device, HONE_LIMIT_BUFFER_BYTES);
    const uint64_t memory = hone_device_limit(device, HONE_LIMIT_MEMORY_BYTES);
    double room = memory > 0 ? (double)memory / 4 : INFINITY;
    if (!drawing->run->repeatable) {
        room = (fmin(room, MOST_OWN_INPUT_BYTES) - drawing->own_input_bytes) / 4;
    }
    size_t largest = 0;
    *total = instance_total_bytes(sized, &largest);
    TRY(*total == SIZE_MAX ? HONE_ERROR_INPUT : HONE_OK);
    return (buffer_limit == 0 || largest <= buffer_limit) && (double)*total <= room
               ? HONE_OK
               : FAIL(HONE_ERROR_LAUNCH, "its buffers of %zu MiB take too much memory",
                      *total >> 20U);
}

static hone_status add_samples(range_tuning *run, const instance *sized, size_t count) {
    for (size_t i = 0; i < count; i++) {
        value_index point[SPACE_MAX_PARAMETERS];
        TRY(space_sample(instance_space(sized), &run->random, point));
        if (run->sample_count < MAX_SAMPLED_CONFIGS) {
            TRY(space_config(instance_space(sized), point, &run->samples[run->sample_count]));
            run->sample_count++;
        }
    }
    return HONE_OK;
}

/* Sampling counts the space, so a configuration that was valid at another size goes first. */
static hone_status find_valid(const size_drawing *drawing, const instance *sized) {
    range_tuning *run = drawing->run;
    for (size_t i = 0; i < run->sample_count; i++) {
        if (instance_allows(sized, run->samples[i])) {
            return HONE_OK;
        }
    }
    return add_samples(run, sized, 2);
}

double range_log_volume(const shape *size) {
    double sum = 0;
    for (size_t axis = 0; axis < size->rank; axis++) {
        sum += log((double)size->extent[axis] + 1);
    }
    return sum;
}

bool range_has_class(const range_tuning *run, const shape *size) {
    const shape key = size_class(size, run->base.settings.problem->categorical);
    return shape_equal(&key, &run->key);
}

/* A size that the problem refuses is left out. */
static hone_status try_size(size_drawing *drawing, const shape *size, bool *added) {
    range_tuning *run = drawing->run;
    const tune_settings *settings = &run->base.settings;
    *added = false;
    for (size_t i = 0; i < run->size_count; i++) {
        if (shape_equal(instance_size(run->sizes[i].sized), size)) {
            return HONE_OK;
        }
    }
    drawn_size drawn = {0};
    hone_status status =
        instance_create(settings->problem, size, settings->device, settings->overrides,
                        settings->override_count, &drawn.sized);
    status = status == HONE_OK ? find_valid(drawing, drawn.sized) : status;
    status = status == HONE_OK ? count_bytes(drawing, drawn.sized, &drawn.bytes) : status;
    if (status != HONE_OK) {
        char digits[SHAPE_TEXT_BYTES];
        shape_format(size, digits);
        text_clear(&drawing->refusal);
        text_format(&drawing->refusal, "at %s, %s", digits, hone_error_message());
        drawing->too_large += status == HONE_ERROR_LAUNCH;
        instance_release(drawn.sized);
        return status == HONE_ERROR_INPUT || status == HONE_ERROR_LAUNCH ? HONE_OK : status;
    }
    drawn.log_volume = range_log_volume(size);
    drawing->own_input_bytes += (double)drawn.bytes;
    run->sizes[run->size_count++] = drawn;
    *added = true;
    return HONE_OK;
}

/* A range has its own random numbers, so that a longer run draws a shorter one's sizes first. */
static hone_status draw_from(size_drawing *drawing, const size_range *range, size_t wanted) {
    range_tuning *run = drawing->run;
    const bool single = size_range_is_single(run->ranges, range);
    random_state random = {
        random_mix(run->base.settings.seed + hash_key(&run->key, sizeof run->key)) + range->line};
    const size_t first = run->size_count;
    const size_t end = first + wanted < MOST_SIZES ? first + wanted : MOST_SIZES;
    for (size_t draw = 0, refusals = 0;
         draw < (single ? 1 : MOST_DRAWS) && run->size_count < end && refusals < MOST_REFUSALS;
         draw++) {
        const draw_kind kind = draw == 0                                              ? DRAW_LOWEST
                               : draw == 1                                            ? DRAW_HIGHEST
                               : (refusals > 20 || draw > MOST_DRAWS / 2) && draw % 2 ? DRAW_SQUARE
                                                                                      : DRAW_ANY;
        shape size;
        bool meets = false, added = false;
        TRY(size_range_draw(run->ranges, range, &run->key, kind, &random, &size, &meets));
        TRY(meets ? try_size(drawing, &size, &added) : HONE_OK);
        refusals = added ? 0 : refusals + meets;
        for (size_t i = 0; single && meets && !added && i < first; i++) {
            const bool same = shape_equal(instance_size(run->sizes[i].sized), &size);
            run->sizes[i].weight += same * range->weight;
            run->sizes[i].listed |= same;
        }
    }
    const bool has_few = run->size_count < end && run->size_count - first <= MOST_LISTED_CHECKS;
    for (size_t i = first; i < run->size_count; i++) {
        run->sizes[i].weight = range->weight / (double)(run->size_count - first);
        run->sizes[i].range = range;
        run->sizes[i].listed = has_few || size_range_is_list(run->ranges, range);
    }
    return HONE_OK;
}

/* Equal ones are shuffled, since a long list is cut short, and is often sorted. */
static int heaviest_first(const void *left, const void *right) {
    const size_range *a = *(const size_range *const *)left, *b = *(const size_range *const *)right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight)
                                  : COMPARE(random_mix(a->line), random_mix(b->line));
}

static hone_status draw_all(size_drawing *drawing, const size_range **ranges) {
    range_tuning *run = drawing->run;
    size_t count = 0;
    double weight = 0;
    for (const size_range *range = run->ranges->ranges;
         range < run->ranges->ranges + run->ranges->count; range++) {
        if (size_range_has_class(run->ranges, range, &run->key)) {
            ranges[count++] = range;
            weight += range->weight;
        }
    }
    SORT(ranges, count, heaviest_first);
    const double wanted =
        fmin(fmax(run->seconds * (run->on_cpu ? 3 : 30), LEAST_SIZES), MOST_SIZES);
    for (size_t i = 0; i < count && run->size_count < MOST_SIZES; i++) {
        TRY(draw_from(drawing, ranges[i], (size_t)fmax(wanted * ranges[i]->weight / weight, 10)));
    }
    if (run->size_count == 0) {
        return FAIL(HONE_ERROR_INPUT, "%s: none of the sizes can run: %s",
                    run->base.settings.problem->label, text_string(&drawing->refusal));
    }
    if (drawing->too_large > 0 ||
        (drawing->refusal.length > 0 && size_range_is_list(run->ranges, ranges[0]))) {
        log_warning("some sizes are left out: %s", text_string(&drawing->refusal));
    }
    return HONE_OK;
}

/* Low for a size that is quick to check, has no very short extent, and leaves tails. */
static double cost_of_checking(const range_tuning *run, size_t index) {
    const shape *size = instance_size(run->sizes[index].sized);
    double cost = fabs(log2((double)run->sizes[index].bytes / CHECKED_BYTES));
    for (size_t axis = 0; axis < size->rank; axis++) {
        if (!run->base.settings.problem->categorical[axis]) {
            cost +=
                fmax(7 - log2((double)size->extent[axis] + 1), 0) + (size->extent[axis] % 8 == 0);
        }
    }
    return cost;
}

size_t range_home_of(const range_tuning *run, const hone_config *config) {
    if (instance_allows(run->sizes[run->base_size].sized, config)) {
        return run->base_size;
    }
    size_t home = SIZE_MAX;
    for (size_t i = 0; i < run->size_count; i++) {
        if ((home == SIZE_MAX || cost_of_checking(run, i) < cost_of_checking(run, home)) &&
            instance_allows(run->sizes[i].sized, config)) {
            home = i;
        }
    }
    return home;
}

hone_status range_fit_seed(const range_tuning *run, const hone_config *seed, hone_config **fitted) {
    *fitted = NULL;
    for (size_t i = 0; !*fitted && i < run->size_count; i++) {
        const instance *sized = run->sizes[(run->base_size + i) % run->size_count].sized;
        const hone_status status = instance_adapt(sized, seed, run->base.settings.device, fitted);
        TRY(status == HONE_ERROR_MEMORY ? status : HONE_OK);
    }
    return HONE_OK;
}

hone_status range_fit_start(const range_tuning *run, size_t index, hone_config **fitted) {
    const hone_config *start = NULL;
    *fitted = NULL;
    TRY(instance_start(run->sizes[0].sized, index, &start));
    return start ? range_fit_seed(run, start, fitted) : HONE_OK;
}

/* Adds to each size's cost for the share of these that is not valid there. */
static void charge_refusals(const range_tuning *run, hone_config *const *configs, size_t count,
                            double *costs) {
    for (size_t config = 0; config < count; config++) {
        for (size_t i = 0; i < run->size_count; i++) {
            costs[i] +=
                instance_allows(run->sizes[i].sized, configs[config]) ? 0 : 12.0 / (double)count;
        }
    }
}

/* The starts may be a tiny part of the space, and yet make most of the portfolio. */
static hone_status charge_refused_starts(const range_tuning *run, double *costs) {
    const hone_problem *problem = run->base.settings.problem;
    hone_config **fitted = calloc(problem->start_count + 1, sizeof(hone_config *));
    REQUIRE_MEMORY(fitted);
    size_t count = 0;
    hone_status status = HONE_OK;
    for (size_t i = 0; status == HONE_OK && i < problem->start_count; i++) {
        status = range_fit_start(run, i, &fitted[count]);
        count += fitted[count] != NULL;
    }
    charge_refusals(run, fitted, count, costs);
    while (count > 0) {
        hone_config_release(fitted[--count]);
    }
    free(fitted);
    return status;
}

/* Checking elsewhere is slow, so most configurations should be valid at the base size. */
static hone_status choose_base_size(range_tuning *run) {
    double costs[MAX_DRAWN_SIZES] = {0};
    /* The lowest and the highest corner come first, if they are valid. */
    for (size_t i = 0; i < 3 && i < run->size_count; i++) {
        TRY(add_samples(run, run->sizes[i].sized, 8));
    }
    charge_refusals(run, run->samples, run->sample_count, costs);
    TRY(charge_refused_starts(run, costs));
    for (size_t i = 0; i < run->size_count; i++) {
        costs[i] += cost_of_checking(run, i);
        run->base_size = costs[i] < costs[run->base_size] ? i : run->base_size;
    }
    return HONE_OK;
}

/* Expected data that the problem gives are for its own size, so candidates are checked there. */
static hone_status find_own_size(range_tuning *run, bool *found) {
    const hone_problem *problem = run->base.settings.problem;
    *found = false;
    if (!problem_has_expected_data(problem) || !range_has_class(run, &problem->size)) {
        return HONE_OK;
    }
    size_drawing drawing = {.run = run};
    const hone_status status = try_size(&drawing, &problem->size, found);
    text_free(&drawing.refusal);
    if (*found) {
        run->sizes[run->size_count - 1].weight = run->sizes[0].weight / LEAST_SIZES;
    }
    for (size_t i = 0; i < run->size_count; i++) {
        if (shape_equal(instance_size(run->sizes[i].sized), &problem->size)) {
            run->base_size = i;
            *found = true;
        }
    }
    return status;
}

hone_status range_draw_sizes(range_tuning *run) {
    const hone_problem *problem = run->base.settings.problem;
    for (size_t i = 0; run->base.settings.check && i < problem->argument_count; i++) {
        if (fill_has_file_for_each_size(&problem->arguments[i].fill)) {
            return FAIL(HONE_ERROR_ARGUMENT,
                        "%s: with a file for each size, no portfolio could be checked at other "
                        "sizes; tune each with --size",
                        problem->arguments[i].where);
        }
    }
    size_drawing drawing = {.run = run};
    const size_range **ranges = calloc(run->ranges->count, sizeof(size_range *));
    const hone_status status = ranges ? draw_all(&drawing, ranges) : FAIL_MEMORY();
    free(ranges);
    text_free(&drawing.refusal);
    TRY(status);
    for (size_t i = 1; i < run->size_count; i++) {
        run->sizes[i].held_out =
            (i + 1) % HELD_OUT_PERIOD == 0 || (i + 1 == run->size_count && i < HELD_OUT_PERIOD);
    }
    bool found = false;
    TRY(find_own_size(run, &found));
    run->drawn_count = run->size_count;
    return found ? HONE_OK : choose_base_size(run);
}

static hone_status add_earlier(range_tuning *run, const shape *size, bool *added) {
    size_drawing drawing = {.run = run};
    for (size_t i = 0; i < run->size_count; i++) {
        drawing.own_input_bytes += (double)run->sizes[i].bytes;
    }
    *added = false;
    const hone_status status =
        run->size_count < MAX_DRAWN_SIZES ? try_size(&drawing, size, added) : HONE_OK;
    text_free(&drawing.refusal);
    return status;
}

/* The latest size counts as one more draw from the range. */
static void join_range(range_tuning *run, const size_range *range) {
    double count = 1;
    for (size_t i = 0; i < run->size_count; i++) {
        count += run->sizes[i].range == range;
    }
    run->sizes[run->size_count - 1].range = range;
    for (drawn_size *drawn = run->sizes; drawn < run->sizes + run->size_count; drawn++) {
        if (drawn->range == range && !drawn->listed) {
            drawn->weight = range->weight / count;
        }
    }
}

hone_status range_keep_stored_sizes(range_tuning *run) {
    const size_ranges *set = run->ranges;
    for (const size_range *range = set->ranges; range < set->ranges + set->count; range++) {
        for (size_t i = 0; !size_range_is_single(set, range) && i < run->stored_count; i++) {
            bool contains = false, added = false;
            TRY(size_range_contains(set, range, &run->stored_sizes[i], &contains));
            TRY(contains ? add_earlier(run, &run->stored_sizes[i], &added) : HONE_OK);
            if (added) {
                join_range(run, range);
            }
        }
    }
    return HONE_OK;
}

/* Together, the sizes outside this run's ranges weigh at most half as much as those inside. */
static void weigh_outsiders(range_tuning *run) {
    double inside = 0, outsiders = 0;
    for (size_t i = 0; i < run->size_count; i++) {
        inside += run->sizes[i].range ? run->sizes[i].weight : 0;
        outsiders += !run->sizes[i].range;
    }
    for (size_t i = run->drawn_count; i < run->size_count; i++) {
        if (!run->sizes[i].range) {
            run->sizes[i].weight = inside / 2 / fmax(outsiders, LEAST_SIZES);
        }
    }
}

/* By the first `count` sizes, and the intervals that they were drawn from. */
static bool is_spanned(const range_tuning *run, size_t count, const shape *size) {
    bool spanned = true;
    for (size_t axis = 0; axis < size->rank; axis++) {
        bool below = false, above = false;
        for (size_t i = 0; i < count; i++) {
            const size_range *range = run->sizes[i].range;
            const extent_range *given = range ? &range->extents[axis] : NULL;
            const bool is_interval = given && !given->listed;
            const int64_t own = instance_size(run->sizes[i].sized)->extent[axis];
            below |= (is_interval ? given->low : own) <= size->extent[axis];
            above |= (is_interval ? given->high : own) >= size->extent[axis];
        }
        spanned &= below && above;
    }
    return spanned;
}

/* The corners of a range may be far slower and larger than any size that met its condition. The
 * earlier rule says which are quick enough. */
static hone_status draw_from_span(range_tuning *run, const portfolio *folio,
                                  const size_range *span) {
    const size_t first = run->size_count;
    random_state random = {run->base.settings.seed};
    for (size_t draw = 0; draw < LEAST_SIZES; draw++) {
        shape size;
        double seconds[PORTFOLIO_MAX_MEMBERS];
        TRY(size_range_draw(run->ranges, span, &run->key,
                            draw == 0   ? DRAW_LOWEST
                            : draw == 1 ? DRAW_HIGHEST
                                        : DRAW_ANY,
                            &random, &size, &(bool){false}));
        portfolio_predict(folio, &size, 0, seconds);
        double least = seconds[0];
        for (size_t i = 1; i < folio->count; i++) {
            least = fmin(least, seconds[i]);
        }
        bool added = false;
        if (!is_spanned(run, first, &size) && least < fmax(run->seconds / 500, 0.01)) {
            TRY(add_earlier(run, &size, &added));
        }
        if (added && run->sizes[run->size_count - 1].bytes > MOST_CORNER_BYTES) {
            instance_release(run->sizes[--run->size_count].sized);
        }
    }
    return HONE_OK;
}

hone_status range_keep_earlier_sizes(range_tuning *run, const stored_portfolio *earlier) {
    const portfolio *folio = earlier->folio;
    const shape *step = &earlier->checks[0].step;
    size_range span = {0};
    for (size_t axis = 0; axis < run->key.rank; axis++) {
        const int64_t multiple = axis < step->rank ? step->extent[axis] : 1;
        span.extents[axis] =
            (extent_range){folio->low.extent[axis], folio->high.extent[axis], .step = multiple};
    }
    for (size_t i = 0; i < run->stored_count; i++) {
        bool contains = false;
        TRY(size_range_contains(run->ranges, &span, &run->stored_sizes[i], &contains));
        TRY(contains ? add_earlier(run, &run->stored_sizes[i], &(bool){false}) : HONE_OK);
    }
    TRY(draw_from_span(run, folio, &span));
    weigh_outsiders(run);
    return HONE_OK;
}

size_t range_timing_bytes(const range_tuning *run) {
    size_t most = 0, total = 0;
    for (size_t i = 0; i < run->size_count; i++) {
        most = run->sizes[i].bytes > most ? run->sizes[i].bytes : most;
        total += run->sizes[i].bytes;
    }
    /* Each buffer grows to its own largest size, and an own input has a copy to restore from. */
    return 2 * (run->repeatable ? most : total);
}

void range_free_sizes(range_tuning *run) {
    free(run->stored_sizes);
    for (size_t i = 0; i < run->sample_count; i++) {
        hone_config_release(run->samples[i]);
    }
    for (size_t i = 0; i < run->size_count; i++) {
        instance_release(run->sizes[i].sized);
        workload_free(&run->sizes[i].own);
    }
}
