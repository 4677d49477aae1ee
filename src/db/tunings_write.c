#include "db/tunings.h"

#include "base/array.h"
#include "base/number.h"
#include "db/selection.h"
#include "db/tunings_fields.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const detail tunings_details[] = {
    {"time_ms", DETAIL_REAL, offsetof(tunings_line, record.time_ms)},
    {"spread_ms", DETAIL_REAL, offsetof(tunings_line, record.spread_ms)},
    {"samples", DETAIL_INTEGER, offsetof(tunings_line, record.samples)},
    {"confirmed", DETAIL_FLAG, offsetof(tunings_line, record.confirmed)},
    {"verified", DETAIL_FLAG, offsetof(tunings_line, record.verified)},
    {"size_step", DETAIL_STRING, offsetof(tunings_line, record.size_step)},
    {"compile_ms", DETAIL_REAL, offsetof(tunings_line, record.compile_ms)},
    {"limit_s", DETAIL_REAL, offsetof(tunings_line, record.limit_s)},
    {"in_compiler", DETAIL_FLAG, offsetof(tunings_line, record.in_compiler)},
    {"position", DETAIL_INTEGER, offsetof(tunings_line, record.position)},
    {"measured_at", DETAIL_INTEGER, offsetof(tunings_line, record.measured_at)},
    {"tuned_at", DETAIL_INTEGER, offsetof(tunings_line, series.tuned_at)},
    {"log", DETAIL_STRING, offsetof(tunings_line, record.log)},
    {"sketch", DETAIL_STRING, offsetof(tunings_line, record.sketch)},
    {0}};

static void append_escaped(text *out, const char *string) {
    static const char bytes[] = TUNINGS_ESCAPED_BYTES;
    static const char letters[] = TUNINGS_ESCAPE_LETTERS;
    while (*string) {
        const size_t plain = strcspn(string, bytes);
        text_append_bytes(out, string, plain);
        string += plain;
        if (*string) {
            const char escape[] = {'\\', letters[strchr(bytes, *string++) - bytes]};
            text_append_bytes(out, escape, sizeof escape);
        }
    }
}

void tunings_format_series(const db_series *series, text *out) {
    char size[SHAPE_TEXT_BYTES];
    shape_format(&series->size, size);
    const device_identity *device = &series->device;
    const char *const fields[] = {
        series->kernel,      series->variant, device->name,
        device->vendor,      device->type,    device->architecture,
        device->backend,     device->driver,  size,
        series->fingerprint, series->check,   series->cold_cache ? "cold" : "warm"};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        append_escaped(out, fields[i]);
        text_append(out, "\t");
    }
}

static void append_detail(text *out, const detail *field, const tunings_line *line) {
    const void *at = (const char *)line + field->offset;
    char digits[NUMBER_TEXT_BYTES] = "";
    const char *spelling = digits;
    if (field->kind == DETAIL_STRING) {
        spelling = *(const char *const *)at;
    } else if (field->kind == DETAIL_FLAG) {
        spelling = *(const bool *)at ? "1" : "";
    } else if (field->kind == DETAIL_REAL && *(const double *)at != 0) {
        number_format_real(*(const double *)at, digits);
    } else if (field->kind == DETAIL_INTEGER && *(const int64_t *)at != 0) {
        snprintf(digits, sizeof digits, "%" PRId64, *(const int64_t *)at);
    }
    if (spelling && *spelling) {
        text_append(out, "\t");
        text_append(out, field->name);
        text_append(out, "=");
        append_escaped(out, spelling);
    }
}

typedef struct writer {
    FILE *out;
    text line;
} writer;

static hone_status write_series(const db_series *series, const db_record *records, size_t count,
                                void *context) {
    writer *to = context;
    tunings_line line = {.series = *series};
    for (const db_record *record = records; record < records + count; record++) {
        line.record = *record;
        text_clear(&to->line);
        tunings_format_series(series, &to->line);
        append_escaped(&to->line, record->config);
        text_append(&to->line, "\t");
        text_append(&to->line, outcome_name(record->outcome));
        for (const detail *field = tunings_details; field->name; field++) {
            append_detail(&to->line, field, &line);
        }
        TRY(text_status(&to->line));
        fprintf(to->out, "%s\n", text_string(&to->line));
        line.series.tuned_at = 0; /* once a series, so that resuming a run changes few lines */
    }
    return HONE_OK;
}

hone_status tunings_write(hone_db *db, const db_filter *filter, bool winners_only, FILE *out) {
    writer to = {.out = out};
    fprintf(out, "%s %d\n", TUNINGS_MAGIC, TUNINGS_VERSION);
    const hone_status status = db_visit_selection(db, filter, winners_only, write_series, &to);
    text_free(&to.line);
    return status;
}
