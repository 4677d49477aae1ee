#include "lookup/nearest_sizes.h"

#include "base/array.h"
#include "db/record_rows.h"
#include "db/size_distance.h"

#include <math.h>
#include <stdlib.h>

/* Each ring reaches four times as far as the one before. The last takes all that is left. */
enum {
    FIRST_REACH = DISTANCE_DOUBLING / 1024,
    RINGS = 10,
    ROUNDING = 8
};

static int compare_stored_sizes(const void *first, const void *second) {
    const stored_size *a = first;
    const stored_size *b = second;
    int order = COMPARE(a->distance, b->distance);
    order = order ? order : size_compare(&a->size, &b->size);
    return order ? order : a->layer - b->layer;
}

static sqlite3_stmt *query_volumes(const nearest_sizes *sizes, const query_layer *in, int64_t low,
                                   int64_t high) {
    if (sizes->scope) {
        return sql_query(in->link,
                         "SELECT size, 0 FROM ranking INDEXED BY ranking_by_scope "
                         "WHERE kernel = ? AND scope = ? AND volume BETWEEN ? AND ?",
                         "itii", in->kernel, sizes->scope, low, high);
    }
    return sql_query(in->link,
                     "SELECT size, id FROM series INDEXED BY series_by_device WHERE kernel = ? "
                     "AND device IN " DEVICES_BY_KEY " AND volume BETWEEN ? AND ?",
                     "itii", in->kernel, sizes->name, low, high);
}

/* Sizes within a distance d have volumes within d times the root of the rank, and those are
 * indexed. */
static hone_status read_ring(nearest_sizes *sizes) {
    const shape *size = &sizes->asked->query.size;
    const int64_t inner = sizes->rings == 0 ? -1 : sizes->reach;
    sizes->reach = inner < 0 ? 0 : inner == 0 ? FIRST_REACH : inner * 4;
    int64_t low = 0;
    int64_t high = INT64_MAX;
    if (++sizes->rings == RINGS) {
        sizes->reach = INT64_MAX;
    } else {
        const int64_t span = llround((double)sizes->reach * sqrt((double)size->rank)) + ROUNDING;
        low = size_volume(size) - span;
        high = size_volume(size) + span;
    }
    sizes->count = sizes->taken = 0;
    for (int i = 0; i < LAYER_COUNT; i++) {
        const query_layer *in = &sizes->asked->layers[i];
        sqlite3_stmt *rows = in->kernel ? query_volumes(sizes, in, low, high) : NULL;
        while (sql_next(in->link, rows)) {
            stored_size found = {0, rows_size(in->link, rows, 0), i, sqlite3_column_int64(rows, 1)};
            found.distance = size_distance(size, &found.size, false);
            if (found.distance > inner && found.distance <= sizes->reach) {
                TRY(ARRAY_RESERVE(sizes->entries, sizes->capacity, sizes->count + 1));
                sizes->entries[sizes->count++] = found;
            }
        }
    }
    SORT(sizes->entries, sizes->count, compare_stored_sizes);
    return HONE_OK;
}

hone_status nearest_sizes_take(nearest_sizes *sizes, int64_t limit, const stored_size **next) {
    while (sizes->taken == sizes->count && (sizes->rings == 0 || sizes->reach < limit)) {
        TRY(read_ring(sizes));
    }
    const bool found =
        sizes->taken < sizes->count && sizes->entries[sizes->taken].distance <= limit;
    *next = found ? &sizes->entries[sizes->taken++] : NULL;
    return HONE_OK;
}
