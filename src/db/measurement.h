/* What is measured of a configuration. Trials, stored records and a run's result all hold this. */
#ifndef DB_MEASUREMENT_H
#define DB_MEASUREMENT_H

#include <stdint.h>

/* A member of `measurement`, and what messages call its median and spread. A new metric needs a row
 * here, its columns in record_fields.h and schema.c, and an observer in measure/trial.c. */
#define METRICS(METRIC) METRIC(time_ms, "time", "spread")

typedef struct metric_value {
    double median; /* 0 if it was not measured */
    double spread; /* half the interquartile range */
} metric_value;

#define METRIC_MEMBER(name, ...) metric_value name;

typedef struct measurement {
    METRICS(METRIC_MEMBER)
    int64_t samples;
} measurement;

/* The metric by which candidates are ranked, lowest first. */
static inline metric_value measurement_objective(const measurement *measured) {
    return measured->time_ms;
}

#endif
