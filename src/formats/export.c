#include "formats/export.h"

#include "db/selection.h"
#include "db/tunings.h"

typedef struct writer {
    const export_request *request;
    result_row_formatter format;
    size_t count;
    text piece;
} writer;

hone_status export_text(const export_request *request) {
    return tunings_write(request->db, &request->filter, request->winners_only, request->out);
}

static hone_status write_series(const db_series *series, const db_record *records, size_t count,
                                void *context) {
    writer *to = context;
    for (const db_record *record = records; record < records + count; record++) {
        text_clear(&to->piece);
        to->format(&(result_row){*series, *record}, to->count++, &to->piece);
        TRY(text_status(&to->piece));
        fputs(text_string(&to->piece), to->request->out);
    }
    return HONE_OK;
}

hone_status export_entries(const export_request *request, result_row_formatter format) {
    writer to = {request, format, .count = 0};
    const hone_status status =
        db_visit_selection(request->db, &request->filter, request->winners_only, write_series, &to);
    text_free(&to.piece);
    return status;
}
