/* Series and records for the database's tests. */
#ifndef DB_FIXTURES_H
#define DB_FIXTURES_H

#include "db/store.h"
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

static inline db_record timed(const char *config, double time_ms) {
    return (db_record){.config = config, .time_ms = time_ms, .samples = 9, .log = "", .sketch = ""};
}

static inline db_record failed(const char *config, hone_outcome outcome) {
    return (db_record){.config = config, .outcome = outcome, .log = "why", .sketch = ""};
}

#define STORE(db, series, ...)                                                                     \
    assert_ok(db_store((db), (series), (db_record[]){__VA_ARGS__},                                 \
                       sizeof((db_record[]){__VA_ARGS__}) / sizeof(db_record)))

static inline void run_sql(const char *path, const char *sql) {
    sqlite3 *file = NULL;
    assert_int_equal(sqlite3_open(path, &file), SQLITE_OK);
    assert_int_equal(sqlite3_exec(file, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(file);
}

#endif
