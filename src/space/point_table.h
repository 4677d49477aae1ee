/* Tables of points, or of parts of points. */
#ifndef SPACE_POINT_TABLE_H
#define SPACE_POINT_TABLE_H

#include "space/space.h"

/* Starts as {.width = W}; the width may be 0. */
typedef struct point_table {
    value_index *cells;
    size_t width, count, capacity;
} point_table;

static inline value_index *point_table_at(const point_table *table, size_t row) {
    return table->cells + row * table->width;
}

/* The new row's cells are the caller's to fill. */
hone_status point_table_add(point_table *table, value_index **row);

/* Ascending, the last column changing fastest. */
hone_status point_table_sort(point_table *table);

/* The table is sorted. */
void point_table_drop_repeats(point_table *table);

/* Whether a row of the sorted table starts with these `length` cells. */
bool point_table_has(const point_table *table, const value_index *prefix, size_t length);

void point_table_free(point_table *table);

#endif
