/* Writing the user's results in the formats that docs/formats.md lists. */
#ifndef FORMATS_EXPORT_H
#define FORMATS_EXPORT_H

#include "base/text.h"
#include "db/prune.h"
#include "formats/result_row.h"

#include <stdio.h>

typedef struct export_request {
    hone_db *db;
    db_filter filter;
    bool winners_only;  /* as in selection.h; the tables of answers hold no others anyway */
    const char *prefix; /* of the C header's names */
    FILE *out;          /* the caller checks it for errors */
} export_request;

hone_status export_text(const export_request *request);
hone_status export_t4(const export_request *request);
hone_status export_csv(const export_request *request);
hone_status export_clblast_csv(const export_request *request);
hone_status export_c_header(const export_request *request);

typedef struct export_place {
    size_t index; /* among all records, from 0 */
    bool starts_series;
} export_place;

/* Writes what `format` appends to an empty text for each record, which it gets packed. */
typedef void (*result_row_formatter)(const result_row *result, export_place place, text *out);
hone_status export_rows(const export_request *request, result_row_formatter format);

#endif
