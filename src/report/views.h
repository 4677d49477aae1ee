/* The charts and tables. Each appends nothing if the series has nothing of its kind. */
#ifndef REPORT_VIEWS_H
#define REPORT_VIEWS_H

#include "report/load_results.h"

hone_status view_progress(text *out, const shown_series *shown);
void view_spread(text *out, const shown_series *shown);
hone_status view_parameters(text *out, const shown_series *shown);
hone_status view_failures(text *out, const shown_series *shown);
hone_status view_sweep(text *out, const shown_series *shown);
hone_status view_portfolio(text *out, const shown_series *shown);

/* What each device loses on another's winner, among the series of one subject. */
void view_transfer(text *out, const shown_series *first, size_t count);

/* The series of one kernel, variant and size: a line each, which opens to its charts. With `open`,
 * the first one that has charts starts open. */
hone_status view_series(text *out, const shown_series *first, size_t count, bool open);

#endif
