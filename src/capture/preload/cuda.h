/* What the CUDA hooks know of a kernel, and the driver's functions that they call. */
#ifndef CAPTURE_PRELOAD_CUDA_H
#define CAPTURE_PRELOAD_CUDA_H

#include "capture/preload/nvrtc_hooks.h"
#include "capture/preload/real_functions.h"
#include "capture/preload/sample.h"
#include "device/cuda/api.h"

int cuCtxGetDevice(int *device);
int cuCtxGetId(void *context, uint64_t *id);
int cuDeviceGetName(char *name, int room, int device);
int cuEventCreate(void **event, unsigned flags);
int cuEventDestroy_v2(void *event);
int cuEventElapsedTime(float *ms, void *start, void *end);
int cuEventRecord(void *event, void *stream);
int cuFuncGetAttribute(int *value, int attribute, void *function);
int cuFuncGetParamInfo(void *function, size_t index, size_t *offset, size_t *bytes);
int cuKernelGetFunction(void **function, void *kernel);
int cuLaunchKernel(void *function, unsigned groups_x, unsigned groups_y, unsigned groups_z,
                   unsigned size_x, unsigned size_y, unsigned size_z, unsigned shared_bytes,
                   void *stream, void **parameters, void **extra);
int cuLaunchKernelEx(const cuda_launch_config *config, void *function, void **parameters,
                     void **extra);
int cuMemcpyDtoHAsync_v2(void *to, const void *from, size_t bytes, void *stream);
int cuMemGetAddressRange_v2(char **base, size_t *bytes, const void *address);
int cuStreamIsCapturing(void *stream, int *state);
int cuStreamSynchronize(void *stream);
int cuThreadExchangeStreamCaptureMode(int *mode);

/* A variable of a module whose address the program has asked for, probably to set it. */
typedef struct traced_symbol {
    struct traced_symbol *next;
    void *address;
    size_t bytes;
    char name[];
} traced_symbol;

/* A CUmodule or a CUlibrary. */
typedef struct traced_module {
    const compilation *from;
    traced_symbol *_Atomic symbols;
} traced_module;

typedef struct traced_function {
    recorded_kernel *recorded;
    traced_module *module; /* NULL if it has no source */
    void *kernel;          /* the CUkernel, if it comes from a library */
} traced_function;

/* One call of cuLaunchKernel or cuLaunchKernelEx. */
typedef struct cuda_launch {
    const cuda_launch_config *config;
    void *function, **parameters, **extra;
} cuda_launch;

/* Fills in all of the sample. */
obstacle cuda_describe(const cuda_launch *call, const traced_function *traced, sample *taken);

#endif
