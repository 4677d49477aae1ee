/* How much each parameter matters in one series. */
#ifndef REPORT_PARAMETER_IMPORTANCE_H
#define REPORT_PARAMETER_IMPORTANCE_H

#include "report/load_results.h"

typedef struct influence {
    const char *name;

    /* The share of the variance of log(time) that its value explains by itself, less what that many
     * values would explain by chance. Negative if there are too few tries to tell. */
    double share;

    const char *chosen;    /* the winner's value, or NULL */
    const char *runner_up; /* the other value with the fastest record */
    double runner_up_ms;
} influence;

/* Starts as {0}. */
typedef struct influences {
    influence *items; /* the parameters that were timed with several values, by falling share */
    size_t count;
    arena pool;
} influences;

/* Free the pool whatever the status. */
hone_status influences_measure(const shown_series *shown, influences *found);

#endif
