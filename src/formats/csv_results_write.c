/* Hone's CSV: a row for each record, with all its fields. */
#include "formats/export.h"

#include "formats/csv_cell.h"

static void format_row(const result_row *result, export_place place, text *row) {
    (void)place;
    for (size_t i = 0; i < ROW_FIELD_COUNT; i++) {
        char buffer[ROW_TEXT_BYTES];
        const char *spelling = result_row_get(result, &result_row_fields[i], buffer);
        if (result_row_fields[i].kind == ROW_PARAMS) {
            cell_write_params(row, spelling);
        } else if (result_row_fields[i].kind == ROW_STRING) {
            cell_write(row, spelling);
        } else {
            text_append(row, spelling);
        }
        text_append(row, i + 1 < ROW_FIELD_COUNT ? "," : "\n");
    }
}

hone_status export_csv(const export_request *request) {
    for (size_t i = 0; i < ROW_FIELD_COUNT; i++) {
        fprintf(request->out, "%s%c", result_row_fields[i].name,
                i + 1 < ROW_FIELD_COUNT ? ',' : '\n');
    }
    return export_rows(request, format_row);
}
