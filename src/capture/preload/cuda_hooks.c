/* The calls of CUDA's driver that are watched. */
#include "capture/preload/cuda.h"

#include "base/hash.h"
#include "capture/preload/timers.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    CUDA_NOT_READY = 600,
    CUDA_PER_THREAD_FLAG = 2, /* of cuGetProcAddress */
    CUDA_FIRST_WITH_V2 = 12000,
    CUDA_FIRST_UNKNOWN = 14000
};
#define CUDA_STREAM_PER_THREAD ((void *)2)

static handle_map modules, functions, timer_queues;

/* Functions point to their module, so it is never freed. */
static int trace_module(int error, void **handle, const void *image) {
    if (!error && table_get()) {
        const compilation *from = compilation_of(image);
        traced_module *module = from ? calloc(1, sizeof *module) : NULL;
        if (module) {
            module->from = from;
        }
        handle_set(&modules, *handle, module);
    }
    return error;
}

HOOK int cuModuleLoadData(void **module, const void *image) {
    return trace_module(REAL(cuModuleLoadData)(module, image), module, image);
}

HOOK int cuModuleLoadDataEx(void **module, const void *image, unsigned count, int *options,
                            void **values) {
    return trace_module(REAL(cuModuleLoadDataEx)(module, image, count, options, values), module,
                        image);
}

HOOK int cuLibraryLoadData(void **library, const void *image, int *jit_options, void **jit_values,
                           unsigned jit_count, int *options, void **values, unsigned count) {
    return trace_module(REAL(cuLibraryLoadData)(library, image, jit_options, jit_values, jit_count,
                                                options, values, count),
                        library, image);
}

HOOK int cuModuleUnload(void *module) {
    if (table_get()) {
        handle_set(&modules, module, NULL);
    }
    return REAL(cuModuleUnload)(module);
}

static void keep_function(const void *handle, const traced_function *known) {
    traced_function *traced = handle_find(&functions, handle);
    if (traced || (traced = malloc(sizeof *traced))) {
        *traced = *known;
        handle_set(&functions, handle, traced);
    }
}

/* A library such as cuBLAS asks for thousands of kernels that have no source: they count as one. */
static int trace_function(int error, void **handle, void *owner, const char *name, bool is_kernel) {
    if (!error && table_get()) {
        traced_module *module = handle_find(&modules, owner);
        recorded_kernel *recorded =
            module ? table_kernel(compilation_program(module->from),
                                  compilation_name(module->from, name), HONE_BACKEND_CUDA)
                   : NULL;
        keep_function(*handle, &(traced_function){recorded, module, is_kernel ? *handle : NULL});
    }
    return error;
}

HOOK int cuModuleGetFunction(void **function, void *module, const char *name) {
    return trace_function(REAL(cuModuleGetFunction)(function, module, name), function, module, name,
                          false);
}

HOOK int cuLibraryGetKernel(void **kernel, void *library, const char *name) {
    return trace_function(REAL(cuLibraryGetKernel)(kernel, library, name), kernel, library, name,
                          true);
}

HOOK int cuKernelGetFunction(void **function, void *kernel) {
    const int error = REAL(cuKernelGetFunction)(function, kernel);
    if (!error && table_get()) {
        const traced_function *traced = handle_find(&functions, kernel);
        keep_function(*function, traced ? traced : &(traced_function){0});
    }
    return error;
}

HOOK int cuModuleGetGlobal_v2(void **address, size_t *bytes, void *handle, const char *name) {
    const int error = REAL(cuModuleGetGlobal_v2)(address, bytes, handle, name);
    traced_module *module = !error && table_get() ? handle_find(&modules, handle) : NULL;
    traced_symbol *symbol = module ? module->symbols : NULL;
    while (symbol && strcmp(symbol->name, name) != 0) {
        symbol = symbol->next;
    }
    if (module && !symbol && (symbol = malloc(sizeof *symbol + strlen(name) + 1))) {
        REAL(cuModuleGetGlobal_v2)(&symbol->address, &symbol->bytes, handle, name);
        stpcpy(symbol->name, name);
        symbol->next = module->symbols;
        module->symbols = symbol;
    }
    return error;
}

static bool read_timer(const timer *running, double *ms) {
    float elapsed = 0;
    const int error = REAL(cuEventElapsedTime)(&elapsed, running->start, running->end);
    *ms = error ? *ms : elapsed;
    return error != CUDA_NOT_READY;
}

static void release_timer(const timer *done) {
    REAL(cuEventDestroy_v2)(done->start);
    REAL(cuEventDestroy_v2)(done->end);
}

/* Events die with their context, so each has its own timers, which are read while it is current. */
static timer_queue *current_timers(void) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    union {
        uint64_t id;
        void *handle;
    } context = {0};
    if (!REAL(cuCtxGetId) || REAL(cuCtxGetId)(NULL, &context.id) != CUDA_OK) {
        return NULL;
    }
    pthread_mutex_lock(&lock);
    timer_queue *timers = handle_find(&timer_queues, context.handle);
    if (!timers && (timers = calloc(1, sizeof *timers))) {
        pthread_mutex_init(&timers->lock, NULL);
        timers->read = read_timer;
        timers->release = release_timer;
        handle_set(&timer_queues, context.handle, timers);
    }
    pthread_mutex_unlock(&lock);
    return timers;
}

static void read_last_timers(void) {
    timer_queue *timers = current_timers();
    if (timers) {
        timers_advance(timers, NULL);
    }
}

static int pass_on(const cuda_launch *call) {
    const cuda_launch_config *config = call->config;
    const unsigned *groups = config->groups, *size = config->group_size;
    return config->attribute_count > 0
               ? REAL(cuLaunchKernelEx)(config, call->function, call->parameters, call->extra)
               : REAL(cuLaunchKernel)(call->function, groups[0], groups[1], groups[2], size[0],
                                      size[1], size[2], config->shared_bytes, config->stream,
                                      call->parameters, call->extra);
}

/* The timer keeps its events only if the launch is between them. */
static int launch_timed(const cuda_launch *call, timer *started) {
    void *stream = call->config->stream;
    const bool has_start = !REAL(cuEventCreate)(&started->start, 0);
    const bool has_both = has_start && !REAL(cuEventCreate)(&started->end, 0);
    const bool begun = has_both && !REAL(cuEventRecord)(started->start, stream);
    const int error = pass_on(call);
    if (!begun || error || REAL(cuEventRecord)(started->end, stream)) {
        if (has_both) {
            release_timer(started);
        }
        started->end = NULL;
    }
    return error;
}

static int launch_sampled(const cuda_launch *call, const traced_function *traced, timer *started,
                          obstacle *met) {
    sample *taken = calloc(1, sizeof *taken);
    *met = taken ? cuda_describe(call, traced, taken) : OBSTACLE_UNREADABLE;
    *met = *met ? *met : sample_read_inputs(taken);
    const int error = launch_timed(call, started);
    if (!*met && (!started->end || REAL(cuStreamSynchronize)(call->config->stream))) {
        *met = OBSTACLE_UNREADABLE;
    }
    if (!*met) {
        double ms = 0;
        read_timer(started, &ms);
        release_timer(started);
        started->end = NULL;
        table_add_time(&started->launch, ms);
        *met = sample_save(taken, &started->launch, compilation_program(traced->module->from), ms);
    }
    sample_free(taken);
    return error;
}

static int launch_watched(const cuda_launch *call, const traced_function *traced, timer *started,
                          obstacle *met) {
    /* Or else waiting here would spoil a graph that another stream is capturing. */
    int mode = CUDA_CAPTURE_RELAXED;
    REAL(cuThreadExchangeStreamCaptureMode)(&mode);
    const int error = traced && started->launch.sample ? launch_sampled(call, traced, started, met)
                                                       : launch_timed(call, started);
    timer_queue *timers = started->end ? current_timers() : NULL;
    if (timers) {
        static exit_reading last = {.read = read_last_timers};
        timers_read_at_exit(&last);
        timers_advance(timers, started);
    } else if (started->end) {
        release_timer(started);
    }
    REAL(cuThreadExchangeStreamCaptureMode)(&mode);
    return error;
}

static recorded_kernel *other_kernels(void) {
    static recorded_kernel *_Atomic known;
    if (!known) {
        known = table_kernel(NULL, "(other kernels)", HONE_BACKEND_CUDA);
    }
    return known;
}

static int launch(const cuda_launch *call) {
    const cuda_launch_config *config = call->config;
    int capturing = 0;
    if (!table_get() || REAL(cuStreamIsCapturing)(config->stream, &capturing) || capturing) {
        return pass_on(call);
    }
    const traced_function *traced = handle_find(&functions, call->function);
    const bool has_source = traced && traced->module;
    uint64_t key[8] = {has_source ? 0 : (uintptr_t)call->function, config->shared_bytes};
    uint64_t items = 1;
    for (size_t axis = 0; axis < 3; axis++) {
        items *= key[2 + axis] = config->groups[axis];
        items *= key[5 + axis] = config->group_size[axis];
    }
    timer started = {.launch = table_count(has_source ? traced->recorded : other_kernels(),
                                           hash_key(key, sizeof key), items, 0)};
    obstacle met = OBSTACLE_NONE;
    const int error =
        started.launch.weight > 0 ? launch_watched(call, traced, &started, &met) : pass_on(call);
    if (error) {
        table_uncount(&started.launch);
    }
    if (started.launch.sample) {
        table_end_sample(&started.launch, met);
    }
    return error;
}

HOOK int cuLaunchKernel(void *function, unsigned groups_x, unsigned groups_y, unsigned groups_z,
                        unsigned size_x, unsigned size_y, unsigned size_z, unsigned shared_bytes,
                        void *stream, void **parameters, void **extra) {
    const cuda_launch_config config = {.groups = {groups_x, groups_y, groups_z},
                                       .group_size = {size_x, size_y, size_z},
                                       .shared_bytes = shared_bytes,
                                       .stream = stream};
    return launch(&(cuda_launch){&config, function, parameters, extra});
}

HOOK int cuLaunchKernelEx(const cuda_launch_config *config, void *function, void **parameters,
                          void **extra) {
    return config ? launch(&(cuda_launch){config, function, parameters, extra})
                  : CUDA_INVALID_VALUE;
}

/* These two differ only in what the null stream is. */
HOOK int cuLaunchKernel_ptsz(void *function, unsigned groups_x, unsigned groups_y,
                             unsigned groups_z, unsigned size_x, unsigned size_y, unsigned size_z,
                             unsigned shared_bytes, void *stream, void **parameters, void **extra) {
    return cuLaunchKernel(function, groups_x, groups_y, groups_z, size_x, size_y, size_z,
                          shared_bytes, stream ? stream : CUDA_STREAM_PER_THREAD, parameters,
                          extra);
}

HOOK int cuLaunchKernelEx_ptsz(const cuda_launch_config *config, void *function, void **parameters,
                               void **extra) {
    if (!config) {
        return CUDA_INVALID_VALUE;
    }
    cuda_launch_config changed = *config;
    changed.stream = config->stream ? config->stream : CUDA_STREAM_PER_THREAD;
    return cuLaunchKernelEx(&changed, function, parameters, extra);
}

/* CUDA's runtime and its Python bindings get the driver's functions by plain names and a release.
 */
static int hand_out_hook(int error, const char *name, void **function, int release,
                         uint64_t flags) {
    if (error || !*function || release >= CUDA_FIRST_UNKNOWN) {
        return error;
    }
    const bool second = strcmp(name, "cuModuleGetGlobal") == 0 ||
                        (strcmp(name, "cuGetProcAddress") == 0 && release >= CUDA_FIRST_WITH_V2);
    const bool per_thread = (flags & CUDA_PER_THREAD_FLAG) && strstr(name, "Launch");
    char exact[RECORDING_NAME_BYTES];
    snprintf(exact, sizeof exact, "%s%s", name, second ? "_v2" : per_thread ? "_ptsz" : "");
    void *hook = hook_named(exact);
    *function = hook ? hook : *function;
    dlerror();
    return error;
}

HOOK int cuGetProcAddress(const char *name, void **function, int release, uint64_t flags) {
    return hand_out_hook(REAL(cuGetProcAddress)(name, function, release, flags), name, function,
                         release, flags);
}

HOOK int cuGetProcAddress_v2(const char *name, void **function, int release, uint64_t flags,
                             int *found) {
    return hand_out_hook(REAL(cuGetProcAddress_v2)(name, function, release, flags, found), name,
                         function, release, flags);
}
