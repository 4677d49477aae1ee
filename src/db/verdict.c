#include "db/inquiry.h"

#include "db/rows.h"

#include <string.h>

typedef struct charge {
    const inquiry *asked;
    const char *config;
    const db_series *origin;
    db_series failed;
    device_keys keys; /* of the device that it failed on */
    hone_outcome outcome;
} charge;

static bool same(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

/* Whether a correct run in a later series answers the charge. */
static bool acquits(const charge *against, const db_series *later, bool any_source) {
    const db_series *failed = &against->failed;
    const inquiry *asked = against->asked;
    const char *backend = asked->query.device.backend;
    device_keys keys;
    keys_make(&later->device, &keys);
    const bool same_source = same(later->fingerprint, failed->fingerprint);
    const bool same_backend = same(later->device.backend, failed->device.backend);
    if (!keys_same_hardware(&keys, &against->keys) ||
        !(same_source || any_source || same(later->fingerprint, asked->source)) ||
        !(same_backend ||
          same(later->device.backend, *backend ? backend : against->origin->device.backend))) {
        return false;
    }
    if (against->outcome != HONE_OUTCOME_WRONG) {
        return true;
    }
    /* What passes the very test that it has also failed is wrong some of the time. */
    const bool same_test = same_source && same_backend && same(later->check, failed->check) &&
                           same(later->device.driver, failed->device.driver) &&
                           shape_equal(&later->size, &failed->size);
    return *later->check && !same_test;
}

static bool acquitted_at(const charge *against, const shape *size, bool any_source) {
    char spelling[SHAPE_TEXT_BYTES];
    shape_format(size, spelling);
    for (size_t i = 0; i < LAYER_COUNT; i++) {
        const layer *in = &against->asked->layers[i];
        if (!in->kernel) {
            continue;
        }
        sqlite3_stmt *rows = sql_query(
            in->link,
            SELECT_SERIES "WHERE s.kernel = ? AND s.size = ? AND s.device IN " DEVICES_BY_KEY
                          " AND s.tuned_at > ? AND EXISTS(SELECT 1 FROM record "
                          "WHERE series = s.id AND config = ? AND outcome = 0)",
            "ittii", in->kernel, spelling, against->keys.name, against->failed.tuned_at,
            rows_config(in->link, against->config, false));
        db_series later;
        for (int64_t id = 0; rows_next_series(in->link, rows, &id, &later);) {
            if (acquits(against, &later, any_source)) {
                return true;
            }
        }
    }
    return false;
}

static const char *weigh(const charge *against, bool as_default) {
    const chain_query *query = &against->asked->query;
    const db_series *failed = &against->failed;
    const bool here = keys_same_hardware(&against->keys, &against->asked->keys);
    const bool this_source =
        *failed->fingerprint && same(failed->fingerprint, against->asked->source);
    if (against->outcome != HONE_OUTCOME_WRONG) {
        const bool applies =
            here && this_source && same(failed->device.backend, query->device.backend) &&
            same(failed->device.driver, query->device.driver) &&
            (against->outcome == HONE_OUTCOME_COMPILE || shape_equal(&failed->size, &query->size));
        return applies && !acquitted_at(against, &failed->size, false) &&
                       !acquitted_at(against, &query->size, false)
                   ? "it failed on this device"
                   : NULL;
    }
    if (here && (this_source || same(failed->fingerprint, against->origin->fingerprint)) &&
        !acquitted_at(against, &failed->size, false) &&
        !acquitted_at(against, &query->size, false)) {
        return "it gave wrong results on this device";
    }
    return as_default && !acquitted_at(against, &failed->size, true) ? "it has given wrong results"
                                                                     : NULL;
}

const char *verdict_against(const inquiry *asked, const char *config, const db_series *origin,
                            bool as_default) {
    static const char sql[] =
        "SELECT " SERIES_COLUMNS ", r.outcome FROM record r INDEXED BY record_failed "
        "CROSS JOIN series s ON s.id = r.series" SERIES_JOINS
        "WHERE r.config = ? AND r.outcome <> 0 AND s.kernel = ? AND (r.outcome = ? OR d.name_key = "
        "?)";
    charge against = {.asked = asked, .config = config, .origin = origin};
    for (size_t i = 0; i < LAYER_COUNT; i++) {
        const layer *in = &asked->layers[i];
        if (!in->kernel) {
            continue;
        }
        sqlite3_stmt *rows =
            sql_query(in->link, sql, "iibt", rows_config(in->link, config, false), in->kernel,
                      as_default ? HONE_OUTCOME_WRONG : -1, asked->keys.name);
        for (int64_t id = 0; rows_next_series(in->link, rows, &id, &against.failed);) {
            against.outcome = (hone_outcome)sqlite3_column_int(rows, SERIES_COLUMN_COUNT);
            keys_make(&against.failed.device, &against.keys);
            const char *verdict = weigh(&against, as_default);
            if (verdict) {
                return verdict;
            }
        }
    }
    return NULL;
}
