/* The series of one kernel, variant and size: a line each, which opens to its charts. */
#ifndef REPORT_SERIES_H
#define REPORT_SERIES_H

#include "report/results.h"

/* With `open`, the first one that has charts starts open. */
hone_status series_write(text *out, const shown_series *first, size_t count, bool open);

#endif
