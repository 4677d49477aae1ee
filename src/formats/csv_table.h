/* A CSV table of results: its header, the role of each column, and the rows that hold results. */
#ifndef FORMATS_CSV_TABLE_H
#define FORMATS_CSV_TABLE_H

#include "base/number.h"
#include "formats/csv.h"
#include "formats/csv_column_role.h"
#include "formats/csv_summary_rows.h"

typedef struct csv_table {
    csv_reader rows; /* at the current row, or at the line of a fault */
    table_column *columns;
    size_t width, parameter_count;
    int params, time, status; /* columns, or -1 */
    bool is_export;

    const char *path, *content;
    size_t warned_line; /* so that a second pass does not warn again */
    summary_times times;
    bool after_summary; /* the row before was one */
    arena pool;
} csv_table;

/* Whether one of the first rows has a time_ms or a params column. */
bool table_recognise(const char *content);

/* Looks through content that was recognised, and warns of the columns that it passes over. With
 * `described`, columns such as kernel and device may give those fields. Close it in any case. */
hone_status table_open(csv_table *self, const char *path, const char *content, bool described);
void table_close(csv_table *self);

/* Goes back to the header. */
hone_status table_rewind(csv_table *self);

/* Moves to the next result, past repeated headers, remarks and summaries. */
hone_status table_next(csv_table *self, bool *found);

/* A cell of the current row; "" for the column -1. */
const char *table_cell(const csv_table *self, int index);

/* Whether the cell says that there is no figure, as "" and "#N/A" do. */
bool table_is_no_figure(const char *cell);

/* Reads a cell of this column. `is_number` is false for other text. */
hone_status table_number(const table_column *from, const char *cell, double *number,
                         bool *is_number);

/* Spreadsheets respell numbers and truth values, so this spells them in `digits` as Hone does.
 * For other text, `digits` is "". */
hone_status table_parameter(const table_column *from, const char *cell,
                            char digits[NUMBER_TEXT_BYTES]);

#endif
