/* Which stored failures keep a configuration from answering. */
#include "lookup/query.h"

#include "base/array.h"
#include "db/record_rows.h"

#include <string.h>

typedef struct stored_failure {
    const query_state *asked;
    const char *config;
    const db_series *origin;
    db_series series;
    device_keys keys; /* of the device that it failed on */
    hone_outcome outcome;
} stored_failure;

static bool same(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

/* Whether a correct run in a later series shows that the failure no longer applies. */
static bool disproves(const stored_failure *failure, const db_series *later, bool any_source) {
    const db_series *failed = &failure->series;
    const query_state *asked = failure->asked;
    const char *backend = asked->query.device.backend;
    device_keys keys;
    device_keys_make(&later->device, &keys);
    const bool same_source = same(later->fingerprint, failed->fingerprint);
    const bool same_backend = same(later->device.backend, failed->device.backend);
    if (!device_keys_same_hardware(&keys, &failure->keys) ||
        !(same_source || any_source || same(later->fingerprint, asked->source)) ||
        !(same_backend ||
          same(later->device.backend, *backend ? backend : failure->origin->device.backend))) {
        return false;
    }
    if (failure->outcome != HONE_OUTCOME_WRONG) {
        return true;
    }
    /* What passes the very test that it has also failed is wrong some of the time. */
    const bool same_test = same_source && same_backend && same(later->check, failed->check) &&
                           same(later->device.driver, failed->device.driver) &&
                           shape_equal(&later->size, &failed->size);
    return *later->check && !same_test;
}

static bool passed_later_at(const stored_failure *failure, const shape *size, bool any_source) {
    /* What has passed verification at one size stays right there, whatever it does at another. */
    const bool elsewhere = !shape_equal(size, &failure->series.size);
    for (size_t i = 0; i < LAYER_COUNT; i++) {
        const query_layer *in = &failure->asked->layers[i];
        if (!in->kernel) {
            continue;
        }
        const int64_t config = rows_config(in->link, failure->config, false);
        sqlite3_stmt *rows = sql_query(
            in->link,
            SELECT_SERIES "WHERE s.kernel = ? AND s.size = ? AND s.device IN " DEVICES_BY_KEY,
            "ist", in->kernel, size, failure->keys.name);
        db_series other;
        db_record record;
        for (int64_t id = 0; rows_next_series(in->link, rows, &id, &other);) {
            if (rows_get_record(in->link, id, config, &record) &&
                record.outcome == HONE_OUTCOME_OK &&
                (other.tuned_at > failure->series.tuned_at ||
                 (elsewhere && record.verified && failure->outcome == HONE_OUTCOME_WRONG)) &&
                disproves(failure, &other, any_source)) {
                return true;
            }
        }
    }
    return false;
}

static const char *reason_from_failure(const stored_failure *failure, bool as_default) {
    const lookup_query *query = &failure->asked->query;
    const db_series *failed = &failure->series;
    const bool here = device_keys_same_hardware(&failure->keys, &failure->asked->keys);
    const bool this_source =
        *failed->fingerprint && same(failed->fingerprint, failure->asked->source);
    if (failure->outcome != HONE_OUTCOME_WRONG) {
        const bool applies =
            here && this_source && same(failed->device.backend, query->device.backend) &&
            same(failed->device.driver, query->device.driver) &&
            (failure->outcome == HONE_OUTCOME_COMPILE || shape_equal(&failed->size, &query->size));
        return applies && !passed_later_at(failure, &failed->size, false) &&
                       !passed_later_at(failure, &query->size, false)
                   ? "it failed on this device"
                   : NULL;
    }
    if (here && (this_source || same(failed->fingerprint, failure->origin->fingerprint)) &&
        !passed_later_at(failure, &failed->size, false) &&
        !passed_later_at(failure, &query->size, false)) {
        return "it gave wrong results on this device";
    }
    return as_default && !passed_later_at(failure, &failed->size, true)
               ? "it has given wrong results"
               : NULL;
}

/* Steps to the next row of a query for failures. */
static bool next_failure(stored_failure *failure, connection *link, sqlite3_stmt *rows) {
    if (!rows_next_series(link, rows, &(int64_t){0}, &failure->series)) {
        return false;
    }
    failure->outcome = (hone_outcome)sqlite3_column_int(rows, SERIES_COLUMN_COUNT);
    device_keys_make(&failure->series.device, &failure->keys);
    return true;
}

static const char *first_reason(stored_failure *failure, connection *link, sqlite3_stmt *rows,
                                bool as_default) {
    const char *reason = NULL;
    while (!reason && next_failure(failure, link, rows)) {
        reason = reason_from_failure(failure, as_default);
    }
    return reason;
}

/* Both take the configuration, the kernel, and then the device's name. */
#define FAILURES_BY_SERIES                                                                         \
    "SELECT " SERIES_COLUMNS ", r.outcome FROM series s CROSS JOIN record r ON r.series = s.id "   \
    "AND r.config = ? AND r.outcome <> 0" SERIES_JOINS                                             \
    "WHERE s.kernel = ? AND s.device IN " DEVICES_BY_KEY
#define ALL_FAILURES                                                                               \
    "SELECT " SERIES_COLUMNS ", r.outcome FROM record r INDEXED BY record_failed "                 \
    "CROSS JOIN series s ON s.id = r.series" SERIES_JOINS                                          \
    "WHERE r.config = ? AND s.kernel = ? AND ? IN (d.name_key, '') AND r.outcome <> 0"
#define FAILURES_BY_OUTCOME ALL_FAILURES " AND r.outcome IN (?, ?)"

static const char *search_layer(stored_failure *failure, const query_layer *in, bool as_default) {
    connection *link = in->link;
    const char *name = failure->asked->keys.name;
    const int64_t config = in->kernel ? rows_config(link, failure->config, false) : 0;
    sqlite3_stmt *rows = NULL;
    if (config && as_default) {
        rows = sql_query(link, FAILURES_BY_OUTCOME, "iitbb", config, in->kernel, "",
                         HONE_OUTCOME_WRONG, HONE_OUTCOME_WRONG);
    }
    const char *reason = first_reason(failure, link, rows, true);
    if (reason || !config || !*name) {
        return reason;
    }
    /* The device's series, or the configuration's failures, may be very many, but hardly both. */
    if (!sql_run(link,
                 "SELECT 1 FROM series INDEXED BY series_by_device WHERE kernel = ? "
                 "AND device IN " DEVICES_BY_KEY " LIMIT 1 OFFSET 200",
                 "it", in->kernel, name)) {
        rows = sql_query(link, FAILURES_BY_SERIES, "iit", config, in->kernel, name);
        return first_reason(failure, link, rows, as_default);
    }
    rows = sql_query(link, FAILURES_BY_SERIES " AND s.size = ?", "iits", config, in->kernel, name,
                     &failure->asked->query.size);
    reason = first_reason(failure, link, rows, as_default);
    rows = sql_query(link, FAILURES_BY_OUTCOME, "iitbb", config, in->kernel, name,
                     HONE_OUTCOME_WRONG, HONE_OUTCOME_COMPILE);
    return reason ? reason : first_reason(failure, link, rows, as_default);
}

const char *exclusion_reason(const query_state *asked, const char *config, const db_series *origin,
                             bool as_default) {
    stored_failure failure = {.asked = asked, .config = config, .origin = origin};
    const char *reason = NULL;
    for (size_t i = 0; !reason && i < LAYER_COUNT; i++) {
        reason = search_layer(&failure, &asked->layers[i], as_default);
    }
    return reason;
}

static hone_status add_exclusion(const query_state *probe, exclusion_kind kind,
                                 exclusion_list *exclusions) {
    db_series asked = {"", "", "", .device = probe->query.device, .check = ""};
    db_series kept;
    TRY(series_copy(&asked, &exclusions->pool, &kept));
    TRY(ARRAY_RESERVE(exclusions->items, exclusions->capacity, exclusions->count + 1));
    exclusions->items[exclusions->count++] = (exclusion){kind, kept.device, probe->query.size};
    return HONE_OK;
}

/* Only at the sizes where the configuration has run on the device can the result differ. */
static hone_status add_device_exclusions(const stored_failure *failure, query_state *probe,
                                         exclusion_list *exclusions) {
    const shape no_stored_size = {1, {-1}};
    probe->query.size = no_stored_size;
    const bool elsewhere = reason_from_failure(failure, false) != NULL;
    for (const query_layer *in = probe->layers; in < probe->layers + LAYER_COUNT; in++) {
        if (!in->kernel) {
            continue;
        }
        sqlite3_stmt *rows = sql_query(
            in->link,
            "SELECT DISTINCT s.size FROM series s CROSS JOIN record r ON r.series = s.id "
            "AND r.config = ? WHERE s.kernel = ? AND s.device IN " DEVICES_BY_KEY,
            "iit", rows_config(in->link, failure->config, false), in->kernel, failure->keys.name);
        while (sql_next(in->link, rows)) {
            probe->query.size = rows_size(in->link, rows, 0);
            if ((reason_from_failure(failure, false) != NULL) != elsewhere) {
                TRY(add_exclusion(probe, elsewhere ? EXCLUSION_EXEMPTION : EXCLUSION_ONE_SIZE,
                                  exclusions));
            }
        }
    }
    probe->query.size = (shape){0};
    return elsewhere ? add_exclusion(probe, EXCLUSION_ALL_SIZES, exclusions) : HONE_OK;
}

/* What one failure excludes on any device and on its own, under no back end and under each. */
static hone_status add_failure_exclusions(const stored_failure *failure, query_state *probe,
                                          bool as_default, exclusion_list *exclusions) {
    for (size_t i = 0; i == 0 || backend_at(i - 1); i++) {
        const char *name = i == 0 ? "" : backend_at(i - 1)->name;
        probe->query.device = (device_identity){"", "", "", "", name, ""};
        probe->query.size = (shape){0};
        probe->keys = (device_keys){0};
        if (reason_from_failure(failure, as_default)) {
            TRY(add_exclusion(probe, EXCLUSION_ALL_SIZES, exclusions));
            continue;
        }
        probe->query.device = failure->series.device;
        probe->query.device.backend = name;
        probe->query.device.driver = "";
        probe->keys = failure->keys;
        TRY(add_device_exclusions(failure, probe, exclusions));
    }
    return HONE_OK;
}

hone_status exclusions_list(const query_state *asked, const char *config, const db_series *origin,
                            bool as_default, exclusion_list *exclusions) {
    query_state probe = *asked;
    stored_failure failure = {.asked = &probe, .config = config, .origin = origin};
    device_keys keys;
    device_keys_make(&origin->device, &keys);
    const bool for_others = as_default || name_may_be_cut(origin->device.name);
    for (const query_layer *in = asked->layers; in < asked->layers + LAYER_COUNT; in++) {
        const int64_t id = in->kernel ? rows_config(in->link, config, false) : 0;
        sqlite3_stmt *rows = !id ? NULL
                                 : sql_query(in->link, ALL_FAILURES, "iit", id, in->kernel,
                                             for_others ? "" : keys.name);
        while (next_failure(&failure, in->link, rows)) {
            TRY(add_failure_exclusions(&failure, &probe, as_default, exclusions));
        }
    }
    return HONE_OK;
}

hone_status exclusions_add_other_sizes(const query_state *asked, const shape *size,
                                       exclusion_list *exclusions) {
    query_state probe = *asked;
    for (size_t i = 0; i == 0 || backend_at(i - 1); i++) {
        const char *name = i == 0 ? "" : backend_at(i - 1)->name;
        probe.query.device = (device_identity){"", "", "", "", name, ""};
        probe.query.size = *size;
        TRY(add_exclusion(&probe, EXCLUSION_EXEMPTION, exclusions));
        probe.query.size = (shape){0};
        TRY(add_exclusion(&probe, EXCLUSION_EXEMPTION, exclusions));
        TRY(add_exclusion(&probe, EXCLUSION_ALL_SIZES, exclusions));
    }
    return HONE_OK;
}
