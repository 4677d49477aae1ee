#include "formats/recorded_space.h"

#include "base/array.h"
#include "base/log.h"
#include "formats/csv_cell.h"
#include "formats/csv_table.h"
#include "formats/read_results_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct parameter_values {
    const table_column *from;
    value *values; /* distinct, and sorted */
    size_t count, capacity;
} parameter_values;

typedef struct space_reader {
    csv_table sheet;
    parameter_values parameters[SPACE_MAX_PARAMETERS];
    size_t width;
    text cell;
    arena pool;
} space_reader;

static hone_status find_parameters(space_reader *reader) {
    const csv_table *sheet = &reader->sheet;
    if (sheet->params >= 0) {
        return FAIL(HONE_ERROR_INPUT,
                    "a recorded space has a column for each parameter, not one of params");
    }
    if (sheet->parameter_count > SPACE_MAX_PARAMETERS) {
        return FAIL(HONE_ERROR_INPUT, "more than %d parameters", SPACE_MAX_PARAMETERS);
    }
    for (const table_column *at = sheet->columns; at < sheet->columns + sheet->width; at++) {
        if (at->is_parameter) {
            reader->parameters[reader->width++].from = at;
        }
    }
    return HONE_OK;
}

/* A string lasts until the next call. */
static hone_status read_value(space_reader *reader, const table_column *from, value *item) {
    const char *cell = csv_field(&reader->sheet.rows, (size_t)(from - reader->sheet.columns));
    char digits[NUMBER_TEXT_BYTES];
    TRY(table_parameter(from, cell, digits));
    *item = value_of_integer(0);
    if (!*digits) {
        text_clear(&reader->cell);
        text_append(&reader->cell, cell);
        TRY(text_status(&reader->cell));
        *item = value_of_string(cell_read(reader->cell.data));
    } else if (!number_parse_integer(digits, &item->integer)) {
        *item = value_of_real(number_scan_real(digits, NULL));
    }
    return HONE_OK;
}

/* Numbers come before strings. */
static int compare_values(const value *a, const value *b) {
    if (a->kind == VALUE_STRING || b->kind == VALUE_STRING) {
        return a->kind == b->kind ? strcmp(a->string, b->string) : a->kind == VALUE_STRING ? 1 : -1;
    }
    const long double x = a->kind == VALUE_REAL ? a->real : (long double)a->integer;
    const long double y = b->kind == VALUE_REAL ? b->real : (long double)b->integer;
    return (x > y) - (x < y);
}

/* Gives the value's index, which moves if a smaller value is added later. */
static hone_status insert_value(parameter_values *parameter, const value *item, arena *pool,
                                value_index *index) {
    size_t low = 0;
    for (size_t high = parameter->count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (compare_values(&parameter->values[middle], item) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    *index = (value_index)low;
    if (low < parameter->count && compare_values(&parameter->values[low], item) == 0) {
        return HONE_OK;
    }
    if (parameter->count == SPACE_MAX_VALUES) {
        return FAIL(HONE_ERROR_INPUT, "%s has more than %d values", parameter->from->name,
                    SPACE_MAX_VALUES);
    }
    value copy;
    TRY(value_copy(item, pool, &copy));
    TRY(ARRAY_RESERVE(parameter->values, parameter->capacity, parameter->count + 1));
    memmove(parameter->values + low + 1, parameter->values + low,
            (parameter->count++ - low) * sizeof copy);
    parameter->values[low] = copy;
    return HONE_OK;
}

static hone_status read_time(const csv_table *sheet, double *time) {
    const char *status = table_cell(sheet, sheet->status);
    const char *field = table_cell(sheet, sheet->time);
    *time = INFINITY;
    hone_outcome outcome = HONE_OUTCOME_OK;
    const bool known = !*status || result_row_parse_outcome(status, &outcome);
    if (outcome != HONE_OUTCOME_OK || result_row_was_ruled_out(status) ||
        table_is_no_figure(field)) {
        return HONE_OK;
    }
    if (!known) {
        return FAIL(HONE_ERROR_INPUT,
                    "the status is \"%s\"; write ok, or leave time_ms empty for a failure", status);
    }
    bool is_number = false;
    TRY(table_number(&sheet->columns[sheet->time], field, time, &is_number));
    if (!is_number || *time <= 0) {
        return FAIL(HONE_ERROR_INPUT,
                    "time_ms is \"%s\"; write a number above 0 such as 1234.5, or nothing for a "
                    "failure",
                    field);
    }
    return HONE_OK;
}

/* The first pass only counts rows and collects values; the second has arrays to fill. */
static hone_status read_rows(space_reader *reader, recorded_space *recorded) {
    for (recorded->row_count = 0;; recorded->row_count++) {
        bool found = false;
        TRY(table_next(&reader->sheet, &found));
        if (!found) {
            return recorded->row_count > 0 ? HONE_OK : FAIL(HONE_ERROR_INPUT, "no rows");
        }
        value_index point[SPACE_MAX_PARAMETERS];
        for (size_t i = 0; i < reader->width; i++) {
            value item;
            TRY(read_value(reader, reader->parameters[i].from, &item));
            TRY(insert_value(&reader->parameters[i], &item, &reader->pool, &point[i]));
        }
        double time = 0;
        TRY(read_time(&reader->sheet, &time));
        if (recorded->rows) {
            memcpy(recorded->rows + recorded->row_count * reader->width, point,
                   reader->width * sizeof *point);
            recorded->times[recorded->row_count] = time;
        }
    }
}

static hone_status build_space(const space_reader *reader, recorded_space *recorded) {
    recorded->points.width = reader->width;
    recorded->best_time = INFINITY;
    for (size_t row = 0; row < recorded->row_count; row++) {
        const size_t count = recorded->points.count;
        size_t number = 0;
        TRY(point_set_add(&recorded->points, recorded->rows + row * reader->width, &number));
        if (number == count) {
            recorded->row_of[number] = row;
            recorded->best_time = fmin(recorded->best_time, recorded->times[row]);
        }
    }
    if (recorded->points.count < recorded->row_count) {
        log_warning("%s: %zu of %zu rows repeat an earlier configuration, and are never tried",
                    recorded->path, recorded->row_count - recorded->points.count,
                    recorded->row_count);
    }
    TRY(hone_space_create(&recorded->space));
    for (size_t i = 0; i < reader->width; i++) {
        const parameter_values *parameter = &reader->parameters[i];
        TRY(space_add_values(recorded->space, parameter->from->name, parameter->values,
                             parameter->count));
    }
    return space_restrict(recorded->space, recorded->points.points, recorded->points.count);
}

static hone_status read_both_passes(const char *content, space_reader *reader,
                                    recorded_space *recorded) {
    TRY(table_open(&reader->sheet, recorded->path, content, false));
    TRY(find_parameters(reader));
    TRY(read_rows(reader, recorded));
    recorded->rows = calloc(recorded->row_count, reader->width * sizeof *recorded->rows);
    recorded->times = calloc(recorded->row_count, sizeof *recorded->times);
    recorded->row_of = calloc(recorded->row_count, sizeof *recorded->row_of);
    REQUIRE_MEMORY(recorded->rows && recorded->times && recorded->row_of);
    TRY(table_rewind(&reader->sheet));
    return read_rows(reader, recorded);
}

static hone_status read_table(const char *content, space_reader *reader, recorded_space *recorded) {
    if (!table_recognise(content)) {
        return FAIL(HONE_ERROR_INPUT, "no header with a time_ms column; a recorded space is a CSV "
                                      "table of parameters and time_ms");
    }
    const hone_status status = read_both_passes(content, reader, recorded);
    return status == HONE_OK ? build_space(reader, recorded)
                             : FAIL_WITHIN(status, "line %zu", reader->sheet.rows.line);
}

hone_status recorded_space_read(const char *path, recorded_space *recorded) {
    *recorded = (recorded_space){.path = path};
    text content = {0};
    space_reader reader = {0};
    hone_status status = input_read(path, INPUT_LIMIT, &content);
    if (status == HONE_OK) {
        status = read_table(text_string(&content), &reader, recorded);
        if (status != HONE_OK) {
            status =
                FAIL_WITHIN(status == HONE_ERROR_MEMORY ? status : HONE_ERROR_INPUT, "%s", path);
        }
    }
    for (size_t i = 0; i < reader.width; i++) {
        free(reader.parameters[i].values);
    }
    arena_free(&reader.pool);
    table_close(&reader.sheet);
    text_free(&reader.cell);
    text_free(&content);
    return status;
}
