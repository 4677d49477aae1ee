#include "tune/share_time_among_runs.h"

#include "base/array.h"
#include "base/clock.h"
#include "base/log.h"
#include "device/device.h"

#include <math.h>
#include <stdlib.h>

/* What a run over ranges gets beyond its weight's share, so that a light one can do something. */
static const double LEAST_RANGE_SECONDS = 2;

static double volume_of(const shape *size) {
    double volume = 1;
    for (size_t i = 0; i < size->rank; i++) {
        volume *= (double)size->extent[i];
    }
    return volume;
}

static bool is_large(const hone_problem *problem, const shape *size) {
    for (size_t i = 0; i < problem->size_count; i++) {
        if (volume_of(&problem->sizes[i].size) > 8 * volume_of(size)) {
            return false;
        }
    }
    return true;
}

/* More parameters need more tries. A variant's first size compiles what the later ones reuse, and
 * a large size is slow to fill, check and time. */
hone_status run_list_add(run_list *list, listed_run run, const hone_problem *problem,
                         const shape *size) {
    TRY(ARRAY_RESERVE(list->runs, list->capacity, list->count + 1));
    listed_run *added = &list->runs[list->count];
    const bool first =
        list->count == 0 || added[-1].path != run.path || added[-1].variant != run.variant;
    run.parameters = problem->parameter_count;
    run.order = list->count++;
    run.weight = (1 + 1.5 * (first + is_large(problem, size))) * (double)run.parameters;
    shape_format(size, run.size);
    *added = run;
    return HONE_OK;
}

/* A class of weight 1 counts as two large sizes. */
hone_status run_list_add_ranges(run_list *list, listed_run run, const hone_problem *problem,
                                double weight) {
    TRY(run_list_add(list, run, problem, &(shape){0}));
    list->runs[list->count - 1].weight = 5 * weight * (double)problem->parameter_count;
    return HONE_OK;
}

bool listed_run_admits(const hone_device *device, const void *run) {
    const listed_run *listed = run;
    return device_is_cpu(device) == listed->on_cpu &&
           (!listed->needs_double || hone_device_has_double(device));
}

/* Problems with more parameters have more to gain, so they go first. CPUs come last. */
static int compare_runs(const void *left, const void *right) {
    const listed_run *a = left, *b = right;
    if (a->on_cpu != b->on_cpu) {
        return a->on_cpu - b->on_cpu;
    }
    if (a->parameters != b->parameters) {
        return a->parameters > b->parameters ? -1 : 1;
    }
    return (a->order > b->order) - (a->order < b->order);
}

hone_status run_list_tune(run_list *list, double seconds, const volatile sig_atomic_t *interrupted,
                          run_tuner tune, void *context) {
    qsort(list->runs, list->count, sizeof *list->runs, compare_runs);
    const double end = clock_seconds() + seconds;
    double weight_left = 0, ranges_left = 0;
    size_t failed = 0;
    for (size_t i = 0; i < list->count; i++) {
        weight_left += list->runs[i].weight;
        ranges_left += !*list->runs[i].size;
    }
    for (size_t i = 0; i < list->count; i++) {
        const listed_run *next = &list->runs[i];
        const double left = end - clock_seconds();
        const double least = fmin(LEAST_RANGE_SECONDS, left / (double)(list->count - i));
        const double share =
            (left - least * ranges_left) * next->weight / weight_left + (*next->size ? 0 : least);
        weight_left -= next->weight;
        ranges_left -= !*next->size;
        if (*interrupted) {
            return FAIL(HONE_ERROR_INTERRUPTED, "interrupted; what was measured is stored");
        }
        if (seconds > 0 && share <= 0 && i > 0) {
            log_warning("the time is up, with %zu of %zu runs left out", list->count - i,
                        list->count);
            break;
        }
        log_info("%zu of %zu: %s, variant %s, %s%s", i + 1, list->count, next->path, next->variant,
                 *next->size ? "size " : "ranges", next->size);
        const hone_status status = tune(next, seconds > 0 ? share : 0, context);
        if (status == HONE_ERROR_INTERRUPTED || status == HONE_ERROR_DATABASE ||
            status == HONE_ERROR_ARGUMENT) {
            return status;
        }
        if (status != HONE_OK) {
            log_warning("%s was not tuned: %s", next->path, hone_error_message());
            failed++;
        }
    }
    return failed == 0 ? HONE_OK
                       : FAIL(HONE_ERROR_NO_RESULT, "%zu of %zu runs failed", failed, list->count);
}
