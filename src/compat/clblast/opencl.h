/* What the drop-in needs of OpenCL itself. Like Hone, it loads the library at run time. */
#ifndef COMPAT_CLBLAST_OPENCL_H
#define COMPAT_CLBLAST_OPENCL_H

#include "compat/clblast/status.h"

#include <CL/cl.h>

#define CLBLAST_OPENCL_ENTRIES(ENTRY)                                                              \
    ENTRY(clGetDeviceInfo)                                                                         \
    ENTRY(clCreateContext)                                                                         \
    ENTRY(clReleaseContext)                                                                        \
    ENTRY(clCreateCommandQueue)                                                                    \
    ENTRY(clRetainCommandQueue)                                                                    \
    ENTRY(clReleaseCommandQueue)                                                                   \
    ENTRY(clGetCommandQueueInfo)                                                                   \
    ENTRY(clGetMemObjectInfo)                                                                      \
    ENTRY(clEnqueueMarkerWithWaitList)                                                             \
    ENTRY(clEnqueueBarrierWithWaitList)                                                            \
    ENTRY(clRetainEvent)                                                                           \
    ENTRY(clReleaseEvent)                                                                          \
    ENTRY(clFlush)

typedef struct clblast_opencl {
#define CLBLAST_MEMBER(name) __typeof__(name) *(name);
    CLBLAST_OPENCL_ENTRIES(CLBLAST_MEMBER)
#undef CLBLAST_MEMBER
} clblast_opencl;

/* Usable once clblast_load_opencl has succeeded. */
extern clblast_opencl clblast_cl;

clblast_status clblast_load_opencl(void);

/* Loads OpenCL, and asks it about the device. `has_double` may be NULL. */
clblast_status clblast_check_device(cl_device_id device, bool *has_double);

#endif
