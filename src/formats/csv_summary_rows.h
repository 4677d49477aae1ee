/* The rows of totals and statistics that people put under a table. */
#ifndef FORMATS_CSV_SUMMARY_ROWS_H
#define FORMATS_CSV_SUMMARY_ROWS_H

#include <stdbool.h>
#include <stddef.h>

typedef enum summary_kind {
    SUMMARY_NONE,
    SUMMARY_CERTAIN, /* such as StdDev */

    /* These words may be a parameter's values too, as of a reduction's operator. */
    SUMMARY_SUM,
    SUMMARY_MEAN,
    SUMMARY_SPREAD,
    SUMMARY_COUNT,
    SUMMARY_EXTREME
} summary_kind;

/* The times of the rows so far. Starts as {0}. */
typedef struct summary_times {
    size_t count;
    double sum, squares, least, most;
} summary_times;

summary_kind summary_kind_of(const char *label);

void summary_add(summary_times *times, double time);

/* Whether the figure is that statistic of the times, as a spreadsheet might round it. */
bool summary_matches(const summary_times *times, summary_kind kind, double figure);

#endif
