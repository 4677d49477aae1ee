/* What a table's column holds, and whether that makes it a parameter. */
#ifndef FORMATS_CSV_COLUMN_ROLE_H
#define FORMATS_CSV_COLUMN_ROLE_H

#include "formats/result_row.h"
#include "formats/spreadsheet_number.h"

enum {
    COLUMN_SAMPLES = 16
};

typedef struct table_column {
    const char *name;              /* without its apostrophe; "" if it has no title */
    const result_row_field *field; /* if it gives one */
    bool is_parameter;
    bool is_guarded; /* an apostrophe before the title says that it is a parameter */
    decimal_style style;

    decimal_clues clues;
    size_t last_number_line, first_word_line, last_word_line; /* or 0 */
    bool has_fractions, has_sentences;
    double samples[COLUMN_SAMPLES], sample_times[COLUMN_SAMPLES]; /* from the first timed rows */
    size_t sample_count;
} table_column;

/* Takes note of a cell. `time` is its row's, roughly, or 0. */
void column_note(table_column *self, const char *cell, size_t line, double time);

/* Whether it has numbers, and any words come after all of them. */
bool column_is_numeric(const table_column *self);

/* Whether a column that gives no field holds a measurement or a remark. `after_time` is for one
 * that follows the time, in a table with parameters before the time. */
bool column_is_outcome(const table_column *self, bool after_time);

/* Whether the last word of the title, but for a unit, says that it is a time. */
bool column_is_titled_as_time(const table_column *self);

#endif
