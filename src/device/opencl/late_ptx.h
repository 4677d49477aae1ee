/* Hopper's own instructions in OpenCL source. NVIDIA compiles it for sm_90, which refuses them, so
 * they travel through that build as PTX comments, and are uncovered for a second one. */
#ifndef DEVICE_OPENCL_LATE_PTX_H
#define DEVICE_OPENCL_LATE_PTX_H

#include "base/text.h"

#define LATE_PTX_OPEN "/*sm_90a"
#define LATE_PTX_CLOSE "sm_90a*/"

/* Appends `ptx` with its marked comments uncovered, retargeted to sm_90a. `changed` is false, and
 * nothing is appended, if it has none. */
hone_status late_ptx_uncover(const char *ptx, text *uncovered, bool *changed);

#endif
