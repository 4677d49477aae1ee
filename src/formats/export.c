#include "formats/export.h"

#include "db/text_format.h"
#include "lookup/records_to_export.h"

typedef struct row_writer {
    const export_request *request;
    result_row_formatter format;
    size_t count;
    text piece;
} row_writer;

static hone_status write_series(const db_series *series, const db_record *records, size_t count,
                                void *context) {
    row_writer *to = context;
    for (const db_record *record = records; record < records + count; record++) {
        text_clear(&to->piece);
        to->format(&(result_row){*series, record_pack(record)},
                   (export_place){to->count++, record == records}, &to->piece);
        TRY(text_status(&to->piece));
        fputs(text_string(&to->piece), to->request->out);
    }
    return HONE_OK;
}

hone_status export_rows(const export_request *request, result_row_formatter format) {
    row_writer to = {request, format, .count = 0};
    const hone_status status =
        selection_visit(request->db, &request->filter, request->winners_only, write_series, &to);
    text_free(&to.piece);
    return status;
}

static void format_line(const result_row *result, export_place place, text *out) {
    result_row line = *result;
    /* Once a series, so that resuming a run changes few lines. */
    line.series.tuned_at = place.starts_series ? line.series.tuned_at : 0;
    tunings_format_row(&line, out);
}

hone_status export_text(const export_request *request) {
    fprintf(request->out, "%s %d\n", TUNINGS_MAGIC, TUNINGS_VERSION);
    return export_rows(request, format_line);
}
