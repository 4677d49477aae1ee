/* A problem's stages, built and given buffers on a device, as a job that can be swept. */
#ifndef BATCH_SIZE_DEVICE_JOB_H
#define BATCH_SIZE_DEVICE_JOB_H

#include "batch_size/sweep_settings.h"
#include "measure/bind_arguments.h"

typedef struct pipeline {
    sweep_job job;
    timer_kind timer; /* tested at the first size, unless it is set before */

    const batch_settings *settings;
    const hone_config *config;
    hone_queue *queue;
    hone_program *program;
    char *options;
    instance *sized;
    launch_spec spec;
    size_t first_kernel;             /* among the job's stages */
    bool warmed;                     /* the program's kernels have been launched */
    bool launched[SWEEP_MAX_STAGES]; /* at this size */

    /* These only grow, so that going back to a smaller size costs nothing. */
    hone_buffer *buffers[PROBLEM_MAX_ARGUMENTS];
    void *inputs[PROBLEM_MAX_ARGUMENTS];
    size_t capacity[PROBLEM_MAX_ARGUMENTS];
    void *downloads;
    size_t download_capacity;
    argument_binding bindings[PROBLEM_MAX_ARGUMENTS];
    uint64_t counters[2]; /* the loop's count and first iteration, each in its argument's type */
} pipeline;

/* Does a pipeline's work on the device in another process. */
typedef struct pipeline_proxy {
    hone_status (*open)(pipeline *self); /* builds, and sets the job's `prepare` and `run` */
    void (*close)(pipeline *self);       /* also after a failure, or with no `open` before */
    void *context;
} pipeline_proxy;

/* Builds the kernels. Close it whatever the status; it must not move. */
hone_status pipeline_open(pipeline *self, const batch_settings *settings,
                          const hone_config *config);
void pipeline_close(pipeline *self);

void pipeline_announce(const pipeline *self, activity doing);

/* Runs one stage at the prepared size, and times it. */
hone_status pipeline_launch(pipeline *self, const hone_stage_call *call, double *milliseconds);

/* Launches a new program's kernels at the prepared size, and tests an untested timer. */
hone_status pipeline_warm(pipeline *self);

/* The problem at a batch size, with the tuner's other values if there is one. */
hone_status pipeline_instance(const batch_settings *settings, uint64_t items, instance **sized);

/* Compute units times the items of one work-group. */
hone_status pipeline_step(const batch_settings *settings, const hone_config *config,
                          uint64_t *step);

/* The largest step among a sample of the configurations that fit the device. */
hone_status pipeline_widest_step(const batch_settings *settings, uint64_t *step);

/* The loop's iterations in the ordinary search, which is the Count argument's own value. */
double pipeline_searched_iterations(const pipeline *self);

#endif
