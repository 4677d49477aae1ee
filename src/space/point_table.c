#include "space/point_table.h"

#include "base/array.h"

#include <stdlib.h>
#include <string.h>

enum {
    LARGEST_RADIX = SPACE_MAX_VALUES + 1
};

hone_status point_table_add(point_table *table, value_index **row) {
    const size_t cells = (table->count + 1) * table->width + 1;
    if (cells > table->capacity) {
        TRY(ARRAY_RESERVE(table->cells, table->capacity, cells));
    }
    *row = point_table_at(table, table->count++);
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

static bool is_sorted(const point_table *table) {
    for (size_t row = 1; row < table->count; row++) {
        if (compare_cells(point_table_at(table, row - 1), point_table_at(table, row),
                          table->width) > 0) {
            return false;
        }
    }
    return true;
}

/* Neighbouring columns that are sorted as one number. */
typedef struct radix_digit {
    size_t first, end;
    size_t radices[SPACE_MAX_PARAMETERS];
} radix_digit;

static size_t digit_of(const radix_digit *columns, const value_index *row) {
    size_t sum = 0;
    for (size_t i = columns->first; i < columns->end; i++) {
        sum = sum * columns->radices[i] + row[i];
    }
    return sum;
}

/* Moves on to the columns before the last ones taken. Returns how many numbers they can make. */
static size_t take_digit(radix_digit *columns) {
    size_t radix = 1;
    columns->end = columns->first;
    while (columns->first > 0 && radix * columns->radices[columns->first - 1] <= LARGEST_RADIX) {
        radix *= columns->radices[--columns->first];
    }
    return radix;
}

/* A radix sort, which moves the rows between the two tables and leaves them in the first. */
static void sort_between(point_table *table, point_table *spare, size_t *starts) {
    radix_digit columns = {.first = table->width};
    for (size_t row = 0; row < table->count; row++) {
        for (size_t i = 0; i < table->width; i++) {
            const size_t needed = point_table_at(table, row)[i] + 1U;
            columns.radices[i] = needed > columns.radices[i] ? needed : columns.radices[i];
        }
    }
    while (columns.first > 0) {
        const size_t radix = take_digit(&columns);
        memset(starts, 0, (radix + 1) * sizeof *starts);
        for (size_t row = 0; row < table->count; row++) {
            starts[digit_of(&columns, point_table_at(table, row)) + 1]++;
        }
        for (size_t i = 1; i < radix; i++) {
            starts[i] += starts[i - 1];
        }
        for (size_t row = 0; row < table->count; row++) {
            const value_index *cells = point_table_at(table, row);
            memcpy(point_table_at(spare, starts[digit_of(&columns, cells)]++), cells,
                   table->width * sizeof *cells);
        }
        const point_table sorted = *spare;
        *spare = *table;
        *table = sorted;
    }
}

hone_status point_table_sort(point_table *table) {
    if (is_sorted(table)) {
        return HONE_OK;
    }
    point_table spare = {.width = table->width, .count = table->count};
    TRY(ARRAY_RESERVE(spare.cells, spare.capacity, table->count * table->width + 1));
    size_t *starts = malloc((LARGEST_RADIX + 1) * sizeof *starts);
    const hone_status status = starts ? HONE_OK : FAIL_MEMORY();
    if (starts) {
        sort_between(table, &spare, starts);
    }
    free(starts);
    point_table_free(&spare);
    return status;
}

void point_table_drop_repeats(point_table *table) {
    size_t kept = 0;
    for (size_t row = 0; row < table->count; row++) {
        const value_index *cells = point_table_at(table, row);
        if (kept == 0 || compare_cells(point_table_at(table, kept - 1), cells, table->width) != 0) {
            memmove(point_table_at(table, kept++), cells, table->width * sizeof *cells);
        }
    }
    table->count = kept;
}

bool point_table_has(const point_table *table, const value_index *prefix, size_t length) {
    for (size_t low = 0, high = table->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const int order = compare_cells(point_table_at(table, middle), prefix, length);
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

void point_table_free(point_table *table) {
    free(table->cells);
    *table = (point_table){.width = table->width};
}
