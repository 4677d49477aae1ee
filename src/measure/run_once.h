/* One candidate, checked and timed in this process. */
#ifndef MEASURE_RUN_ONCE_H
#define MEASURE_RUN_ONCE_H

#include "measure/job.h"

typedef struct single_report single_report;

typedef struct single_settings {
    const instance *sized;
    const hone_device *device;
    const hone_config *config, *default_config;
    bool check, cold_cache;
    bool probes_fail; /* as in trial_findings */

    /* Each may be NULL. `progress` is called before and after each build, and after each trial. */
    void (*announce)(activity doing, size_t candidate, void *context);
    void (*progress)(const single_report *so_far, void *context);
    void *context;
} single_settings;

/* Starts as {0}; free it whatever the status. */
struct single_report {
    const char *reference; /* what is making the reference now, in words; else NULL */
    job *work; /* its launch specification and measurement; NULL until the reference is made */
    text compiler_log;
    bool built;
    kernel_resources resources[PROBLEM_MAX_STAGES];
};

/* A candidate that fails is a measurement, not a failed status. */
hone_status single_run(const single_settings *settings, single_report *report);
void single_report_free(single_report *report);

/* Turns the thread's error message about the reference into the run's failure. */
hone_status single_fail_reference(const char *reference);

#endif
