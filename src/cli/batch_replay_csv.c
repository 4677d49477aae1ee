#include "cli/batch_replay.h"

#include "formats/csv.h"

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

typedef struct columns {
    int size, time, rate;
} columns;

static bool read_header(const csv_reader *rows, columns *found) {
    const columns seen = {find_column(rows, size_titles), find_column(rows, time_titles),
                          find_column(rows, rate_titles)};
    const bool is_header = seen.size >= 0 && (seen.time >= 0 || seen.rate >= 0);
    *found = is_header ? seen : *found;
    return is_header;
}

static const char *field_at(const csv_reader *rows, int column) {
    return column >= 0 ? csv_field(rows, (size_t)column) : "";
}

static hone_status read_number(const csv_reader *rows, int column, const char *what,
                               double *number) {
    const char *field = field_at(rows, column);
    return csv_number(rows, field, number)
               ? HONE_OK
               : FAIL(HONE_ERROR_INPUT,
                      "the %s \"%.40s\" is not a plain number, such as 4096 or 26.3", what, field);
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
        return read_number(rows, column, "size", items);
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

static hone_status read_row(const csv_reader *rows, const columns *at, hone_batch *batch) {
    double items = 0;
    sweep_point point = {0};
    TRY(read_size(rows, at->size, &items));
    if (*field_at(rows, at->time) || at->rate < 0) {
        TRY(read_number(rows, at->time, "time", &point.ms));
    } else {
        double rate = 0;
        TRY(read_number(rows, at->rate, "rate", &rate));
        point.ms = rate > 0 ? 1e3 * items / rate : 0;
    }
    return replay_add(batch, items, &point);
}

/* A comment, a footer, a row of totals, or one without figures, such as of units. */
static bool is_remark(const csv_reader *rows) {
    bool has_figures = false;
    for (size_t i = 0; i < rows->count; i++) {
        has_figures |= strpbrk(rows->fields[i], DIGITS) != NULL;
    }
    const char *first = rows->fields[0];
    return !has_figures || *first == '#' || (isalpha((unsigned char)*first) && rows->count == 1) ||
           is_titled(first, "total");
}

static hone_status read_rows(csv_reader *rows, hone_batch *batch) {
    columns at = {-1, -1, -1};
    for (bool found = true;;) {
        TRY(csv_next(rows, &found));
        if (!found) {
            break;
        }
        if (read_header(rows, &at) || at.size < 0 || is_remark(rows)) {
            continue;
        }
        const hone_status status = read_row(rows, &at, batch);
        if (status != HONE_OK) {
            return FAIL_WITHIN(status, "line %zu", rows->line);
        }
    }
    return at.size >= 0
               ? HONE_OK
               : FAIL(
                     HONE_ERROR_INPUT,
                     "expected John the Ripper's log with its \"gws:\" lines (--verbosity=5), or a "
                     "table with the columns gws (or items) and wall_ms (or per_second)");
}

hone_status replay_read_csv(const char *content, hone_batch *batch) {
    csv_reader rows;
    csv_open(&rows, content);
    const hone_status status = read_rows(&rows, batch);
    csv_close(&rows);
    return status;
}
