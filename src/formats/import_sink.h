/* Where the readers of all formats hand their records. */
#ifndef FORMATS_IMPORT_SINK_H
#define FORMATS_IMPORT_SINK_H

#include "base/text.h"
#include "db/bulk.h"
#include "formats/result_row.h"

typedef struct importer {
    db_import *import;
    result_row supplied; /* its series fills in what a file does not name */
    size_t records;      /* handed in so far */

    /* A reader that fails leaves the line of the fault here, and its caller names the place. */
    const char *path;
    size_t line;

    uint32_t overruled;     /* the supplied fields that a file has contradicted */
    struct xdot_run *xdots; /* see clblast_xdot.h */
} importer;

/* Fills in what was supplied. HONE_ERROR_INPUT if the kernel or the device is still unknown. */
hone_status importer_complete(importer *in, result_row *result);

/* Completes the result and adds it to the import. */
hone_status importer_add(importer *in, result_row result);

/* Warns that so many results were left out for a time of 0, which is no measurement. */
void importer_note_zero_times(const importer *in, size_t count);

/* Appends NAME=VALUE to the text of a configuration. */
void params_append(text *config, const char *name, const char *value);

bool string_is_utf8(const char *string);

#endif
