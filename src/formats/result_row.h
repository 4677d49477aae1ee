/* A record with its series, field by field, as the CSV and T4 formats name them. */
#ifndef FORMATS_RESULT_ROW_H
#define FORMATS_RESULT_ROW_H

#include "db/record.h"

typedef struct result_row {
    db_series series;
    db_record record;
} result_row;

typedef enum result_row_kind {
    ROW_STRING,
    ROW_PARAMS,
    ROW_SIZE,
    ROW_STATUS,
    ROW_REAL,
    ROW_INTEGER,
    ROW_FLAG,
    ROW_DATE
} result_row_kind;

typedef struct result_row_field {
    const char *name;
    result_row_kind kind;
    size_t offset;
} result_row_field;

enum {
    ROW_FIELD_COUNT = 26,
    ROW_TEXT_BYTES = SHAPE_TEXT_BYTES
};

extern const result_row_field result_row_fields[ROW_FIELD_COUNT];

/* In any case; NULL if there is none. */
const result_row_field *result_row_field_named(const char *name);

/* An untimed winner whose strings are all "". */
result_row result_row_blank(void);

/* The field as text, which is "" for 0 and false. It may lie in `buffer`. */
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
