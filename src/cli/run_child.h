/* `hone run` in a child process. */
#ifndef CLI_RUN_CHILD_H
#define CLI_RUN_CHILD_H

#include "cli/child_process.h"
#include "measure/run_once.h"

/* Called in the child, which alone loads a driver. */
typedef hone_status (*run_resolver)(void *context, run_once_settings *settings);

/* Gives run_result_json's value, to release whatever the status. A candidate that crashes or hangs
 * is a result, not a failed status. */
hone_status run_in_child(const cli_arguments *arguments, const hone_problem *problem,
                         run_resolver resolve, void *context, json_t **result);

#endif
