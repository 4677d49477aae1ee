/* What the rest of Hone needs of devices beyond the public runtime. */
#ifndef DEVICE_DEVICE_H
#define DEVICE_DEVICE_H

#include "base/text.h"
#include <hone/runtime.h>

/* What a program is built from. */
typedef struct program_recipe {
    const char *source, *options;
    const char *const *kernel_names;
    size_t kernel_count;
    const char *const *symbol_names; /* variables that program_write_symbol will fill */
    size_t symbol_count;
    bool want_log; /* bypass the cache and ask for the compiler's resource report */
} program_recipe;

/* A back end's names and capabilities. Code outside device/ reads these, and never asks which back
 * end it has. */
typedef struct backend_info {
    hone_backend kind;
    const char *name;  /* in device ids and the database: "opencl" */
    const char *title; /* in messages, and as a problem's language: "OpenCL" */
    int preference;    /* among equal devices, the back end with the highest is chosen */

    bool has_dynamic_shared_memory; /* a launch uses hone_geometry's shared_bytes */
    bool has_symbols;               /* program_write_symbol can fill a program's variables */
    bool grid_counts_groups;        /* its users give a launch's size in groups, not work-items */
    bool packs_vectors; /* its float3 has three numbers, and no vector is aligned past 16 bytes */
    bool programs_retain_context; /* a program keeps even an adopted context alive */

    /* Compiles for program_load without a driver or context, given only the architecture, so that
     * one process can compile for another. NULL if compiling needs the device. */
    hone_status (*compile)(const char *architecture, const program_recipe *recipe, text *log,
                           text *binary);
} backend_info;

enum {
    MAX_BACKENDS = 8
};

/* The registry, in the order of hone_backend. NULL past the end. These load no driver. */
const backend_info *backend_at(size_t index);

/* By its name, in any case. NULL if there is none. */
const backend_info *backend_named(const char *name);

const backend_info *device_backend(const hone_device *device);

/* A device as the database knows it. An unknown field is "". */
typedef struct device_identity {
    const char *name, *vendor, *type, *architecture;
    const char *backend; /* its back end's name */
    const char *driver;
} device_identity;

device_identity device_identify(const hone_device *device);

/* The CUDA release of the compiler for an NVIDIA device, as 125 for 12.5; else 0. */
int device_cuda_version(const hone_device *device);

bool device_is_cpu(const hone_device *device);

/* In kernel_describe. With OpenCL only if the build asked for its log. */
bool device_reports_registers(const hone_device *device);

/* Which of its host's devices it is, whatever ids a process sees: its bus address, else its id. */
const char *device_place(const hone_device *device);

/* The platform, or "" if its back end has none. */
const char *device_platform(const hone_device *device);

/* The order in which hone_device_find prefers them. */
bool device_is_better(const hone_device *device, const hone_device *than);

/* Why the device cannot build kernels, such as a missing NVRTC; NULL if it can. */
const char *device_obstacle(const hone_device *device);

/* Why a back end has no devices, and what to install; NULL if it has some. */
const char *device_absence(hone_backend kind);

/* hone_program_build. `log` may be NULL; it receives the compiler's output either way. */
hone_status program_build(hone_queue *queue, const program_recipe *recipe, text *log,
                          hone_program **program);

/* CUDA's `compile`, for an architecture such as "SM9.0". */
hone_status program_compile_cuda(const char *architecture, const program_recipe *recipe, text *log,
                                 text *binary);

/* Loads what the `compile` of the queue's back end made. */
hone_status program_load(hone_queue *queue, const void *binary, size_t bytes,
                         hone_program **program);

/* Fills the start of the variable of symbol_names[index]. */
hone_status program_write_symbol(hone_queue *queue, hone_program *program, size_t index,
                                 const void *data, size_t bytes);

/* -1 where the driver does not say. */
typedef struct kernel_resources {
    int64_t registers, spill_bytes, local_bytes, max_group_size;
} kernel_resources;

kernel_resources kernel_describe(const hone_kernel *kernel);

/* A buffer over part of another, which it keeps alive. OpenCL refuses an `offset` that is not
 * aligned as the device's own buffers are. */
hone_status buffer_slice(hone_buffer *whole, size_t offset, size_t bytes, hone_buffer **slice);
hone_buffer *buffer_retain(hone_buffer *buffer);

/* A queue that can be timed, by one thread. */
hone_status queue_create_timed(const hone_device *device, hone_queue **queue);

/* The device's own time from the start of the first launch after queue_start_timer to the end of
 * the last. Stopping waits for them. */
hone_status queue_start_timer(hone_queue *queue);
hone_status queue_stop_timer(hone_queue *queue, double *milliseconds);

/* Says whether the launches that follow are neither the first nor the last. OpenCL then asks for no
 * event, which on NVIDIA's GPUs takes as long as a short kernel. They are timed all the same. */
void queue_mark_inner_launches(hone_queue *queue, bool inner);

/* Tells contexts apart: equal for queues that can share programs. It is not reused while any
 * handle from those queues lives. */
const void *queue_context(const hone_queue *queue);

#endif
