/* One candidate, checked and timed in this process so that a profiler sees it. */
#ifndef MEASURE_SINGLE_H
#define MEASURE_SINGLE_H

#include "measure/job.h"

typedef struct single_settings {
    const instance *sized;
    const hone_device *device;
    const hone_config *config, *default_config;
    bool check, cold_cache;
} single_settings;

/* Starts as {0}; free it whatever the status. */
typedef struct single_report {
    job *work; /* its layout and verdict */
    text compiler_log;
    bool built;
    kernel_resources resources[PROBLEM_MAX_STAGES];
} single_report;

/* A candidate that fails is a verdict, not a failed status. */
hone_status single_run(const single_settings *settings, single_report *report);
void single_report_free(single_report *report);

#endif
