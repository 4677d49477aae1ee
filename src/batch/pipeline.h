/* A problem's job on a device, in this process. */
#ifndef BATCH_PIPELINE_H
#define BATCH_PIPELINE_H

#include "batch/settings.h"
#include "problem/problem.h"

typedef struct pipeline {
    sweep_job job;
    bool host_clock; /* for a run that must not rest on the device's timer */

    const batch_settings *settings;
    const hone_config *config;
    hone_queue *queue;
    hone_program *program;
    char *options;
    instance *sized;
    layout laid;
    size_t first_kernel; /* among the job's stages */

    /* These only grow, so that going back to a smaller size costs nothing. */
    hone_buffer *buffers[PROBLEM_MAX_ARGUMENTS];
    void *inputs[PROBLEM_MAX_ARGUMENTS];
    size_t room[PROBLEM_MAX_ARGUMENTS];
    void *downloads;
    size_t download_room;
} pipeline;

/* Builds the kernels. Close it whatever the status; it must not move. */
hone_status pipeline_open(pipeline *line, const batch_settings *settings,
                          const hone_config *config);
void pipeline_close(pipeline *line);

/* The problem at a batch size, with the tuner's other values if there is one. */
hone_status pipeline_instance(const batch_settings *settings, uint64_t items, instance **sized);

/* Compute units times the items of one work-group. */
hone_status pipeline_step(const batch_settings *settings, const hone_config *config,
                          uint64_t *step);

/* The largest step among a sample of the configurations that fit the device. */
hone_status pipeline_widest_step(const batch_settings *settings, uint64_t *step);

/* The loop's iterations in the ordinary search, which is the Count argument's own value. */
double pipeline_searched_iterations(const pipeline *line);

#endif
