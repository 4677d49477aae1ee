/* Hone's CSV: a row for each record, with all its fields. */
#include "formats/export.h"

#include "formats/cell.h"

static void format_row(const entry *result, size_t index, text *row) {
    (void)index;
    for (size_t i = 0; i < ENTRY_FIELD_COUNT; i++) {
        char buffer[ENTRY_TEXT_BYTES];
        const char *spelling = entry_get(result, &entry_fields[i], buffer);
        if (entry_fields[i].kind == ENTRY_PARAMS) {
            cell_write_params(row, spelling);
        } else if (entry_fields[i].kind == ENTRY_STRING) {
            cell_write(row, spelling);
        } else {
            text_append(row, spelling);
        }
        text_append(row, i + 1 < ENTRY_FIELD_COUNT ? "," : "\n");
    }
}

hone_status export_csv(const export_request *request) {
    for (size_t i = 0; i < ENTRY_FIELD_COUNT; i++) {
        fprintf(request->out, "%s%c", entry_fields[i].name, i + 1 < ENTRY_FIELD_COUNT ? ',' : '\n');
    }
    return export_entries(request, format_row);
}
