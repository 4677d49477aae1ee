/* CSV tables of results: with a `params` column, or with a column for each parameter. */
#include "formats/readers.h"

#include "base/array.h"
#include "base/log.h"
#include "base/number.h"
#include "formats/cell.h"
#include "formats/csv.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_ROWS_ABOVE_HEADER = 32
};

/* A column with a name and no field is a parameter, unless there is a `params` column. */
typedef struct column {
    const char *name;
    const entry_field *field;
} column;

typedef struct table {
    intake *in;
    csv_reader rows;
    column *columns;
    size_t width;
    int params, time, status; /* columns, or -1 */
    bool is_export;
    text config, cells;
    char variant[NUMBER_TEXT_BYTES];
    arena pool;
} table;

static bool is_header(const csv_reader *rows) {
    return rows->count > 1 &&
           (csv_find_title(rows, "params") >= 0 || csv_find_title(rows, "time_ms") >= 0);
}

/* Passes over rows above the header, such as a title. The semicolons within `params` can outnumber
 * the real separator, so the one that gives a header is taken. Close the reader in any case. */
static bool find_header(csv_reader *rows, const char *content) {
    static const char others[] = ",;\t";
    for (size_t attempt = 0; attempt < sizeof others; attempt++) {
        csv_close(rows);
        csv_open(rows, content);
        if (attempt > 0) {
            rows->separator = others[attempt - 1];
        }
        bool found = true;
        for (size_t i = 0; found && i <= MOST_ROWS_ABOVE_HEADER; i++) {
            if (csv_next(rows, &found) == HONE_OK && is_header(rows)) {
                return true;
            }
        }
    }
    return false;
}

bool table_recognise(const char *content) {
    csv_reader rows = {0};
    const bool found = find_header(&rows, content);
    csv_close(&rows);
    return found;
}

static bool is_among(const char *word, const char *const *words) {
    while (*words && strcasecmp(word, *words) != 0) {
        words++;
    }
    return *words != NULL;
}

/* Beside columns of parameters, a name such as `size` or SIZE may well be one of them. */
static const entry_field *find_field(const table *from, const char *title, bool described) {
    static const char *const always[] = {"time_ms", "status", "compile_ms", NULL};
    const bool own_columns = from->params < 0;
    char plain[CSV_TITLE_BYTES];
    const char *name = csv_plain_title(title, plain);
    if (own_columns && !is_among(name, always) &&
        (!described || !strpbrk(title, "abcdefghijklmnopqrstuvwxyz"))) {
        return NULL;
    }
    return entry_field_named(strcmp(name, "device_type") == 0                 ? "type"
                             : strcmp(name, "device_name") == 0               ? "device"
                             : !own_columns && strcmp(name, "precision") == 0 ? "variant"
                                                                              : name);
}

static hone_status read_header(table *from) {
    const csv_reader *rows = &from->rows;
    from->params = csv_find_title(rows, "params");
    from->time = csv_find_title(rows, "time_ms");
    from->status = csv_find_title(rows, "status");
    from->is_export = csv_find_title(rows, "fingerprint") >= 0;
    const bool described = csv_find_title(rows, "kernel") >= 0 ||
                           csv_find_title(rows, "device") >= 0 ||
                           csv_find_title(rows, "device_name") >= 0;
    from->width = rows->count;
    from->columns = arena_allocate(&from->pool, from->width, sizeof *from->columns);
    bool seen[ENTRY_FIELD_COUNT] = {0};
    size_t parameters = 0;
    for (size_t i = 0; i < from->width; i++) {
        const char *name = arena_string(&from->pool, rows->fields[i]);
        if (!from->columns || !name) {
            return FAIL_MEMORY();
        }
        const entry_field *field = find_field(from, name, described);
        from->columns[i] = (column){name, field};
        if (field && seen[field - entry_fields]) {
            return FAIL(HONE_ERROR_INPUT, "two columns give the %s", field->name);
        }
        if (field) {
            seen[field - entry_fields] = true;
        } else if (*name && from->params >= 0) {
            log_warning("%s: passing over the column \"%s\"", from->in->path, name);
        }
        parameters += *name && !field;
    }

    return from->params >= 0 || parameters > 0
               ? HONE_OK
               : FAIL(HONE_ERROR_INPUT, "no column holds a parameter");
}

/* Spreadsheets may save 32 as 32.0 or 3.2E+01. */
static const char *read_text(const table *from, char *cell, char digits[NUMBER_TEXT_BYTES]) {
    double real = 0;
    if (!strpbrk(cell, ".,") || !csv_number(&from->rows, cell, &real) || real != floor(real) ||
        fabs(real) >= 0x1p53) {
        return cell_read(cell);
    }
    snprintf(digits, NUMBER_TEXT_BYTES, "%lld", (long long)real);
    return digits;
}

/* Spreadsheets respell numbers and truth values, so these are spelled as Hone does. */
static hone_status read_parameter(table *from, const char *name, char *cell) {
    char digits[NUMBER_TEXT_BYTES];
    const char *spelling = digits;
    int64_t integer = 0;
    double real = 0;
    if (!*cell || *cell == '#') {
        return FAIL(HONE_ERROR_INPUT, "%s has no value%s%s", name, *cell ? ", but " : "", cell);
    }
    if (number_parse_integer(cell, &integer)) {
        snprintf(digits, sizeof digits, "%lld", (long long)integer);
    } else if (strcasecmp(cell, "true") == 0 || strcasecmp(cell, "false") == 0) {
        spelling = strcasecmp(cell, "true") == 0 ? "1" : "0";
    } else if (!csv_number(&from->rows, cell, &real)) {
        spelling = cell_read(cell);
    } else if (real == floor(real) && fabs(real) < 0x1p53) {
        snprintf(digits, sizeof digits, "%lld", (long long)real);
    } else {
        number_format_real(real, digits);
    }
    params_append(&from->config, name, spelling);
    return HONE_OK;
}

static hone_status read_field(table *from, const entry_field *field, char *cell, entry *result) {
    static const char *const no_figures[] = {"nan",  "inf",  "na", "n/a", "#n/a",
                                             "null", "none", "-",  NULL};
    double number = 0;
    char digits[NUMBER_TEXT_BYTES];
    switch (field->kind) {
    case ENTRY_PARAMS:
        return entry_set(result, field, cell_read_params(cell));
    case ENTRY_STRING:
        return entry_set(result, field,
                         field->offset == offsetof(entry, series.variant)
                             ? read_text(from, cell, from->variant)
                             : cell_read(cell));
    case ENTRY_SIZE:
    case ENTRY_STATUS:
        return *cell ? entry_set(result, field, read_text(from, cell, digits)) : HONE_OK;
    default:
        if (!*cell || is_among(cell, no_figures)) {
            return HONE_OK;
        }
        return csv_number(&from->rows, cell, &number) ? entry_set_number(result, field, number)
                                                      : entry_set(result, field, cell);
    }
}

static const char *cell_at(const table *from, int index) {
    return index < 0 ? "" : csv_field(&from->rows, (size_t)index);
}

/* Settles what a row without a time means. */
static hone_status judge(const table *from, entry *result) {
    db_record *record = &result->record;
    const bool has_status = *cell_at(from, from->status);
    if (from->params >= 0 && !*record->config && !has_status) {
        return FAIL(HONE_ERROR_INPUT, "params is empty");
    }
    if (record->outcome != HONE_OUTCOME_OK || record->time_ms > 0) {
        return HONE_OK;
    }
    double written = 0;
    if (csv_number(&from->rows, cell_at(from, from->time), &written)) {
        return FAIL(HONE_ERROR_INPUT, "time_ms is 0; leave it empty if there is no time");
    }
    if (from->time >= 0 && from->status < 0) {
        record->outcome = HONE_OUTCOME_LAUNCH;
        return HONE_OK;
    }
    if (from->params < 0 || (from->time >= 0 && (!has_status || *cell_at(from, from->time)))) {
        return FAIL(HONE_ERROR_INPUT, "there is no time_ms, and the status names no failure");
    }
    /* Without a name, an untimed winner would pass for a default. */
    if (!from->is_export && !*result->series.device.name) {
        result->series.device.name = from->in->supplied.series.device.name;
    }
    return from->is_export || *result->series.device.name
               ? HONE_OK
               : FAIL(HONE_ERROR_INPUT, "no device is named; give --device-name");
}

static bool repeats_header(const table *from) {
    const int telling = from->params >= 0 ? from->params : from->time;
    return strcmp(cell_at(from, telling), from->columns[telling].name) == 0;
}

static hone_status read_row(table *from) {
    const csv_reader *rows = &from->rows;
    if (rows->count > from->width) {
        return FAIL(HONE_ERROR_INPUT, "%zu fields, but the header has %zu", rows->count,
                    from->width);
    }
    if (repeats_header(from) || entry_was_ruled_out(cell_at(from, from->status))) {
        return HONE_OK;
    }
    text_clear(&from->config);
    text_clear(&from->cells);
    for (size_t i = 0; i < from->width; i++) {
        const char *field = csv_field(rows, i);
        if (!from->is_export && !string_is_utf8(field)) {
            return FAIL(HONE_ERROR_INPUT, "the text is not UTF-8; save the file as CSV UTF-8");
        }
        text_append_bytes(&from->cells, field, strlen(field) + 1);
    }
    TRY(text_status(&from->cells));
    entry result = entry_blank();
    char *cell = from->cells.data;
    for (const column *at = from->columns; at < from->columns + from->width; at++) {
        char *next = cell + strlen(cell) + 1;
        if (at->field) {
            TRY(read_field(from, at->field, cell, &result));
        } else if (*at->name && from->params < 0) {
            TRY(read_parameter(from, at->name, cell));
        }
        cell = next;
    }
    if (from->params < 0) {
        TRY(text_status(&from->config));
        result.record.config = text_string(&from->config);
    }
    TRY(judge(from, &result));
    return intake_add(from->in, result);
}

static hone_status read_rows(table *from) {
    from->in->line = from->rows.line;
    TRY(read_header(from));
    for (;;) {
        bool found = false;
        const hone_status status = csv_next(&from->rows, &found);
        from->in->line = from->rows.line;
        if (status != HONE_OK || !found) {
            return status == HONE_ERROR_INPUT ? FAIL(status, "a quote is never closed") : status;
        }
        TRY(read_row(from));
    }
}

hone_status table_read(intake *in, const char *content) {
    table from = {.in = in};
    const hone_status status = find_header(&from.rows, content) ? read_rows(&from) : FAIL_MEMORY();
    csv_close(&from.rows);
    text_free(&from.config);
    text_free(&from.cells);
    arena_free(&from.pool);
    return status;
}
