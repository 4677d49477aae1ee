/* What the OpenCL hooks know of a kernel. */
#ifndef CAPTURE_PRELOAD_OPENCL_H
#define CAPTURE_PRELOAD_OPENCL_H

#include "capture/preload/real_functions.h"
#include "capture/preload/sample.h"

/* Programs call the functions of every version. */
#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>

typedef struct traced_argument {
    recorded_kind kind; /* a buffer may turn out to be an image */
    bool is_set;        /* by clSetKernelArg, and not to shared virtual memory */
    size_t bytes;       /* of the value, local memory or memory object */
    void *handle;       /* a cl_mem or a cl_sampler */
    void *value;
} traced_argument;

typedef struct traced_kernel {
    recorded_kernel *recorded;
    const traced_program *program;
    cl_uint argument_count; /* 0 if it has no source */
    traced_argument arguments[];
} traced_kernel;

/* Fills in all of the sample but the geometry. */
obstacle opencl_describe(cl_command_queue queue, cl_kernel kernel, const traced_kernel *traced,
                         sample *taken);

#endif
