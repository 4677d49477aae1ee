#include "db/store.h"

#include "base/clock.h"
#include "db/defaults.h"
#include "db/handle.h"
#include "db/rows.h"
#include "db/shipped.h"
#include "lookup/resolve.h"

/* Later than every series of the kernel, even within a millisecond or after the clock went back. */
static int64_t next_date(connection *link, const db_series *series) {
    const int64_t latest =
        sql_run(link, "SELECT max(tuned_at) FROM series WHERE kernel = ? AND fingerprint <> ''",
                "i", rows_kernel(link, series->kernel, series->variant, false));
    const int64_t now = clock_unix_ms();
    return now > latest ? now : latest + 1;
}

void store_records(connection *link, const db_series *series, const db_record *records,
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
    bool final_round = false;
    for (size_t i = 0; i < count; i++) {
        TRY(record_validate(&records[i]));
        final_round |= records[i].confirmed;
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
    db->unsettled = !final_round;
    db->revision++;
    return db_end(db, final_round ? defaults_settle(&db->user) : HONE_OK);
}

hone_status db_remove_series(hone_db *db, const db_series *series) {
    TRY(db_begin_write(db));
    rows_remove_series(&db->user, rows_series(&db->user, series, false), series);
    db->revision++;
    return db_end(db, defaults_settle(&db->user));
}

hone_status db_settle(hone_db *db) {
    bool exists = false;
    TRY(db_exists(db, &exists));
    if (!exists) {
        return HONE_OK;
    }
    TRY(db_begin_write(db));
    db->unsettled = false;
    db->revision++;
    return db_end(db, defaults_settle(&db->user));
}

hone_status db_visit_series(hone_db *db, const db_series *series, db_visitor visit, void *context) {
    TRY(db_begin_read(db));
    const int64_t id = rows_series(&db->user, series, false);
    sqlite3_stmt *rows = id ? sql_query(&db->user, SELECT_SERIES "WHERE s.id = ?", "i", id) : NULL;
    return db_end(db, rows_visit(&db->user, rows, visit, context));
}

static hone_status visit_layer(connection *link, const char *kernel, const char *variant,
                               db_visitor visit, void *context) {
    const int64_t id = rows_kernel(link, kernel, variant, false);
    sqlite3_stmt *rows =
        id ? sql_query(link, SELECT_SERIES "WHERE s.kernel = ? ORDER BY s.id", "i", id) : NULL;
    return rows_visit(link, rows, visit, context);
}

static hone_status visit_variant(hone_db *db, const char *kernel, const char *variant,
                                 db_visitor visit, void *context) {
    TRY(db_begin_read(db));
    TRY(db_end(db, visit_layer(&db->user, kernel, variant, visit, context)));
    connection *shipped = NULL;
    TRY(shipped_begin(kernel, variant, &shipped));
    return shipped_end(visit_layer(shipped, kernel, variant, visit, context));
}

hone_status db_visit_kernel(hone_db *db, const char *kernel, db_visitor visit, void *context) {
    string_set variants = {0};
    hone_status status = lookup_list_names(db, kernel, true, &variants);
    for (size_t i = 0; status == HONE_OK && i < variants.count; i++) {
        status = visit_variant(db, kernel, variants.strings[i], visit, context);
    }
    string_set_free(&variants);
    return status;
}
