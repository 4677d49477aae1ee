/* Checking one configuration through `hone run`, which keeps a crash or a hang to itself. */
#ifndef CAPTURE_RUN_PROBLEM_H
#define CAPTURE_RUN_PROBLEM_H

#include <hone/device.h>

/* HONE_ERROR_NO_RESULT, with the reason, unless it runs and its outputs are right. `timeout`
 * is the seconds for a launch, or NULL for the usual. */
hone_status run_problem(const char *path, const hone_device *device, const char *size,
                        const char *params, const char *timeout);

#endif
