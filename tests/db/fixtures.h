/* Series and records for the database's tests. */
#ifndef DB_FIXTURES_H
#define DB_FIXTURES_H

#include "db/bulk.h"
#include "db/device_key.h"
#include "db/text_format.h"
#include "formats/export.h"
#include "lookup/fallback_levels.h"
#include "support/support.h"

#include <sqlite3.h>

static inline hone_db *open_db(const char *path) {
    hone_db *db = NULL;
    assert_ok(hone_db_open(path, &db));
    return db;
}

static inline shape size_of(const char *spelling) {
    shape size;
    assert_ok(shape_parse(spelling, &size));
    return size;
}

static inline device_identity gpu(const char *name, const char *vendor, const char *architecture) {
    return (device_identity){name, vendor, "gpu", architecture, "opencl", "1.0"};
}

static inline db_series series_at(const char *size) {
    return (db_series){.kernel = "scale",
                       .variant = "",
                       .fingerprint = "source",
                       .size = size_of(size),
                       .device = gpu("NVIDIA GeForce X", "NVIDIA Corporation", "SM9.0"),
                       .check = "check"};
}

/* Not known to be right at any other size. */
static inline db_record timed_here(const char *config, double time_ms) {
    return (db_record){.config = config,
                       .measured.time_ms.median = time_ms,
                       .measured.samples = 9,
                       .log = "",
                       .sketch = ""};
}

static inline db_record timed(const char *config, double time_ms) {
    db_record record = timed_here(config, time_ms);
    record.size_step = "1";
    return record;
}

static inline db_record failed(const char *config, hone_outcome outcome) {
    return (db_record){.config = config, .outcome = outcome, .log = "why", .sketch = ""};
}

#define STORE(db, series, ...)                                                                     \
    assert_ok(db_store((db), (series), (db_record[]){__VA_ARGS__},                                 \
                       sizeof((db_record[]){__VA_ARGS__}) / sizeof(db_record)))

/* As foreign results are: no source, back end, driver or check. */
static inline db_series imported(const char *name, const char *vendor, const char *architecture) {
    return (db_series){"scale", "", "", .device = {name, vendor, "GPU", architecture, "", ""},
                       .check = ""};
}

static inline void import_record(hone_db *db, db_series series, db_record record, bool replace) {
    db_import *import = NULL;
    db_import_counts counts;
    assert_ok(db_import_create(&import));
    assert_ok(db_import_add(&series, &record, import));
    assert_ok(db_import_commit(import, db, replace, &counts));
    db_import_release(import);
}

static inline void import_winner(hone_db *db, db_series series, const char *config) {
    import_record(db, series, timed_here(config, 0), false);
}

/* The caller frees it. */
static inline char *exported_text(hone_db *db, bool winners_only) {
    char *content = NULL;
    size_t bytes = 0;
    FILE *out = open_memstream(&content, &bytes);
    assert_ok(export_text(&(export_request){db, .winners_only = winners_only, .out = out}));
    assert_int_equal(fclose(out), 0);
    return content;
}

/* Such as "A=1 device near stale", or "none". Valid until the next call. */
static inline const char *ask(hone_db *db, const db_series *like) {
    static char summary[256];
    const lookup_query query = {like->kernel, like->variant, like->fingerprint, like->size,
                                .device = like->device};
    lookup_answer answer;
    assert_ok(lookup_resolve(db, &query, &answer));
    snprintf(summary, sizeof summary, "%s %s%s%s", hone_config_text(answer.config),
             match_name(answer.match), answer.exact_size ? "" : " near",
             answer.stale ? " stale" : "");
    const bool found = answer.config != NULL;
    hone_config_release(answer.config);
    return found ? summary : "none";
}

#define assert_answer(db, like, expected)                                                          \
    assert_string_equal(ask((db), (const db_series[]){like}), (expected))

static inline void run_sql(const char *path, const char *sql) {
    sqlite3 *file = NULL;
    assert_int_equal(sqlite3_open(path, &file), SQLITE_OK);
    assert_int_equal(sqlite3_exec(file, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(file);
}

/* Shuts out readers and writers until it is closed. */
static inline sqlite3 *hold_lock(const char *path) {
    sqlite3 *holder = NULL;
    assert_int_equal(sqlite3_open(path, &holder), SQLITE_OK);
    assert_int_equal(sqlite3_exec(holder, "BEGIN EXCLUSIVE", NULL, NULL, NULL), SQLITE_OK);
    return holder;
}

#endif
