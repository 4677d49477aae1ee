/* Visiting every series with its records, in a private copy of the database. */
#include "db/bulk.h"

#include "base/array.h"
#include "db/handle.h"
#include "db/record_rows.h"

#include <stdlib.h>

typedef struct series_records {
    db_record *records;
    size_t count, capacity;
    arena pool;
} series_records;

static hone_status read_records(connection *link, int64_t series, series_records *into) {
    arena_free(&into->pool);
    into->count = 0;
    sqlite3_stmt *rows =
        sql_query(link, SELECT_RECORDS(link, "WHERE r.series = ? ORDER BY c.text"), "i", series);
    for (db_record record; rows_next_record(link, rows, &record); into->count++) {
        TRY(ARRAY_RESERVE(into->records, into->capacity, into->count + 1));
        TRY(record_copy(&record, &into->pool, &into->records[into->count]));
    }
    return HONE_OK;
}

static hone_status visit_copy(connection *link, const char *kernel, db_series_visitor visit,
                              void *context, const bool *done) {
    static const char sql[] =
        SELECT_SERIES "WHERE ?1 OR k.name IN (?2, ?2 || '" DB_BATCH_SUFFIX "', "
                      "?2 || '" DB_PORTFOLIO_SUFFIX "', ?2 || '" DB_TIMINGS_SUFFIX "') "
                      "ORDER BY k.name, k.variant, d.name, d.vendor, d.type, "
                      "d.architecture, d.backend, d.driver, s.size, s.fingerprint, s.checked_by, "
                      "s.cold_cache DESC";
    TRY(connection_read(link));
    sqlite3_stmt *rows =
        link->version ? sql_query(link, sql, "bt", !kernel, kernel ? kernel : "") : NULL;
    series_records one = {0};
    hone_status status = HONE_OK;
    db_series series;
    for (int64_t id = 0;
         status == HONE_OK && !*done && rows_next_series(link, rows, &id, &series);) {
        status = read_records(link, id, &one);
        if (status == HONE_OK && one.count > 0 && !link->failure) {
            status = visit(&series, one.records, one.count, context);
        }
    }
    free(one.records);
    arena_free(&one.pool);
    return connection_end(link, status);
}

/* The visitor may wait for a pager or a pipe, so it must hold no lock on the file. */
hone_status db_visit_until(hone_db *db, const char *kernel, db_series_visitor visit, void *context,
                           const bool *done) {
    TRY(db_begin_read(db));
    connection copy;
    hone_status status = db_end(db, connection_copy(&db->user, &copy));
    status = status == HONE_OK ? visit_copy(&copy, kernel, visit, context, done) : status;
    connection_close(&copy);
    return status;
}

hone_status db_visit_all(hone_db *db, const char *kernel, db_series_visitor visit, void *context) {
    return db_visit_until(db, kernel, visit, context, &(bool){false});
}
