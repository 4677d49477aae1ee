/* The work-group size that an OpenCL driver takes when a program gives none. */
#ifndef CAPTURE_DEFAULT_GROUP_H
#define CAPTURE_DEFAULT_GROUP_H

#include "capture/ranking.h"

/* Sets the `group` of each size's launch, by launching a small kernel at that size. */
hone_status default_group_find(const hone_device *device, captured_kernel *kernel);

#endif
