/* OpenCL's entry points, loaded at run time. */
#ifndef DEVICE_OPENCL_API_H
#define DEVICE_OPENCL_API_H

#include "base/error.h"

#include <CL/cl.h>

#define OPENCL_ENTRIES(ENTRY)                                                                      \
    ENTRY(GetPlatformIDs)                                                                          \
    ENTRY(GetPlatformInfo)                                                                         \
    ENTRY(GetDeviceIDs)                                                                            \
    ENTRY(GetDeviceInfo)                                                                           \
    ENTRY(CreateContext)                                                                           \
    ENTRY(ReleaseContext)                                                                          \
    ENTRY(CreateCommandQueue)                                                                      \
    ENTRY(RetainCommandQueue)                                                                      \
    ENTRY(ReleaseCommandQueue)                                                                     \
    ENTRY(GetCommandQueueInfo)                                                                     \
    ENTRY(Flush)                                                                                   \
    ENTRY(Finish)                                                                                  \
    ENTRY(EnqueueMarkerWithWaitList)                                                               \
    ENTRY(EnqueueBarrierWithWaitList)                                                              \
    ENTRY(RetainEvent)                                                                             \
    ENTRY(ReleaseEvent)                                                                            \
    ENTRY(WaitForEvents)                                                                           \
    ENTRY(GetEventProfilingInfo)                                                                   \
    ENTRY(CreateBuffer)                                                                            \
    ENTRY(CreateSubBuffer)                                                                         \
    ENTRY(RetainMemObject)                                                                         \
    ENTRY(ReleaseMemObject)                                                                        \
    ENTRY(GetMemObjectInfo)                                                                        \
    ENTRY(EnqueueWriteBuffer)                                                                      \
    ENTRY(EnqueueReadBuffer)                                                                       \
    ENTRY(EnqueueCopyBuffer)                                                                       \
    ENTRY(EnqueueFillBuffer)                                                                       \
    ENTRY(CreateImage)                                                                             \
    ENTRY(EnqueueCopyImage)                                                                        \
    ENTRY(EnqueueWriteImage)                                                                       \
    ENTRY(EnqueueReadImage)                                                                        \
    ENTRY(CreateSampler)                                                                           \
    ENTRY(ReleaseSampler)                                                                          \
    ENTRY(CreateProgramWithSource)                                                                 \
    ENTRY(CreateProgramWithBinary)                                                                 \
    ENTRY(BuildProgram)                                                                            \
    ENTRY(GetProgramInfo)                                                                          \
    ENTRY(GetProgramBuildInfo)                                                                     \
    ENTRY(ReleaseProgram)                                                                          \
    ENTRY(CreateKernel)                                                                            \
    ENTRY(ReleaseKernel)                                                                           \
    ENTRY(GetKernelInfo)                                                                           \
    ENTRY(GetKernelArgInfo)                                                                        \
    ENTRY(GetKernelWorkGroupInfo)                                                                  \
    ENTRY(SetKernelArg)                                                                            \
    ENTRY(EnqueueNDRangeKernel)

typedef struct opencl_api {
#define OPENCL_MEMBER(name) __typeof__(cl##name) *(name);
    OPENCL_ENTRIES(OPENCL_MEMBER)
#undef OPENCL_MEMBER
} opencl_api;

/* cl.Finish is clFinish, once the back end's devices have been listed. */
extern opencl_api cl;

hone_status opencl_load(void);

/* Sets the message "cannot ACTION: the error in words". Running out of memory overrides `status`.
 */
hone_status opencl_fail(cl_int error, hone_status status, const char *action);

static inline hone_status opencl_check(cl_int error, const char *action) {
    return error == CL_SUCCESS ? HONE_OK : opencl_fail(error, HONE_ERROR_DEVICE, action);
}

#endif
