/* The fields of a result as CSV and T4 spell them. */
#ifndef FORMATS_RESULT_ROW_H
#define FORMATS_RESULT_ROW_H

#include "db/record_fields.h"

/* In any case; NULL if there is none. */
const result_row_field *result_row_field_named(const char *name);

/* result_row_format, with dates in ISO 8601. */
const char *result_row_get(const result_row *from, const result_row_field *field,
                           char buffer[ROW_TEXT_BYTES]);

/* Reads what result_row_get gives. Strings are not copied. */
hone_status result_row_set(result_row *into, const result_row_field *field, const char *spelling);

/* For a real, an integer, a flag, or a date in milliseconds. */
hone_status result_row_set_number(result_row *into, const result_row_field *field, double number);

/* Reads Hone's, T4's, KTT's and Kernel Tuner's words for how a try ended, in any case. */
bool result_row_parse_outcome(const char *word, hone_outcome *outcome);

/* Whether the word says that a configuration was ruled out without a try. */
bool result_row_was_ruled_out(const char *word);

#endif
