/* Numbers as spreadsheets write them: with a decimal point or comma, and perhaps in thousands.
 *
 * Only one mark before three digits, as in 1,204 or 1.204, is ambiguous. The other numbers of its
 * column settle it, or it is refused. */
#ifndef FORMATS_SPREADSHEET_NUMBER_H
#define FORMATS_SPREADSHEET_NUMBER_H

#include "base/error.h"

/* What has been seen in a column. Starts as {0}. */
typedef struct decimal_clues {
    bool point, comma;           /* numbers that show which is the decimal mark */
    bool lone_point, lone_comma; /* ambiguous ones */
    bool whole;                  /* digits alone */
} decimal_clues;

typedef enum mark_meaning {
    MARK_UNKNOWN,
    MARK_DECIMAL,
    MARK_THOUSANDS
} mark_meaning;

/* How to read the ambiguous numbers of a column. */
typedef struct decimal_style {
    mark_meaning point, comma;
} decimal_style;

typedef enum decimal_result {
    DECIMAL_NONE, /* it is no finite number */
    DECIMAL_AMBIGUOUS,
    DECIMAL_READ
} decimal_result;

/* Adds what the cell shows. True if it is a number, and then `rough` has one reading of it. */
bool decimal_note(decimal_clues *clues, const char *cell, double *rough);

/* Where the column shows no mark, `related` may: a column of the same table that holds only
 * figures. Failing that, the table's separator says what is usual. */
decimal_style decimal_settle(const decimal_clues *column, const decimal_clues *related,
                             char separator);

decimal_result decimal_read(decimal_style style, const char *cell, double *number);

/* The error for a cell that is ambiguous. */
hone_status decimal_refuse(const char *title, const char *cell);

#endif
