/* One candidate, checked and timed in this process. */
#ifndef MEASURE_RUN_ONCE_H
#define MEASURE_RUN_ONCE_H

#include "measure/job.h"

typedef struct run_once_report run_once_report;

typedef struct run_once_settings {
    const instance *sized;
    const hone_device *device;
    const hone_config *config, *default_config;
    bool check, cold_cache;
    bool probes_fail; /* as in trial_findings */

    /* Each may be NULL. `progress` is called before and after each build, and after each trial. */
    void (*announce)(activity doing, size_t candidate, void *context);
    void (*progress)(const run_once_report *so_far, void *context);
    void *context;
} run_once_settings;

/* Starts as {0}; free it whatever the status. */
struct run_once_report {
    const char *reference; /* what is making the reference now, in words; else NULL */
    job *work; /* its launch specification and measurement; NULL until the reference is made */
    text compiler_log;
    bool built;
    kernel_resources resources[PROBLEM_MAX_STAGES];
};

/* A candidate that fails is a measurement, not a failed status. */
hone_status run_once(const run_once_settings *settings, run_once_report *report);
void run_once_report_free(run_once_report *report);

/* Turns the thread's error message about the reference into the run's failure. */
hone_status run_once_fail_reference(const char *reference);

#endif
