/* One stored measurement, and the series it belongs to. No string is NULL. */
#ifndef DB_RECORD_H
#define DB_RECORD_H

#include "base/shape.h"
#include "device/device.h"
#include <hone/tune.h>

enum {
    OUTCOME_COUNT = HONE_OUTCOME_CRASH + 1
};

/* "ok", "compile", "launch", "wrong", "timeout", "crash". */
const char *outcome_name(hone_outcome outcome);

/* Measurements that may be compared with each other. All fields together are its key. */
typedef struct db_series {
    const char *kernel, *variant;
    const char *fingerprint; /* "" for an import */
    shape size;
    device_identity device;
    const char *check; /* a hash of reference, tolerance and input data; "" if unchecked */
    bool cold_cache;
} db_series;

/* A series holds one record for each configuration. */
typedef struct db_record {
    const char *config; /* hone_config_text */
    hone_outcome outcome;
    double time_ms;   /* the median; 0 for a failure, or a winner imported without its time */
    double spread_ms; /* half the interquartile range */
    int64_t samples;
    double compile_ms;
    double limit_s;      /* the time-out that it ran into, else 0 */
    bool in_compiler;    /* it timed out or crashed while building */
    bool confirmed;      /* timed in turn with the other finalists */
    int64_t measured_at; /* clock_unix_ms; 0 if unknown */
    const char *log;     /* why it failed */
    const char *sketch;  /* a sample of a wrong output, to tell which wrong candidates agree */
} db_record;

#endif
