/* hone_tune, which for a tuner with many sizes makes a portfolio for each class of them. */
#include "tune/range_tuning.h"

#include "base/clock.h"
#include "base/log.h"
#include "db/wanted_sizes.h"
#include "runner/idle_workers.h"

#include <math.h>
#include <stdlib.h>

/* Less would go mostly on compiling the seeds and checking the members. */
static const double LEAST_CLASS_SECONDS = 5;

typedef struct class_list {
    tune_settings settings;
    hone_db *db;
    size_ranges ranges;
    text wanted; /* one size a line */
    const hone_result *stored;
} class_list;

static bool is_wanted_here(const class_list *list, const db_wanted *wanted) {
    const hone_problem *problem = list->settings.problem;
    const device_identity here = device_identify(list->settings.device);
    return strcmp(wanted->kernel, problem->name) == 0 &&
           strcmp(wanted->variant, problem->variant) == 0 &&
           wanted->size.rank == problem->size.rank && strcmp(wanted->device.name, here.name) == 0 &&
           (!*wanted->device.backend || strcmp(wanted->device.backend, here.backend) == 0);
}

static hone_status list_wanted(const db_wanted *wanted, void *context) {
    class_list *list = context;
    char size[SHAPE_TEXT_BYTES];
    shape_format(&wanted->size, size);
    text_format(&list->wanted, "%s%s", is_wanted_here(list, wanted) ? size : "", "\n");
    return text_status(&list->wanted);
}

static hone_status clear_if_served(const db_wanted *wanted, void *context) {
    const class_list *list = context;
    return is_wanted_here(list, wanted) && portfolio_spans(list->stored->folio, &wanted->size)
               ? db_clear_wanted(list->db, wanted)
               : HONE_OK;
}

static hone_status add_sizes(class_list *list, const size_spec *spec) {
    if (strcmp(spec->sizes, "wanted") != 0) {
        return size_ranges_add(&list->ranges, spec->sizes, spec->where);
    }
    TRY(db_visit_wanted(list->db, list_wanted, list));
    const char *lines = text_string(&list->wanted);
    return lines[strspn(lines, "\n")]
               ? size_ranges_add(&list->ranges, lines, spec->where)
               : FAIL(HONE_ERROR_INPUT,
                      "%s: no size is wanted on this device; run the application with "
                      "HONE_RECORD_WANTED=1 to record its sizes",
                      list->settings.problem->label);
}

static size_t count_affordable(size_t count, double seconds) {
    const size_t most = (size_t)fmin(fmax(seconds / LEAST_CLASS_SECONDS, 1), (double)count);
    if (most < count) {
        log_warning("%.3g s are enough for only %zu of %zu classes of sizes", seconds, most, count);
    }
    return most;
}

/* Each has the least, and the rest goes by weight. */
static double share_of(const range_class *classes, size_t count, double seconds) {
    double weight = 0;
    for (size_t i = 0; i < count; i++) {
        weight += classes[i].weight;
    }
    const double least = fmin(LEAST_CLASS_SECONDS, seconds / (double)count);
    return fmax(least + (seconds - least * (double)count) * classes->weight / weight, 0.1);
}

static hone_status tune_classes(class_list *list, hone_result **results) {
    static const double unlimited[] = {
        [HONE_EFFORT_QUICK] = 15, [HONE_EFFORT_NORMAL] = 60, [HONE_EFFORT_THOROUGH] = 300};
    const tune_settings *settings = &list->settings;
    const double limit = settings->time_limit_s, end = clock_seconds() + limit;
    range_class *classes = NULL;
    size_t count = 0, failed = 0;
    TRY(size_ranges_classes(&list->ranges, &classes, &count));
    if (count == 0) {
        return FAIL(HONE_ERROR_INPUT, "%s: none of the sizes meets the range's condition",
                    settings->problem->label);
    }
    /* Sizes that the user gave are all tuned, however briefly. */
    const bool declared = !settings->sizes->next && strcmp(settings->sizes->sizes, "declared") == 0;
    count = limit > 0 && declared ? count_affordable(count, limit) : count;
    double finishing = 0.25;
    for (size_t i = 0; i < count; i++, results = &(*results)->next) {
        *results = calloc(1, sizeof **results);
        REQUIRE_MEMORY(*results);
        const double seconds = limit > 0 ? share_of(&classes[i], count - i, end - clock_seconds())
                                         : unlimited[settings->effort];
        const hone_status status = range_tune_class(settings, list->db, &list->ranges, &classes[i],
                                                    i + 1 < count ? &classes[i + 1].key : NULL,
                                                    seconds, &finishing, *results);
        list->stored = *results;
        TRY(status == HONE_OK && list->wanted.length > 0
                ? db_visit_wanted(list->db, clear_if_served, list)
                : HONE_OK);
        const bool only_this_class = status == HONE_ERROR_NO_RESULT || status == HONE_ERROR_INPUT ||
                                     status == HONE_ERROR_LAUNCH;
        TRY(only_this_class && count > 1 ? HONE_OK : status);
        if (status != HONE_OK) {
            log_warning("%s", hone_error_message());
            failed++;
        }
    }
    return failed == 0 ? HONE_OK
                       : FAIL(HONE_ERROR_NO_RESULT,
                              "%zu of %zu classes of sizes could not be tuned", failed, count);
}

static hone_status tune_all(class_list *list, hone_db *db, hone_result **results) {
    tune_settings *settings = &list->settings;
    TRY(db_or_default(db, &list->db));
    TRY(settings->device ? HONE_OK
                         : problem_find_device(settings->problem, NULL, &settings->device));
    list->ranges = (size_ranges){settings->problem, .device = settings->device};
    for (const size_spec *spec = settings->sizes; spec; spec = spec->next) {
        TRY(add_sizes(list, spec));
    }
    return tune_classes(list, results);
}

static hone_status ranges_tune(const tune_settings *settings, hone_db *db, hone_result **results) {
    class_list list = {.settings = *settings};
    hone_result *first = NULL;
    idle_workers_open();
    const hone_status status = tune_all(&list, db, &first);
    idle_workers_close();
    size_ranges_free(&list.ranges);
    text_free(&list.wanted);
    if (results &&
        (status == HONE_OK || status == HONE_ERROR_INTERRUPTED || status == HONE_ERROR_NO_RESULT)) {
        *results = first;
    } else {
        hone_result_release(first);
    }
    return status;
}

hone_status hone_tune(hone_tuner *tuner, hone_db *db, hone_result **result) {
    if (result) {
        *result = NULL;
    }
    REQUIRE(tuner != NULL);
    const tune_settings settings = tuner_settings(tuner);
    return (settings.sizes ? ranges_tune : tuning_run)(&settings, db, result);
}
