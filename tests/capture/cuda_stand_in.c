/* As much of NVRTC and of CUDA's driver as cuda_app.c and the hooks call, on the host. It is built
 * as both libraries. Whatever the source, the one kernel is add(y, x, by, n), and takes 2 ms. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC visibility push(default)

enum {
    INVALID_VALUE = 1,
    NOT_FOUND = 500
};

static const char cubin[] = "a stand-in cubin";
static _Alignas(256) char memory[300 << 10];
static float table[2] = {5, 6};
static float clock_ms;

int nvrtcCreateProgram(void **program, const char *source, const char *name, int count,
                       const char *const *headers, const char *const *names) {
    *program = &clock_ms;
    return !source || !name || (count && (!headers || !names));
}

int nvrtcCompileProgram(void *program, int count, const char *const *options) {
    return !program || (count && !options);
}

int nvrtcGetLoweredName(void *program, const char *expression, const char **lowered) {
    *lowered = "_Z3addIfEvPT_PKS0_S0_i";
    return !program || !expression;
}

int nvrtcGetCUBINSize(void *program, size_t *bytes) {
    *bytes = sizeof cubin;
    return !program;
}

int nvrtcGetCUBIN(void *program, char *to) {
    memcpy(to, cubin, sizeof cubin);
    return !program;
}

int cuModuleLoadData(void **module, const void *image) {
    *module = strdup(image);
    return 0;
}

int cuModuleGetFunction(void **function, void *module, const char *name) {
    *function = (char *)module + 1;
    return !name;
}

int cuModuleGetGlobal_v2(void **address, size_t *bytes, void *module, const char *name) {
    *address = table;
    *bytes = sizeof table;
    return !module || !name;
}

int cuMemAlloc_v2(void **address, size_t bytes) {
    *address = memory;
    return bytes > sizeof memory;
}

int cuMemGetAddressRange_v2(char **base, size_t *bytes, const char *address) {
    *base = memory;
    *bytes = sizeof memory;
    return (uintptr_t)address - (uintptr_t)memory < sizeof memory ? 0 : NOT_FOUND;
}

int cuMemcpyDtoHAsync_v2(void *to, const void *from, size_t bytes, void *stream) {
    memcpy(to, from, bytes);
    return stream == memory;
}

int cuFuncGetParamInfo(void *function, size_t index, size_t *offset, size_t *bytes) {
    *offset = index < 3 ? 8 * index : 20;
    *bytes = index < 2 ? 8 : 4;
    return function && index < 4 ? 0 : INVALID_VALUE;
}

int cuLaunchKernel(void *function, unsigned groups_x, unsigned groups_y, unsigned groups_z,
                   unsigned size_x, unsigned size_y, unsigned size_z, unsigned shared_bytes,
                   void *stream, void **parameters, void **extra) {
    float *y = *(float **)parameters[0];
    const float *x = *(float **)parameters[1];
    const unsigned threads = groups_x * groups_y * groups_z * size_x * size_y * size_z;
    for (unsigned i = 0; i < threads && i < *(unsigned *)parameters[3]; i++) {
        y[i] += x[i] * *(float *)parameters[2] + table[0];
    }
    clock_ms += 2;
    return !function || shared_bytes || stream == memory || extra;
}

int cuGetProcAddress_v2(const char *name, void **function, int release, uint64_t flags,
                        int *found) {
    *function = strcmp(name, "cuLaunchKernel") == 0 ? (void *)cuLaunchKernel : NULL;
    return release == 0 || flags > 2 || found;
}

int cuEventCreate(float **event, unsigned flags) {
    *event = malloc(sizeof **event);
    return !*event || flags;
}

int cuEventRecord(float *event, void *stream) {
    *event = clock_ms;
    return stream == memory;
}

int cuEventElapsedTime(float *ms, const float *start, const float *end) {
    *ms = *end - *start;
    return 0;
}

int cuEventDestroy_v2(float *event) {
    free(event);
    return 0;
}

int cuDeviceGetName(char *name, int room, int device) {
    return snprintf(name, (size_t)room, "Stand-in %d", device) < 0;
}

int cuCtxGetId(void *context, uint64_t *id) {
    *id = 1;
    return context != NULL;
}

/* These succeed, and the answers that callers start with are right. */
#define SUCCEEDS(name)                                                                             \
    int name(void) {                                                                               \
        return 0;                                                                                  \
    }
SUCCEEDS(cuCtxGetDevice)
SUCCEEDS(cuFuncGetAttribute)
SUCCEEDS(cuStreamIsCapturing)
SUCCEEDS(cuStreamSynchronize)
SUCCEEDS(cuThreadExchangeStreamCaptureMode)
