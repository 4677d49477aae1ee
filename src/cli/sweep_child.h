/* A sweep's pipeline in a child process: the command's side and the child's. */
#ifndef CLI_SWEEP_CHILD_H
#define CLI_SWEEP_CHILD_H

#include "batch_size/device_job.h"
#include "cli/child_process.h"

/* Starts as {0}, and must not move. */
typedef struct batch_child {
    isolation process;
    pipeline_proxy proxy;
    hone_sweep *sweep;
} batch_child;

/* As isolation_open. Children know the sweep's present settings, and are told only its device. */
hone_status batch_child_open(batch_child *child, const cli_arguments *arguments, hone_sweep *sweep);
void batch_child_close(batch_child *child);

#endif
