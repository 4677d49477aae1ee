/* A runner whose worker processes build many candidates at once and time them one at a time. */
#ifndef RUNNER_LOCAL_H
#define RUNNER_LOCAL_H

#include "runner/runner.h"

/* runner_wait returns early once the descriptor `wake_on`, which may be -1, can be read. */
hone_status local_runner_create(const runner_settings *settings, int wake_on, runner **created);

#endif
