/* Running the problem's checking kernel on what a candidate left. */
#ifndef MEASURE_CHECK_BY_KERNEL_H
#define MEASURE_CHECK_BY_KERNEL_H

#include "measure/launch.h"

/* These mark the measurement wrong, and do nothing for a problem that has no such kernel. */
hone_status check_by_kernel(trial *run, const trial_entry *entry);

/* That the kernel finds an error where nothing was launched. It leaves the buffers reset. */
hone_status check_kernel_can_fail(trial *run, const trial_entry *entry);

#endif
