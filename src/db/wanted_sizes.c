#include "db/wanted_sizes.h"

#include "base/array.h"
#include "db/handle.h"
#include "db/record_rows.h"

#include <stdlib.h>

static hone_status run_on(hone_db *db, const char *sql, const db_wanted *wanted, bool key_only) {
    const device_identity *device = &wanted->device;
    TRY(db_begin_write(db));
    sql_run(&db->user, sql, key_only ? "ttsttttt" : "ttsttttttt", wanted->kernel, wanted->variant,
            &wanted->size, device->name, device->vendor, device->type, device->architecture,
            device->backend, device->driver, wanted->problem);
    return db_end(db, HONE_OK);
}

hone_status db_record_wanted(hone_db *db, const db_wanted *wanted) {
    return run_on(db,
                  "INSERT INTO wanted(kernel, variant, size, name, vendor, type, architecture, "
                  "backend, driver, problem) VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?) "
                  "ON CONFLICT(kernel, variant, size, name, vendor, type, architecture, backend) "
                  "DO UPDATE SET driver = excluded.driver, problem = excluded.problem "
                  "WHERE excluded.problem NOT IN ('', problem)",
                  wanted, false);
}

hone_status db_clear_wanted(hone_db *db, const db_wanted *wanted) {
    bool exists = false;
    TRY(db_exists(db, &exists));
    if (!exists) {
        return HONE_OK;
    }
    if (wanted) {
        return run_on(db,
                      "DELETE FROM wanted WHERE (kernel, variant, size, name, vendor, type, "
                      "architecture, backend) = (?, ?, ?, ?, ?, ?, ?, ?)",
                      wanted, true);
    }
    TRY(db_begin_write(db));
    sql_script(&db->user, "DELETE FROM wanted");
    return db_end(db, HONE_OK);
}

typedef struct wanted_list {
    db_wanted *items;
    size_t count, capacity;
    arena pool;
} wanted_list;

static hone_status read_all(connection *link, wanted_list *list) {
    static const char sql[] =
        "SELECT kernel, variant, name, vendor, type, architecture, backend, driver, size, problem "
        "FROM wanted ORDER BY 1, 2, 3, 4, 5, 6, 7, length(size), size";
    sqlite3_stmt *rows = link->version ? sql_query(link, sql, "") : NULL;
    while (sql_next(link, rows)) {
        const db_series borrowed = {
            sql_text(link, rows, 0),  sql_text(link, rows, 1),    "",
            rows_size(link, rows, 8), rows_device(link, rows, 2), .check = ""};
        db_series copy;
        TRY(series_copy(&borrowed, &list->pool, &copy));
        const char *problem = arena_string(&list->pool, sql_text(link, rows, 9));
        REQUIRE_MEMORY(problem);
        TRY(ARRAY_RESERVE(list->items, list->capacity, list->count + 1));
        list->items[list->count++] =
            (db_wanted){copy.kernel, copy.variant, copy.size, copy.device, problem};
    }
    return HONE_OK;
}

hone_status db_visit_wanted(hone_db *db, db_wanted_visitor visit, void *context) {
    TRY(db_begin_read(db));
    wanted_list list = {0};
    hone_status status = db_end(db, read_all(&db->user, &list));
    for (size_t i = 0; status == HONE_OK && i < list.count; i++) {
        status = visit(&list.items[i], context);
    }
    free(list.items);
    arena_free(&list.pool);
    return status;
}
