#include "db/import.h"

#include "base/array.h"
#include "db/defaults.h"
#include "db/handle.h"
#include "db/names.h"
#include "db/rows.h"
#include "db/string_set.h"
#include "db/tunings.h"

#include <stdlib.h>
#include <string.h>

typedef struct staged_record {
    db_record record;
    size_t config;
    struct staged_record *next;
} staged_record;

typedef struct staged_series {
    db_series series;
    bool nameless, afresh;
    int64_t last_position;
    staged_record *first, *last;
} staged_series;

struct db_import {
    string_set keys; /* of `series`, in the same order */
    staged_series *series;
    size_t capacity;
    staged_series *latest;
    string_set configs;
    text key;
    arena pool;
};

hone_status db_import_create(db_import **import) {
    *import = calloc(1, sizeof **import);
    return *import ? HONE_OK : FAIL_MEMORY();
}

void db_import_release(db_import *import) {
    if (import) {
        string_set_free(&import->keys);
        string_set_free(&import->configs);
        text_free(&import->key);
        arena_free(&import->pool);
        free(import->series);
        free(import);
    }
}

bool import_is_empty(const db_import *import) {
    return import->keys.count == 0;
}

static bool is_nameless(const db_series *series) {
    device_keys keys;
    keys_make(&series->device, &keys);
    return keys_level(&keys) != HONE_MATCH_DEVICE;
}

static bool is_untimed_winner(const db_record *record) {
    return record->outcome == HONE_OUTCOME_OK && record->time_ms == 0;
}

static hone_status check_record(const db_series *series, bool nameless, const db_record *record) {
    TRY(record_validate(record));
    if (!*series->kernel) {
        return FAIL(HONE_ERROR_INPUT, "the kernel has no name");
    }
    if (nameless && !is_untimed_winner(record)) {
        return FAIL(HONE_ERROR_INPUT, "a measurement needs the name of its device");
    }
    return figure_validate("date", (double)series->tuned_at);
}

hone_status db_import_check(const db_series *series, const db_record *record, void *context) {
    (void)context;
    TRY(check_record(series, is_nameless(series), record));
    hone_config *config = NULL;
    const hone_status status = hone_config_parse(record->config, &config);
    hone_config_release(config);
    return status;
}

static hone_status stage_config(db_import *import, const char *spelling, size_t *index) {
    hone_config *config = NULL;
    if (!string_set_has(&import->configs, spelling)) {
        TRY(hone_config_parse(spelling, &config));
        spelling = hone_config_text(config);
    }
    const hone_status status = string_set_add(&import->configs, spelling, index);
    hone_config_release(config);
    return status;
}

static hone_status stage_series(db_import *import, const db_series *series) {
    import->latest = NULL;
    text_clear(&import->key);
    tunings_format_series(series, &import->key);
    TRY(text_status(&import->key));
    if (!string_set_has(&import->keys, text_string(&import->key))) {
        TRY(ARRAY_RESERVE(import->series, import->capacity, import->keys.count + 1));
        staged_series *added = &import->series[import->keys.count];
        *added = (staged_series){.nameless = is_nameless(series)};
        TRY(series_copy(series, &import->pool, &added->series));
    }
    size_t index = 0;
    TRY(string_set_add(&import->keys, text_string(&import->key), &index));
    import->latest = &import->series[index];
    return HONE_OK;
}

static int64_t larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}

hone_status db_import_add(const db_series *series, const db_record *record, void *import) {
    db_import *into = import;
    const bool same = into->latest && db_series_equal(&into->latest->series, series);
    TRY(check_record(series, same ? into->latest->nameless : is_nameless(series), record));
    staged_record *added = arena_allocate(&into->pool, 1, sizeof *added);
    if (!added) {
        return FAIL_MEMORY();
    }
    TRY(stage_config(into, record->config, &added->config));
    db_record unnamed = *record;
    unnamed.config = "";
    TRY(record_copy(&unnamed, &into->pool, &added->record));
    if (!same) {
        TRY(stage_series(into, series));
    }
    staged_series *owner = into->latest;
    if (record->position == 0 && !is_untimed_winner(record)) {
        added->record.position = owner->last_position + 1;
    }
    owner->last_position = larger(owner->last_position, added->record.position);
    owner->series.tuned_at =
        larger(owner->series.tuned_at, larger(series->tuned_at, record->measured_at));
    *(owner->last ? &owner->last->next : &owner->first) = added;
    owner->last = added;
    return HONE_OK;
}

void db_import_start_afresh(db_import *import) {
    if (import->latest) {
        import->latest->afresh = true;
    }
}

static hone_status add_series(const db_series *series, const db_record *records, size_t count,
                              void *import) {
    for (size_t i = 0; i < count; i++) {
        TRY(db_import_add(series, &records[i], import));
    }
    return HONE_OK;
}

hone_status db_import_database(db_import *import, hone_db *source) {
    return db_visit_all(source, NULL, add_series, import);
}

static bool supersedes(const db_series *fresh, const device_keys *keys, const db_series *stored) {
    device_keys stored_keys;
    keys_make(&stored->device, &stored_keys);
    const hone_match level = keys_level(keys);
    if (level != HONE_MATCH_DEVICE) {
        char scope[SCOPE_BYTES];
        char stored_scope[SCOPE_BYTES];
        return keys_level(&stored_keys) == level && keys_scope(keys, level, scope) &&
               keys_scope(&stored_keys, level, stored_scope) && strcmp(scope, stored_scope) == 0;
    }
    /* Several GPUs may share a name, and a result with no architecture is not for all of them. */
    return keys_same_hardware(keys, &stored_keys) &&
           (*keys->architecture || !*stored_keys.architecture) &&
           (!*stored->device.backend || strcmp(stored->device.backend, fresh->device.backend) == 0);
}

/* A `spelling` of NULL is any. */
static size_t remove_named(connection *link, const db_series *fresh, const device_keys *keys,
                           const char *spelling) {
    char size[SHAPE_TEXT_BYTES];
    shape_format(&fresh->size, size);
    sqlite3_stmt *rows = sql_query(
        link,
        SELECT_SERIES "WHERE s.kernel = ? AND s.size IN (?, '') AND s.device IN " DEVICES_BY_KEY,
        "itt", rows_kernel(link, fresh->kernel, fresh->variant, false), size, keys->name);
    size_t removed = 0;
    db_series stored;
    for (int64_t id = 0; rows_next_series(link, rows, &id, &stored);) {
        if (supersedes(fresh, keys, &stored) &&
            (!spelling || strcmp(spelling, stored.device.name) == 0)) {
            removed += rows_remove_series(link, id, &stored);
        }
    }
    return removed;
}

static size_t remove_superseded(connection *link, const db_series *fresh) {
    device_keys keys;
    keys_make(&fresh->device, &keys);
    const size_t removed = remove_named(link, fresh, &keys, NULL);
    cut_name cut;
    return cut_name_make(&fresh->device, &cut) && *cut.keys.name
               ? removed + remove_named(link, fresh, &cut.keys, cut.spelling)
               : removed;
}

static void write_record(connection *link, int64_t series, int64_t config, db_record record,
                         db_import_counts *counts) {
    db_record stored;
    if (!rows_get_record(link, series, config, &stored)) {
        rows_put_record(link, series, config, &record);
        counts->added++;
        return;
    }
    if (record.position == 0 || (stored.position > 0 && stored.position < record.position)) {
        record.position = stored.position;
    }
    if (record_outranks(&record, &stored)) {
        rows_put_record(link, series, config, &record);
        counts->updated++;
        return;
    }
    if (record.position != stored.position) {
        sql_run(link, "UPDATE record SET position = ? WHERE series = ? AND config = ?", "iii",
                record.position, series, config);
    }
    counts->unchanged++;
}

hone_status import_write(const db_import *import, connection *link, bool replace,
                         db_import_counts *counts) {
    int64_t *config_ids = calloc(import->configs.count + 1, sizeof *config_ids);
    if (!config_ids) {
        return FAIL_MEMORY();
    }
    for (size_t i = 0; replace && i < import->keys.count; i++) {
        counts->removed += remove_superseded(link, &import->series[i].series);
    }
    for (size_t i = 0; i < import->configs.count; i++) {
        config_ids[i] = rows_config(link, import->configs.strings[i], true);
    }
    for (size_t i = 0; i < import->keys.count; i++) {
        const staged_series *staged = &import->series[i];
        const int64_t former = staged->afresh ? rows_series(link, &staged->series, false) : 0;
        if (former) {
            counts->removed += rows_remove_series(link, former, &staged->series);
        }
        const int64_t id = rows_series(link, &staged->series, true);
        for (const staged_record *one = staged->first; one; one = one->next) {
            write_record(link, id, config_ids[one->config], one->record, counts);
        }
        rows_advance_series(link, id, staged->series.tuned_at, staged->last_position);
        rows_outdate_defaults(link, &staged->series);
    }
    free(config_ids);
    TRY(defaults_settle(link));
    if (counts->removed > 0) {
        rows_remove_unused(link);
    }
    return HONE_OK;
}

hone_status db_import_commit(db_import *import, hone_db *db, bool replace,
                             db_import_counts *counts) {
    *counts = (db_import_counts){0};
    if (import_is_empty(import)) {
        return HONE_OK;
    }
    TRY(db_begin_write(db));
    connection_verify(&db->user);
    db->revision++;
    return db_end(db, import_write(import, &db->user, replace, counts));
}
