#include "cli/recording.h"

#include "base/array.h"
#include "base/log.h"
#include "base/number.h"
#include "formats/csv.h"
#include "formats/entry.h"
#include "formats/input.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Columns that describe a measurement; all others are parameters. */
static const char *const result_columns[] = {"time_ms", "status", "compile_ms"};

/* What tools write in place of the time of a failure. */
static const char *const no_times[] = {"", "nan", "inf", "na", "n/a", "#n/a", "null", "none", "-"};

typedef struct column {
    const char *name;
    size_t position;
    value *values; /* distinct, and sorted */
    size_t count, capacity;
} column;

typedef struct layout {
    column parameters[SPACE_MAX_PARAMETERS];
    size_t width, field_count;
    int time, status;
    arena pool;
} layout;

static bool is_among(const char *word, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (strcasecmp(word, words[i]) == 0) {
            return true;
        }
    }
    return false;
}

/* Rows above the header, such as a title, are passed over. */
static hone_status find_header(csv_reader *reader) {
    for (bool found = true; found;) {
        TRY(csv_next(reader, &found));
        if (csv_find_title(reader, "time_ms") >= 0) {
            return HONE_OK;
        }
    }
    return FAIL(HONE_ERROR_INPUT, "no header with a time_ms column; a recorded space is a CSV "
                                  "table of parameters and time_ms");
}

static hone_status read_header(csv_reader *reader, layout *form) {
    TRY(find_header(reader));
    if (csv_find_title(reader, "params") >= 0) {
        return FAIL(HONE_ERROR_INPUT,
                    "line %zu: a recorded space has a column for each parameter, not one of params",
                    reader->line);
    }
    form->time = csv_find_title(reader, "time_ms");
    form->status = csv_find_title(reader, "status");
    form->field_count = reader->count;
    for (size_t i = 0; i < reader->count; i++) {
        const char *name = reader->fields[i];
        char plain[CSV_TITLE_BYTES];
        if (!*name ||
            is_among(csv_plain_title(name, plain), result_columns, COUNT_OF(result_columns))) {
            continue;
        }
        if (form->width == SPACE_MAX_PARAMETERS) {
            return FAIL(HONE_ERROR_INPUT, "line %zu: more than %d parameters", reader->line,
                        SPACE_MAX_PARAMETERS);
        }
        form->parameters[form->width] =
            (column){.name = arena_string(&form->pool, name), .position = i};
        if (!form->parameters[form->width++].name) {
            return FAIL_MEMORY();
        }
    }
    return form->width > 0 ? HONE_OK
                           : FAIL(HONE_ERROR_INPUT, "line %zu: no parameter column", reader->line);
}

static value parse_value(const csv_reader *reader, const char *field) {
    int64_t integer = 0;
    double real = 0;
    if (number_parse_integer(field, &integer)) {
        return (value){.kind = VALUE_INTEGER, .integer = integer};
    }
    if (strcasecmp(field, "true") == 0 || strcasecmp(field, "false") == 0) {
        return (value){.kind = VALUE_INTEGER, .integer = strcasecmp(field, "true") == 0};
    }
    if (!csv_number(reader, field, &real)) {
        return (value){.kind = VALUE_STRING, .string = field};
    }
    return real == floor(real) && fabs(real) < 0x1p53
               ? (value){.kind = VALUE_INTEGER, .integer = (int64_t)real}
               : (value){.kind = VALUE_REAL, .real = real};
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
static hone_status place_value(column *parameter, const value *item, arena *pool,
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
        return FAIL(HONE_ERROR_INPUT, "%s has more than %d values", parameter->name,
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

static hone_status read_time(const csv_reader *reader, const layout *form, double *time) {
    const char *status = form->status >= 0 ? csv_field(reader, (size_t)form->status) : "";
    const char *field = csv_field(reader, (size_t)form->time);
    *time = INFINITY;
    hone_outcome outcome = HONE_OUTCOME_OK;
    const bool known = !*status || entry_parse_outcome(status, &outcome);
    if (outcome != HONE_OUTCOME_OK || entry_was_ruled_out(status) ||
        is_among(field, no_times, COUNT_OF(no_times))) {
        return HONE_OK;
    }
    if (!known) {
        return FAIL(HONE_ERROR_INPUT,
                    "the status is \"%s\"; write ok, or leave time_ms empty for a failure", status);
    }
    if (!csv_number(reader, field, time) || *time <= 0) {
        return FAIL(HONE_ERROR_INPUT,
                    "time_ms is \"%s\"; write a number above 0 such as 1234.5, or nothing for a "
                    "failure",
                    field);
    }
    return HONE_OK;
}

static hone_status read_row(const csv_reader *reader, layout *form, value_index *point,
                            double *time) {
    if (reader->count > form->field_count) {
        return FAIL(HONE_ERROR_INPUT, "%zu fields, but the header has %zu", reader->count,
                    form->field_count);
    }
    for (size_t i = 0; i < form->width; i++) {
        column *parameter = &form->parameters[i];
        const char *field = csv_field(reader, parameter->position);
        if (!*field) {
            return FAIL(HONE_ERROR_INPUT, "%s has no value", parameter->name);
        }
        const value item = parse_value(reader, field);
        TRY(place_value(parameter, &item, &form->pool, &point[i]));
    }
    return read_time(reader, form, time);
}

/* The first pass only counts rows and collects values; the second has arrays to fill. */
static hone_status read_rows(csv_reader *reader, layout *form, recording *table) {
    for (table->row_count = 0;; table->row_count++) {
        bool found = false;
        TRY(csv_next(reader, &found));
        if (!found) {
            return table->row_count > 0 ? HONE_OK : FAIL(HONE_ERROR_INPUT, "no rows");
        }
        value_index point[SPACE_MAX_PARAMETERS];
        double time = 0;
        const hone_status status = read_row(reader, form, point, &time);
        if (status != HONE_OK) {
            return FAIL_WITHIN(status, "line %zu", reader->line);
        }
        if (table->rows) {
            memcpy(table->rows + table->row_count * form->width, point,
                   form->width * sizeof *point);
            table->times[table->row_count] = time;
        }
    }
}

static hone_status build_space(const layout *form, recording *table) {
    table->points.width = form->width;
    table->best_time = INFINITY;
    for (size_t row = 0; row < table->row_count; row++) {
        const size_t count = table->points.count;
        size_t number = 0;
        TRY(point_set_add(&table->points, table->rows + row * form->width, &number));
        if (number == count) {
            table->row_of[number] = row;
            table->best_time = fmin(table->best_time, table->times[row]);
        }
    }
    if (table->points.count < table->row_count) {
        log_warning("%s: %zu of %zu rows repeat an earlier configuration, and are never tried",
                    table->path, table->row_count - table->points.count, table->row_count);
    }
    TRY(hone_space_create(&table->space));
    for (size_t i = 0; i < form->width; i++) {
        const column *parameter = &form->parameters[i];
        TRY(space_add_values(table->space, parameter->name, parameter->values, parameter->count));
    }
    return space_restrict(table->space, table->points.points, table->points.count);
}

static hone_status read_table(const char *content, csv_reader *reader, layout *form,
                              recording *table) {
    csv_open(reader, content);
    TRY(read_header(reader, form));
    TRY(read_rows(reader, form, table));
    table->rows = calloc(table->row_count, form->width * sizeof *table->rows);
    table->times = calloc(table->row_count, sizeof *table->times);
    table->row_of = calloc(table->row_count, sizeof *table->row_of);
    if (!table->rows || !table->times || !table->row_of) {
        return FAIL_MEMORY();
    }
    csv_close(reader);
    csv_open(reader, content);
    TRY(find_header(reader));
    TRY(read_rows(reader, form, table));
    return build_space(form, table);
}

hone_status recording_read(const char *path, recording *table) {
    *table = (recording){.path = path};
    text content = {0};
    csv_reader reader = {0};
    layout form = {0};
    hone_status status = input_read(path, INPUT_LIMIT, &content);
    if (status == HONE_OK) {
        status = read_table(text_string(&content), &reader, &form, table);
        if (status != HONE_OK) {
            status =
                FAIL_WITHIN(status == HONE_ERROR_MEMORY ? status : HONE_ERROR_INPUT, "%s", path);
        }
    }
    for (size_t i = 0; i < form.width; i++) {
        free(form.parameters[i].values);
    }
    arena_free(&form.pool);
    csv_close(&reader);
    text_free(&content);
    return status;
}

void recording_free(recording *table) {
    hone_space_release(table->space);
    point_set_free(&table->points);
    free(table->rows);
    free(table->times);
    free(table->row_of);
}

size_t recording_row(const recording *table, const hone_config *config) {
    value_index point[SPACE_MAX_PARAMETERS];
    space_point(table->space, config, point);
    return table->row_of[point_set_find(&table->points, point)];
}

hone_status recording_config(const recording *table, size_t row, hone_config **config) {
    return space_config(table->space, table->rows + row * table->points.width, config);
}
