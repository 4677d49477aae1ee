#include "db/import.h"

#include "base/array.h"
#include "db/device_key.h"
#include "db/portfolios.h"
#include "db/text_format.h"

#include <stdlib.h>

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

static hone_status check_record(const db_series *series, bool nameless, const db_record *record) {
    TRY(record_validate(record));
    if (!*series->kernel) {
        return FAIL(HONE_ERROR_INPUT, "the kernel has no name");
    }
    TRY(series_is_portfolio(series) ? portfolio_record_validate(record) : HONE_OK);
    if (nameless && !record_is_untimed_winner(record)) {
        return FAIL(HONE_ERROR_INPUT, "a measurement needs the name of its device");
    }
    return figure_validate("date", (double)series->tuned_at);
}

hone_status db_import_check(const db_series *series, const db_record *record, void *context) {
    (void)context;
    TRY(check_record(series, device_is_nameless(&series->device), record));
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
        *added = (staged_series){.nameless = device_is_nameless(&series->device)};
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
    TRY(check_record(series, same ? into->latest->nameless : device_is_nameless(&series->device),
                     record));
    staged_record *added = arena_allocate(&into->pool, 1, sizeof *added);
    REQUIRE_MEMORY(added);
    TRY(stage_config(into, record->config, &added->config));
    db_record unnamed = *record;
    unnamed.config = "";
    TRY(record_copy(&unnamed, &into->pool, &added->record));
    if (!same) {
        TRY(stage_series(into, series));
    }
    staged_series *owner = into->latest;
    if (record->position == 0 && !record_is_untimed_winner(record)) {
        added->record.position = owner->last_position + 1;
    }
    owner->last_position = larger(owner->last_position, added->record.position);
    owner->series.tuned_at =
        larger(owner->series.tuned_at, larger(series->tuned_at, record->measured_at));
    *(owner->last ? &owner->last->next : &owner->first) = added;
    owner->last = added;
    owner->count++;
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
