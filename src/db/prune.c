#include "db/prune.h"

#include "base/array.h"
#include "db/group_defaults.h"
#include "db/handle.h"
#include "db/record_rows.h"

#include <stdlib.h>
#include <string.h>

static bool belongs_to(const char *name, const char *kernel) {
    const size_t length = strlen(kernel);
    return strncmp(name, kernel, length) == 0 &&
           (!name[length] || strcmp(name + length, DB_BATCH_SUFFIX) == 0 ||
            strcmp(name + length, DB_PORTFOLIO_SUFFIX) == 0 ||
            strcmp(name + length, DB_TIMINGS_SUFFIX) == 0);
}

bool db_filter_passes(const db_filter *filter, const db_series *series) {
    if ((filter->kernel && !belongs_to(series->kernel, filter->kernel)) ||
        (filter->variant && strcmp(filter->variant, series->variant) != 0)) {
        return false;
    }
    const device_identity named = {.name = filter->device ? filter->device : "",
                                   .vendor = "",
                                   .type = "",
                                   .architecture =
                                       filter->architecture ? filter->architecture : ""};
    device_keys wanted;
    device_keys keys;
    device_keys_make(&named, &wanted);
    device_keys_make(&series->device, &keys);
    cut_name cut;
    return (!filter->device || strcmp(wanted.name, keys.name) == 0 ||
            (cut_name_make(&named, &cut) && strcmp(cut.spelling, series->device.name) == 0)) &&
           (!filter->architecture || strcmp(wanted.architecture, keys.architecture) == 0);
}

/* Without the current source to go by, the latest tuned may be an old release's on another user's
 * device, which must not cost this device its results. */
static bool has_old_source(connection *link, int64_t kernel, const db_series *series,
                           const char *current) {
    static const char anywhere[] =
        "SELECT fingerprint <> ? FROM series WHERE kernel = ? AND fingerprint <> '' "
        "ORDER BY tuned_at DESC, fingerprint DESC LIMIT 1";
    static const char here[] =
        "SELECT s.fingerprint <> ? FROM device d CROSS JOIN series s ON s.device = d.id "
        "WHERE d.name = ? AND d.architecture = ? AND s.kernel = ? AND s.fingerprint <> '' "
        "ORDER BY s.tuned_at DESC, s.fingerprint DESC LIMIT 1";
    if (current) {
        return strcmp(series->fingerprint, current) != 0;
    }
    return sql_run(link, anywhere, "ti", series->fingerprint, kernel) &&
           sql_run(link, here, "ttti", series->fingerprint, series->device.name,
                   series->device.architecture, kernel);
}

static bool is_stale(connection *link, const db_series *series, const char *current) {
    static const char other_driver[] =
        "SELECT d.driver <> ? FROM device d CROSS JOIN series s ON s.device = d.id "
        "WHERE d.name = ? AND d.architecture = ? AND d.backend = ? AND s.kernel = ? "
        "AND s.fingerprint = ? ORDER BY s.tuned_at DESC LIMIT 1";
    const device_identity *device = &series->device;
    const int64_t kernel = rows_kernel(link, series->kernel, series->variant, false);
    return *series->fingerprint &&
           (has_old_source(link, kernel, series, current) ||
            sql_run(link, other_driver, "ttttit", device->driver, device->name,
                    device->architecture, device->backend, kernel, series->fingerprint));
}

/* A new driver does not mend a kernel, so what was wrong under an old one must stay excluded. */
static bool keeps_wrong_records(connection *link, int64_t id, const db_series *series,
                                const char *current) {
    const int64_t kernel = rows_kernel(link, series->kernel, series->variant, false);
    return *series->fingerprint && !has_old_source(link, kernel, series, current) &&
           sql_run(link, "SELECT 1 FROM record WHERE series = ? AND outcome = ?", "ib", id,
                   (int)HONE_OUTCOME_WRONG);
}

typedef struct pruned_series {
    int64_t id;
    bool keeps_wrong;
} pruned_series;

typedef struct prune_list {
    pruned_series *items; /* by ascending id */
    size_t count, capacity;
} prune_list;

static int compare_ids(const void *a, const void *b) {
    return COMPARE(((const pruned_series *)a)->id, ((const pruned_series *)b)->id);
}

static hone_status add_to_list(prune_list *list, int64_t id, bool keeps_wrong) {
    TRY(ARRAY_RESERVE(list->items, list->capacity, list->count + 1));
    list->items[list->count++] = (pruned_series){id, keeps_wrong};
    return HONE_OK;
}

static bool is_among(int64_t id, const pruned_series *items, size_t count) {
    return bsearch(&(pruned_series){.id = id}, items, count, sizeof *items, compare_ids) != NULL;
}

/* Whether a source's own default loses its last device, or the last that had its configuration. */
static bool loses_support(connection *link, int64_t id, const db_series *own,
                          const pruned_series *items, size_t count) {
    device_keys keys;
    device_keys_make(&own->device, &keys);
    const hone_match level = device_keys_level(&keys);
    char scope[SCOPE_BYTES];
    device_keys_scope(&keys, level, scope);
    sqlite3_stmt *rows = sql_query(
        link,
        "SELECT " SERIES_COLUMNS
        ", EXISTS(SELECT 1 FROM record WHERE series = s.id AND outcome = 0 "
        "AND config IN (SELECT config FROM record WHERE series = ?)) FROM series s" SERIES_JOINS
        "WHERE s.kernel = ? AND s.size = ? AND d.name_key <> ''",
        "iis", id, rows_kernel(link, own->kernel, own->variant, false), &own->size);
    bool member[2] = {false, false}; /* among the kept, and among the removed */
    bool supporter[2] = {false, false};
    db_series series;
    for (int64_t other = 0; rows_next_series(link, rows, &other, &series);) {
        char other_scope[SCOPE_BYTES];
        device_keys_make(&series.device, &keys);
        if (device_keys_scope(&keys, level, other_scope) && strcmp(scope, other_scope) == 0) {
            const bool removed = is_among(other, items, count);
            member[removed] = true;
            supporter[removed] |= sqlite3_column_int(rows, SERIES_COLUMN_COUNT) != 0;
        }
    }
    return (member[1] && !member[0]) || (supporter[1] && !supporter[0]);
}

static hone_status choose(connection *link, const db_filter *filter, bool only_stale,
                          prune_list *list) {
    db_series series;
    sqlite3_stmt *rows = sql_query(link, SELECT_SERIES "ORDER BY s.id", "");
    for (int64_t id = 0; rows_next_series(link, rows, &id, &series);) {
        if (db_filter_passes(filter, &series) &&
            (!only_stale || is_stale(link, &series, filter->source))) {
            TRY(add_to_list(list, id,
                            only_stale && keeps_wrong_records(link, id, &series, filter->source)));
        }
    }
    const size_t chosen = list->count;
    rows = chosen ? sql_query(link, SELECT_SERIES "WHERE d.name_key = ''", "") : NULL;
    for (int64_t id = 0; chosen && rows_next_series(link, rows, &id, &series);) {
        if (!is_among(id, list->items, chosen) &&
            loses_support(link, id, &series, list->items, chosen)) {
            TRY(add_to_list(list, id, false));
        }
    }
    return HONE_OK;
}

static hone_status remove_all(connection *link, const prune_list *list, bool dry_run,
                              db_prune_counts *counts) {
    for (const pruned_series *one = list->items; one && one < list->items + list->count; one++) {
        const int kept = one->keeps_wrong ? (int)HONE_OUTCOME_WRONG : -1;
        const size_t records =
            (size_t)sql_run(link, "SELECT count(*) FROM record WHERE series = ? AND outcome <> ?",
                            "ib", one->id, kept);
        counts->records += records;
        counts->series += records > 0;
        db_series series;
        if (dry_run || !rows_get_series(link, one->id, &series)) {
            continue;
        }
        if (one->keeps_wrong) {
            rows_outdate_defaults(link, &series);
            sql_run(link, "DELETE FROM record WHERE series = ? AND outcome <> ?", "ib", one->id,
                    kept);
        } else {
            rows_remove_series(link, one->id, &series);
        }
    }
    if (!dry_run && list->count > 0) {
        TRY(defaults_update(link));
        rows_remove_unused(link);
    }
    return HONE_OK;
}

hone_status db_prune(hone_db *db, const db_filter *filter, bool only_stale, bool dry_run,
                     db_prune_counts *counts) {
    *counts = (db_prune_counts){0};
    bool exists = false;
    TRY(db_exists(db, &exists));
    if (!exists) {
        return HONE_OK;
    }
    TRY(dry_run ? db_begin_read(db) : db_begin_write(db));
    connection_verify(&db->user);
    prune_list list = {0};
    hone_status status = choose(&db->user, filter, only_stale, &list);
    status = status == HONE_OK ? remove_all(&db->user, &list, dry_run, counts) : status;
    free(list.items);
    db->revision++;
    return db_end(db, status);
}
