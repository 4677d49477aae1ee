/* A runner for where no worker can start. A crash or hang of a candidate is the caller's own, so it
 * is only for checking what the caller would otherwise launch unchecked. */
#ifndef RUNNER_IN_PROCESS_H
#define RUNNER_IN_PROCESS_H

#include "runner/runner.h"

/* A wait runs one job to its end, however long that takes. */
hone_status in_process_runner_create(const runner_settings *settings, runner **created);

#endif
