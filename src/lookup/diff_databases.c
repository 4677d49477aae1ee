#include "lookup/diff_databases.h"

#include "base/array.h"
#include "db/bulk.h"
#include "db/portfolios.h"

#include <stdlib.h>
#include <string.h>

/* Vendor, type and architecture are compared by their keys, as a lookup compares them. */
static int compare_queries(const snapshot_row *a, const snapshot_row *b) {
    snapshot_row rows[] = {*a, *b};
    device_keys keys[2];
    for (size_t i = 0; i < 2; i++) {
        device_keys_make(&rows[i].device, &keys[i]);
        rows[i].device.vendor = keys[i].vendor;
        rows[i].device.type = keys[i].type;
        rows[i].device.architecture = keys[i].architecture;
        rows[i].exact_only = false;
    }
    return snapshot_row_compare(&rows[0], &rows[1]);
}

static int compare_rows(const void *first, const void *second) {
    const snapshot_row *a = first;
    const snapshot_row *b = second;
    const int order = compare_queries(a, b);
    return order ? order : COMPARE(a->precedence, b->precedence);
}

/* The latest tuned of a device's portfolios for a class comes first. */
static hone_status add_portfolio(const db_series *series, const db_record *records, size_t count,
                                 void *context) {
    lookup_snapshot *table = context;
    if (!series_is_portfolio(series)) {
        return HONE_OK;
    }
    char summary[PORTFOLIO_SUMMARY_BYTES];
    portfolio_record_summarise(&records[count - 1], summary);
    db_series kept;
    TRY(series_copy(series, &table->pool, &kept));
    kept.device.driver = "";
    const char *config = arena_string(&table->pool, summary);
    REQUIRE_MEMORY(config);
    TRY(ARRAY_RESERVE(table->rows, table->capacity, table->count + 1));
    table->rows[table->count++] = (snapshot_row){kept.kernel,
                                                 kept.variant,
                                                 kept.device,
                                                 kept.size,
                                                 HONE_MATCH_DEVICE,
                                                 .config = config,
                                                 .precedence = SIZE_MAX - (size_t)kept.tuned_at};
    return HONE_OK;
}

hone_status diff_take_snapshot(hone_db *db, const char *kernel, lookup_snapshot *table) {
    TRY(snapshot_take(db, kernel, false, table));
    TRY(db_visit_all(db, kernel, add_portfolio, table));
    SORT(table->rows, table->count, compare_rows);
    size_t kept = 0;
    for (size_t i = 0; i < table->count; i++) {
        if (kept == 0 || compare_queries(&table->rows[kept - 1], &table->rows[i]) != 0) {
            table->rows[kept++] = table->rows[i];
        }
    }
    table->count = kept;
    return HONE_OK;
}

hone_status diff_snapshots(const lookup_snapshot *first, const lookup_snapshot *second,
                           diff_visitor visit, void *context) {
    for (size_t a = 0, b = 0; a < first->count || b < second->count;) {
        const int order = a == first->count    ? 1
                          : b == second->count ? -1
                                               : compare_queries(&first->rows[a], &second->rows[b]);
        const snapshot_row *row = order < 0 ? &first->rows[a] : &second->rows[b];
        const char *before = order <= 0 ? first->rows[a++].config : NULL;
        const char *after = order >= 0 ? second->rows[b++].config : NULL;
        if (!before || !after || strcmp(before, after) != 0) {
            TRY(visit(row, before, after, context));
        }
    }
    return HONE_OK;
}
