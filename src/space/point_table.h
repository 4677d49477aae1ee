/* Tables of points, or of parts of points. */
#ifndef SPACE_POINT_TABLE_H
#define SPACE_POINT_TABLE_H

#include "space/space.h"

/* Starts as {.width = W}; the width may be 0. */
typedef struct rows {
    value_index *cells;
    size_t width, count, capacity;
} rows;

static inline value_index *rows_at(const rows *table, size_t row) {
    return table->cells + row * table->width;
}

/* The new row's cells are the caller's to fill. */
hone_status rows_add(rows *table, value_index **row);

/* Ascending, the last column changing fastest. */
hone_status rows_sort(rows *table);

/* The table is sorted. */
void rows_drop_repeats(rows *table);

/* Whether a row of the sorted table starts with these `length` cells. */
bool rows_contain(const rows *table, const value_index *prefix, size_t length);

void rows_free(rows *table);

#endif
