#include "space/rows.h"

#include "base/array.h"

#include <stdlib.h>
#include <string.h>

hone_status rows_add(rows *table, value_index **row) {
    const size_t cells = (table->count + 1) * table->width + 1;
    if (cells > table->capacity) {
        TRY(ARRAY_RESERVE(table->cells, table->capacity, cells));
    }
    *row = rows_at(table, table->count++);
    return HONE_OK;
}

static int compare_cells(const value_index *a, const value_index *b, size_t length) {
    for (size_t i = 0; i < length; i++) {
        if (a[i] != b[i]) {
            return a[i] < b[i] ? -1 : 1;
        }
    }
    return 0;
}

static bool is_sorted(const rows *table) {
    for (size_t row = 1; row < table->count; row++) {
        if (compare_cells(rows_at(table, row - 1), rows_at(table, row), table->width) >= 0) {
            return false;
        }
    }
    return true;
}

/* A stable counting sort of row numbers. `starts` is zero before and after. */
static void sort_by_column(const rows *table, size_t column, const size_t *from, size_t *to,
                           size_t *starts) {
    size_t largest = 0;
    for (size_t row = 0; row < table->count; row++) {
        const size_t cell = rows_at(table, row)[column];
        largest = cell > largest ? cell : largest;
        starts[cell + 1]++;
    }
    for (size_t cell = 0; cell < largest; cell++) {
        starts[cell + 1] += starts[cell];
    }
    for (size_t i = 0; i < table->count; i++) {
        to[starts[rows_at(table, from[i])[column]]++] = from[i];
    }
    memset(starts, 0, (largest + 2) * sizeof *starts);
}

static hone_status sort_with(rows *table, size_t *order, size_t *spare, size_t *starts) {
    for (size_t row = 0; row < table->count; row++) {
        order[row] = row;
    }
    for (size_t column = table->width; column-- > 0;) {
        sort_by_column(table, column, order, spare, starts);
        size_t *const previous = order;
        order = spare;
        spare = previous;
    }
    rows sorted = {.width = table->width};
    TRY(ARRAY_RESERVE(sorted.cells, sorted.capacity, table->count * table->width + 1));
    for (size_t i = 0; i < table->count; i++) {
        const value_index *row = rows_at(table, order[i]);
        if (i == 0 || compare_cells(row, rows_at(table, order[i - 1]), table->width) != 0) {
            memcpy(rows_at(&sorted, sorted.count++), row, table->width * sizeof *row);
        }
    }
    rows_free(table);
    *table = sorted;
    return HONE_OK;
}

hone_status rows_sort(rows *table) {
    if (is_sorted(table)) {
        return HONE_OK;
    }
    size_t *room = calloc(table->count * 2 + SPACE_MAX_VALUES + 2, sizeof *room);
    if (!room) {
        return FAIL_MEMORY();
    }
    const hone_status status = sort_with(table, room, room + table->count, room + table->count * 2);
    free(room);
    return status;
}

bool rows_contain(const rows *table, const value_index *prefix, size_t length) {
    for (size_t low = 0, high = table->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const int order = compare_cells(rows_at(table, middle), prefix, length);
        if (order == 0) {
            return true;
        }
        if (order < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return false;
}

void rows_free(rows *table) {
    free(table->cells);
    *table = (rows){.width = table->width};
}
