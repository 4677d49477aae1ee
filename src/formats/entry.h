/* A record with its series, field by field, as the CSV and T4 formats name them. */
#ifndef FORMATS_ENTRY_H
#define FORMATS_ENTRY_H

#include "db/record.h"

typedef struct entry {
    db_series series;
    db_record record;
} entry;

typedef enum entry_kind {
    ENTRY_STRING,
    ENTRY_PARAMS,
    ENTRY_SIZE,
    ENTRY_STATUS,
    ENTRY_REAL,
    ENTRY_INTEGER,
    ENTRY_FLAG,
    ENTRY_DATE
} entry_kind;

typedef struct entry_field {
    const char *name;
    entry_kind kind;
    size_t offset;
} entry_field;

enum {
    ENTRY_FIELD_COUNT = 26,
    ENTRY_TEXT_BYTES = SHAPE_TEXT_BYTES
};

extern const entry_field entry_fields[ENTRY_FIELD_COUNT];

/* In any case; NULL if there is none. */
const entry_field *entry_field_named(const char *name);

/* An untimed winner whose strings are all "". */
entry entry_blank(void);

/* The field as text, which is "" for 0 and false. It may lie in `buffer`. */
const char *entry_get(const entry *from, const entry_field *field, char buffer[ENTRY_TEXT_BYTES]);

/* Reads what entry_get gives. Strings are not copied. */
hone_status entry_set(entry *into, const entry_field *field, const char *spelling);

/* For a real, an integer, a flag, or a date in milliseconds. */
hone_status entry_set_number(entry *into, const entry_field *field, double number);

/* Reads Hone's, T4's, KTT's and Kernel Tuner's words for how a try ended, in any case. */
bool entry_parse_outcome(const char *word, hone_outcome *outcome);

/* Whether the word says that a configuration was ruled out without a try. */
bool entry_was_ruled_out(const char *word);

#endif
