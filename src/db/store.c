#include "db/store.h"

#include "base/clock.h"
#include "db/handle.h"
#include "db/rows.h"

/* Later than every series of the kernel, even within a millisecond or after the clock went back. */
static int64_t next_date(connection *link, const db_series *series) {
    const int64_t latest =
        sql_run(link, "SELECT max(tuned_at) FROM series WHERE kernel = ? AND fingerprint <> ''",
                "i", rows_kernel(link, series->kernel, series->variant, false));
    const int64_t now = clock_unix_ms();
    return now > latest ? now : latest + 1;
}

static void store_records(connection *link, const db_series *series, const db_record *records,
                          size_t count) {
    const int64_t id = rows_series(link, series, count > 0);
    if (!id) {
        return;
    }
    int64_t date = next_date(link, series);
    int64_t last_position = sql_run(link, "SELECT last_position FROM series WHERE id = ?", "i", id);
    for (size_t i = 0; i < count; i++) {
        const int64_t config = rows_config(link, records[i].config, true);
        db_record fresh = records[i];
        db_record stored;
        const bool known = rows_get_record(link, id, config, &stored);
        if (!known || record_replaces(&fresh, &stored)) {
            fresh.position = known ? stored.position : ++last_position;
            rows_put_record(link, id, config, &fresh);
        }
        date = fresh.measured_at > date ? fresh.measured_at : date;
    }
    rows_advance_series(link, id, date, last_position);
    rows_outdate_defaults(link, series);
}

hone_status db_store(hone_db *db, const db_series *series, const db_record *records, size_t count) {
    for (size_t i = 0; i < count; i++) {
        TRY(record_validate(&records[i]));
    }
    bool worthwhile = count > 0;
    if (!worthwhile) {
        TRY(db_exists(db, &worthwhile));
    }
    if (!worthwhile) {
        return HONE_OK;
    }
    TRY(db_begin_write(db));
    store_records(&db->user, series, records, count);
    db->unsettled = true;
    db->revision++;
    return db_end(db, HONE_OK);
}

hone_status db_visit_series(hone_db *db, const db_series *series, db_visitor visit, void *context) {
    TRY(db_begin_read(db));
    const int64_t id = rows_series(&db->user, series, false);
    sqlite3_stmt *rows = id ? sql_query(&db->user, SELECT_SERIES "WHERE s.id = ?", "i", id) : NULL;
    return db_end(db, rows_visit(&db->user, rows, true, visit, context));
}

hone_status db_visit_kernel(hone_db *db, const char *kernel, db_visitor visit, void *context) {
    static const char sql[] =
        SELECT_SERIES "WHERE s.kernel IN (SELECT id FROM kernel WHERE name = ?) ORDER BY s.id";
    TRY(db_begin_read(db));
    sqlite3_stmt *rows = db->user.version ? sql_query(&db->user, sql, "t", kernel) : NULL;
    return db_end(db, rows_visit(&db->user, rows, true, visit, context));
}
