/* Hone's text format, which docs/formats.md describes. It holds every field of every record. */
#ifndef DB_TEXT_FORMAT_H
#define DB_TEXT_FORMAT_H

#include "base/text.h"
#include "db/record_fields.h"
#include "db/store.h"

#define TUNINGS_MAGIC "#hone-tunings"

enum {
    TUNINGS_VERSION = 1
};

/* Whether the content starts as this format does, of whatever version. */
bool tunings_recognise(const char *data, size_t bytes);

/* Visits the records of one kernel, or for NULL of all, in the order of the lines. The data needs
 * no terminator; a UTF-8 byte-order mark and CRLF are read. Every error, the visitor's too, is
 * prefixed with "NAME:LINE". */
hone_status tunings_read(const char *name, const char *data, size_t bytes, const char *kernel,
                         db_visitor visit, void *context);

/* Appends the line of a packed record. */
void tunings_format_row(const result_row *row, text *out);

/* Appends the fields of a line that are the series' key, each followed by a tab. */
void tunings_format_series(const db_series *series, text *out);

#endif
