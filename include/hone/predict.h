/* The rule that `hone tune --sizes` learns, for times that a caller has measured. */
#ifndef HONE_PREDICT_H
#define HONE_PREDICT_H

#include <hone/status.h>

HONE_BEGIN

/* Times of some configurations at some sizes. Each table has its rows one after another. */
typedef struct hone_timings {
    const char *const *configs; /* as hone_config_parse reads them */
    const int64_t *tiles; /* for each, how much of each extent a work-group takes; 0 is all of it */
    size_t config_count;
    const int64_t *sizes; /* `rank` extents for each */
    size_t size_count, rank;
    const double *times_ms; /* for each configuration, at each size; NAN is unmeasured, and
                               INFINITY a failure */
    size_t compute_units;
} hone_timings;

/* Fills in each configuration's predicted time at `size`. That is INFINITY for those that the rule
 * does without, as others serve as well. HONE_ERROR_NOT_FOUND if no time is finite. */
HONE_API hone_status hone_predict_times(const hone_timings *timings, const int64_t *size,
                                        double *times_ms);

HONE_END

#endif
