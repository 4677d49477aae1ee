/* Checking a problem's default configuration in this process, for tests of what is caught. */
#ifndef SUPPORT_RUN_ONCE_H
#define SUPPORT_RUN_ONCE_H

#include "support/support.h"

#include <hone/device.h>
#include <hone/problem.h>

/* Parses JSON that is written with ' for ". Files are sought in the current folder. */
hone_status parse_quoted(const char *quoted, hone_problem **problem);

/* "ok", or else why it failed, until the next call. A NULL `size` is the problem's own. */
const char *run_default(const hone_problem *problem, const hone_device *device, const char *size);

#endif
