/* Reading a sweep from a table of batch sizes, with their times or rates. */
#include "formats/sweep_import.h"

#include "formats/csv.h"
#include "formats/csv_summary_rows.h"
#include "formats/spreadsheet_number.h"

#include <ctype.h>
#include <string.h>

static const char DIGITS[] = "0123456789";
static const char *const size_titles[] = {"gws", "items", "size", "batch", "batchsize", NULL};
static const char *const time_titles[] = {"wallms", "timems", "ms", NULL};
static const char *const rate_titles[] = {"persecond", "itemspersecond", "rate", "cs", NULL};

/* Only letters count, so "Wall (ms)" is wall_ms. */
static bool is_titled(const char *field, const char *title) {
    for (; *field; field++) {
        if (isalpha((unsigned char)*field) && tolower((unsigned char)*field) != *title++) {
            return false;
        }
    }
    return !*title;
}

static int find_column(const csv_reader *rows, const char *const *titles) {
    for (; *titles; titles++) {
        for (size_t i = 0; i < rows->count; i++) {
            if (is_titled(rows->fields[i], *titles)) {
                return (int)i;
            }
        }
    }
    return -1;
}

typedef struct sweep_columns {
    int size, time, rate;
} sweep_columns;

typedef struct sweep_decimal_styles {
    decimal_style time, rate;
} sweep_decimal_styles;

static bool read_header(const csv_reader *rows, sweep_columns *found) {
    const sweep_columns seen = {find_column(rows, size_titles), find_column(rows, time_titles),
                                find_column(rows, rate_titles)};
    const bool is_header = seen.size >= 0 && (seen.time >= 0 || seen.rate >= 0);
    *found = is_header ? seen : *found;
    return is_header;
}

static const char *field_at(const csv_reader *rows, int column) {
    return column >= 0 ? csv_field(rows, (size_t)column) : "";
}

static hone_status read_number(const char *field, decimal_style style, const char *what,
                               double *number) {
    const decimal_result result = decimal_read(style, field, number);
    if (result == DECIMAL_AMBIGUOUS) {
        return decimal_refuse(what, field);
    }
    return result == DECIMAL_READ
               ? HONE_OK
               : FAIL(HONE_ERROR_INPUT, "%s \"%.40s\" is not a plain number, such as 4096 or 26.3",
                      what, field);
}

/* A size is whole, so 4,096 and 4.096 can only be grouped; but 256.000 may be either. */
static hone_status read_size(const csv_reader *rows, int column, double *items) {
    const char *field = field_at(rows, column);
    const char *at = field + strspn(field, DIGITS);
    const size_t leading = (size_t)(at - field);
    size_t groups = 0;
    for (; *at && strchr(",. '", *at) && strspn(at + 1, DIGITS) == 3; at += 4) {
        groups++;
    }
    if (*at || groups == 0 || leading == 0 || leading > 3 || *field == '0') {
        return read_number(field, (decimal_style){0}, "the size", items);
    }
    if (groups == 1 && strchr(",.", field[leading]) && strcmp(field + leading + 1, "000") == 0) {
        return FAIL(HONE_ERROR_INPUT,
                    "the size %s may or may not be in thousands; write only digits", field);
    }
    for (*items = 0, at = field; *at; at++) {
        *items = isdigit((unsigned char)*at) ? 10 * *items + (*at - '0') : *items;
    }
    return HONE_OK;
}

static hone_status read_row(const csv_reader *rows, const sweep_columns *at,
                            sweep_decimal_styles style, hone_batch *batch) {
    double items = 0;
    sweep_point point = {0};
    TRY(read_size(rows, at->size, &items));
    if (*field_at(rows, at->time) || at->rate < 0) {
        TRY(read_number(field_at(rows, at->time), style.time, "the time", &point.ms));
    } else {
        double rate = 0;
        TRY(read_number(field_at(rows, at->rate), style.rate, "the rate", &rate));
        point.ms = rate > 0 ? 1e3 * items / rate : 0;
    }
    return sweep_import_point(batch, items, &point);
}

/* A comment, a footer, a row of totals, or one without figures, such as of units. */
static bool is_remark(const csv_reader *rows) {
    bool has_figures = false;
    for (size_t i = 0; i < rows->count; i++) {
        has_figures |= strpbrk(rows->fields[i], DIGITS) != NULL;
    }
    const char *first = rows->fields[0];
    return !has_figures || *first == '#' || (isalpha((unsigned char)*first) && rows->count == 1) ||
           summary_kind_of(first) != SUMMARY_NONE;
}

/* Moves to the next row of figures. */
static hone_status next_row(csv_reader *rows, sweep_columns *at, bool *found) {
    do {
        TRY(csv_next(rows, found));
    } while (*found && (read_header(rows, at) || at->size < 0 || is_remark(rows)));
    if (at->time >= 0) {
        csv_drop_ms(rows, (size_t)at->time);
    }
    return HONE_OK;
}

static hone_status find_styles(csv_reader *rows, sweep_decimal_styles *style) {
    sweep_columns at = {-1, -1, -1};
    decimal_clues times = {0};
    decimal_clues rates = {0};
    for (bool found = true; found;) {
        TRY(next_row(rows, &at, &found));
        decimal_note(&times, field_at(rows, at.time), &(double){0});
        decimal_note(&rates, field_at(rows, at.rate), &(double){0});
    }
    *style = (sweep_decimal_styles){decimal_settle(&times, &rates, rows->separator),
                                    decimal_settle(&rates, &times, rows->separator)};
    return HONE_OK;
}

static hone_status read_rows(csv_reader *rows, sweep_decimal_styles style, hone_batch *batch) {
    sweep_columns at = {-1, -1, -1};
    for (bool found = true;;) {
        TRY(next_row(rows, &at, &found));
        if (!found) {
            break;
        }
        TRY_WITHIN(read_row(rows, &at, style, batch), "line %zu", rows->line);
    }
    return at.size >= 0
               ? HONE_OK
               : FAIL(
                     HONE_ERROR_INPUT,
                     "expected John the Ripper's log with its \"gws:\" lines (--verbosity=5), or a "
                     "table with the columns gws (or items) and wall_ms (or per_second)");
}

hone_status sweep_read_csv(const char *content, hone_batch *batch) {
    csv_reader rows;
    csv_open(&rows, content);
    sweep_decimal_styles style = {0};
    hone_status status = find_styles(&rows, &style);
    csv_close(&rows);
    csv_open(&rows, content);
    status = status == HONE_OK ? read_rows(&rows, style, batch) : status;
    csv_close(&rows);
    return status;
}
