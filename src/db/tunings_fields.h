/* What the reader and the writer of the text format agree on. */
#ifndef DB_TUNINGS_FIELDS_H
#define DB_TUNINGS_FIELDS_H

#include "db/record.h"

#define TUNINGS_MAGIC "#hone-tunings"

enum {
    TUNINGS_VERSION = 1
};

/* A backslash and one of the letters stands for the byte at the same place. */
#define TUNINGS_ESCAPED_BYTES "\\\t\n\r#"
#define TUNINGS_ESCAPE_LETTERS "\\tnr#"

typedef enum detail_kind {
    DETAIL_REAL,
    DETAIL_INTEGER,
    DETAIL_FLAG,
    DETAIL_STRING
} detail_kind;

typedef struct tunings_line {
    db_series series;
    db_record record;
} tunings_line;

/* A NAME=VALUE field, which is left out when it is 0 or "". */
typedef struct detail {
    const char *name;
    detail_kind kind;
    size_t offset; /* in a tunings_line */
} detail;

/* Ends with a NULL name. */
extern const detail tunings_details[];

#endif
