#include "batch_size/store_sweep.h"

#include "base/array.h"
#include "base/clock.h"
#include "db/device_key.h"
#include "lookup/fallback_levels.h"
#include "problem/instance.h"
#include "space/config.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *const mark_names[] = {"batch_knee", "batch_peak", "batch_iterations"};

static db_series series_of(const batch_settings *settings, const char *kernel) {
    return (db_series){.kernel = kernel,
                       .variant = settings->variant,
                       .fingerprint =
                           settings->problem ? problem_fingerprint(settings->problem) : "custom",
                       .size = settings->size,
                       .device = device_identify(settings->device),
                       .check = ""};
}

static hone_status add_marks(const hone_batch *batch, hone_config **marked) {
    const uint64_t marks[] = {batch->knee, batch->peak, batch_peak_iterations(batch)};
    text spelling = {0};
    text_append(&spelling, batch->config ? hone_config_text(batch->config) : "");
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        text_format(&spelling, "%s%s=%" PRIu64, spelling.length ? "," : "", mark_names[i],
                    marks[i]);
    }
    const hone_status status =
        spelling.failed ? FAIL_MEMORY() : hone_config_parse(text_string(&spelling), marked);
    text_free(&spelling);
    return status;
}

static hone_status remove_marks(const hone_config *marked, hone_config **config) {
    const char *names[SPACE_MAX_PARAMETERS];
    const char *values[SPACE_MAX_PARAMETERS];
    size_t count = 0;
    for (size_t i = 0; i < hone_config_count(marked) && count < SPACE_MAX_PARAMETERS; i++) {
        names[count] = hone_config_name(marked, i);
        values[count] = config_value_at(marked, i);
        bool is_mark = false;
        for (size_t mark = 0; mark < COUNT_OF(mark_names); mark++) {
            is_mark |= strcmp(names[count], mark_names[mark]) == 0;
        }
        count += !is_mark;
    }
    return count > 0 ? config_create(names, values, count, config) : HONE_OK;
}

hone_status batch_store(hone_db *db, const batch_settings *settings, const hone_batch *batch) {
    char *kernel = string_format("%s" DB_BATCH_SUFFIX, settings->name);
    hone_config *marked = NULL;
    hone_status status = kernel ? add_marks(batch, &marked) : FAIL_MEMORY();
    if (status == HONE_OK) {
        const db_series series = series_of(settings, kernel);
        const db_record record = {.config = hone_config_text(marked),
                                  .measured_at = clock_unix_ms(),
                                  .log = "",
                                  .sweep = batch->json,
                                  .sketch = ""};
        status = db_store(db, &series, &record, 1);
    }
    hone_config_release(marked);
    free(kernel);
    return status == HONE_OK ? db_settle(db) : status;
}

/* A lookup gives only the configuration, so its record is then sought for the sweep. */
typedef struct sweep_record_search {
    const db_series *asked;
    const lookup_answer *answer;
    device_keys keys;
    int64_t measured_at;
    text json;
} sweep_record_search;

static hone_status consider(const db_series *series, const db_record *record, void *context) {
    sweep_record_search *sought = context;
    if (strcmp(record->config, hone_config_text(sought->answer->config)) != 0 ||
        strcmp(series->variant, sought->asked->variant) != 0 ||
        !shape_equal(&series->size, &sought->answer->size) ||
        record->measured_at <= sought->measured_at) {
        return HONE_OK;
    }
    device_keys keys;
    device_keys_make(&series->device, &keys);
    const bool fresh = strcmp(series->fingerprint, sought->asked->fingerprint) == 0 &&
                       strcmp(series->device.backend, sought->asked->device.backend) == 0 &&
                       strcmp(series->device.driver, sought->asked->device.driver) == 0;
    if (device_keys_same_hardware(&keys, &sought->keys) && (fresh || sought->answer->stale)) {
        sought->measured_at = record->measured_at;
        text_clear(&sought->json);
        text_append(&sought->json, record->sweep ? record->sweep : "");
    }
    return text_status(&sought->json);
}

static hone_status recall(hone_db *db, const db_series *asked, const lookup_answer *answer,
                          hone_batch *batch) {
    sweep_record_search sought = {.asked = asked, .answer = answer, .measured_at = -1};
    device_keys_make(&asked->device, &sought.keys);
    hone_status status = db_visit_kernel(db, asked->kernel, consider, &sought);
    status = status == HONE_OK ? batch_read_json(batch, text_string(&sought.json)) : status;
    text_free(&sought.json);
    if (status == HONE_ERROR_INPUT) {
        return FAIL_WITHIN(HONE_ERROR_NOT_FOUND, "the record of %s is not a whole sweep",
                           asked->kernel);
    }
    TRY(status);
    batch->stale = answer->stale;
    return remove_marks(answer->config, &batch->config);
}

hone_status batch_find(hone_db *db, const batch_settings *settings, bool *exact_size,
                       hone_batch **batch) {
    *batch = NULL;
    TRY(db_or_default(db, &db));
    char *kernel = string_format("%s" DB_BATCH_SUFFIX, settings->name);
    const db_series asked = series_of(settings, kernel);
    const lookup_query query = {kernel, asked.variant, asked.fingerprint, asked.size,
                                .device = asked.device};
    lookup_answer answer = {0};
    hone_status status = kernel ? lookup_resolve(db, &query, &answer) : FAIL_MEMORY();
    if (status == HONE_OK && (!answer.config || answer.match != HONE_MATCH_DEVICE)) {
        status = FAIL(HONE_ERROR_NOT_FOUND, "the batch size of %s has not been swept on %s",
                      settings->name, asked.device.name);
    }
    status = status == HONE_OK ? batch_create(batch) : status;
    status = status == HONE_OK ? recall(db, &asked, &answer, *batch) : status;
    if (status != HONE_OK) {
        hone_batch_release(*batch);
        *batch = NULL;
    } else if (exact_size) {
        *exact_size = answer.exact_size;
    }
    hone_config_release(answer.config);
    free(kernel);
    return status;
}

typedef struct batch_lookup_request {
    const batch_settings *settings;
    hone_batch **batch;
} batch_lookup_request;

static hone_status find_requested(hone_db *db, void *context) {
    const batch_lookup_request *request = context;
    return batch_find(db, request->settings, NULL, request->batch);
}

hone_status hone_batch_lookup(hone_db *db, const hone_problem *problem, const hone_device *device,
                              const int64_t *size, size_t rank, hone_batch **batch) {
    REQUIRE(batch != NULL);
    *batch = NULL;
    REQUIRE(problem != NULL && device != NULL);
    batch_settings settings = {hone_problem_name(problem), hone_problem_variant(problem), device,
                               .problem = problem};
    TRY(batch_size_of(problem, size, rank, &settings.size));
    return db_ask_or_do_without(db, find_requested, &(batch_lookup_request){&settings, batch});
}

hone_status hone_batch_lookup_custom(hone_db *db, const char *name, const char *variant,
                                     const hone_device *device, hone_batch **batch) {
    REQUIRE(batch != NULL);
    *batch = NULL;
    REQUIRE(name != NULL && device != NULL);
    const batch_settings settings = {name, variant ? variant : "", .device = device};
    return db_ask_or_do_without(db, find_requested, &(batch_lookup_request){&settings, batch});
}
