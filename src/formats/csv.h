/* Rows of a table as programs and spreadsheets save it. */
#ifndef FORMATS_CSV_H
#define FORMATS_CSV_H

#include "base/text.h"

typedef struct csv_reader {
    const char **fields; /* of the latest row: unquoted, and without spaces around them */
    size_t count;        /* not counting empty fields at the end */
    size_t line;         /* on which that row starts, from 1 */
    char separator;

    const char *next;
    size_t next_line, capacity;
    text storage;
} csv_reader;

/* `content` has \n line ends and must outlive the reader. The separator is the one that a first
 * line "sep=X" names, else whichever of comma, semicolon and tab the first lines use most
 * steadily. */
void csv_open(csv_reader *reader, const char *content);
void csv_close(csv_reader *reader);

/* Moves to the next row that has any content. `found` is false at the end. HONE_ERROR_INPUT, naming
 * the line, for a quote that is never closed. */
hone_status csv_next(csv_reader *reader, bool *found);

/* A field of the latest row; "" past its end. */
const char *csv_field(const csv_reader *reader, size_t column);

/* Makes a field such as "1.5 ms" the number alone. */
void csv_drop_ms(csv_reader *reader, size_t column);

enum {
    CSV_TITLE_BYTES = 32
};

/* "Time (ms)" becomes time_ms. */
const char *csv_plain_title(const char *title, char plain[CSV_TITLE_BYTES]);

/* The first field of the latest row that has this plain title, or -1. */
int csv_find_title(const csv_reader *reader, const char *name);

/* Whether the word, in any case, is one of those between the spaces of `words`. */
bool csv_is_among(const char *word, const char *words);

#endif
