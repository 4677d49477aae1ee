/* A CUDA program that loads NVRTC and the driver itself, as CuPy does, and has a memory pool. It
 * launches one kernel from source as its arguments say, GROUPSxLAUNCHES, and then another, of a
 * library's, 10 times. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef int launcher(void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                     void *, void **, void **);

static const char source[] =
    "#include \"table.h\"\n"
    "#define BLOCK 64\n"
    "template <typename T> __global__ void add(T *y, const T *x, T by, int n) {\n"
    "    const int i = blockIdx.x * BLOCK + threadIdx.x;\n"
    "    if (i < n) y[i] += x[i] * by + table[0];\n"
    "}\n";

#define CALL(library, name, types, ...)                                                            \
    if (((int(*) types)dlsym(library, #name))(__VA_ARGS__) != 0) {                                 \
        exit(puts(#name " failed"));                                                               \
    }

int main(int count, char **words) {
    /* Programs ask this before they load it. dlsym must also still search from its caller. */
    if (dlsym(RTLD_DEFAULT, "nvrtcCreateProgram") || dlsym(RTLD_NEXT, "dlsym") != (void *)dlsym) {
        return 9;
    }
    void *nvrtc = dlopen("libnvrtc.so.13", RTLD_LAZY), *cuda = dlopen("libcuda.so.1", RTLD_LAZY);
    void *program = NULL, *module = NULL, *function = NULL, *other = NULL, *table = NULL;
    const char *lowered = NULL;
    char cubin[64];
    size_t bytes = 0;
    CALL(nvrtc, nvrtcCreateProgram, (void **, const char *, char *, int, char **, char **),
         &program, source, "add.cu", 1, (char *[]){"__constant__ float table[2];"},
         (char *[]){"table.h"})
    CALL(nvrtc, nvrtcCompileProgram, (void *, int, char **), program, 2,
         (char *[]){"-DNOTE=\"a b\"", "--device-as-default-execution-space"})
    CALL(nvrtc, nvrtcGetCUBIN, (void *, char *), program, cubin)
    CALL(nvrtc, nvrtcGetLoweredName, (void *, char *, const char **), program, "add<float>",
         &lowered)
    CALL(cuda, cuModuleLoadData, (void **, void *), &module, cubin)
    CALL(cuda, cuModuleGetFunction, (void **, void *, const char *), &function, module, lowered)
    CALL(cuda, cuModuleGetGlobal_v2, (void **, size_t *, void *, char *), &table, &bytes, module,
         "table")
    CALL(cuda, cuModuleLoadData, (void **, void *), &module, "another cubin")
    CALL(cuda, cuModuleGetFunction, (void **, void *, const char *), &other, module, "other")

    float *pool = NULL;
    CALL(cuda, cuMemAlloc_v2, (float **, size_t), &pool, 4096)
    float *x = pool + 64, *y = pool + 256, by = 2;
    int n = 100;
    for (int i = 0; i < n; i++) {
        x[i] = (float)i;
    }
    launcher *launch = (launcher *)dlsym(cuda, "cuLaunchKernel"), *launch_as_runtime = NULL;
    CALL(cuda, cuGetProcAddress_v2, (char *, launcher **, int, uint64_t, int *), "cuLaunchKernel",
         &launch_as_runtime, 13000, 2, NULL)
    void *parameters[] = {&y, &x, &by, &n};
    for (int word = 1; word < count; word++) {
        char *rest = NULL;
        const unsigned groups = (unsigned)strtoul(words[word], &rest, 10);
        for (long left = strtol(rest + 1, NULL, 10); left > 0; left--) {
            launch(function, groups, 1, 1, 64, 1, 1, 0, NULL, parameters, NULL);
        }
    }
    for (int i = 0; i < 10; i++) {
        launch_as_runtime(other, 2, 1, 1, 64, 1, 1, 0, NULL, parameters, NULL);
    }
    printf("%g\n", y[n - 1]);
    return 0;
}
