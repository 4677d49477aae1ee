/* The contents of the runtime's handles, and the table that each back end fills.
 *
 * A back end is a folder that defines one `backend`, which registry.c lists. The files beside this
 * one check ranges, contexts and pointers, and leave out empty work, before they call the table. */
#ifndef DEVICE_BACKEND_H
#define DEVICE_BACKEND_H

#include "device/device.h"
#include "device/image.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    DEVICE_TEXT_BYTES = 256,
    DEVICE_LIMIT_COUNT = HONE_LIMIT_CACHE_BYTES + 1,
    KERNEL_MAX_ARGUMENTS = 256,
    QUEUE_SCRATCH_SLOTS = 128
};

typedef struct backend backend;

struct hone_device {
    const backend *backend;
    void *native; /* cl_device_id */
    int ordinal;  /* CUdevice */
    char id[32];
    char name[DEVICE_TEXT_BYTES], vendor[DEVICE_TEXT_BYTES], driver[DEVICE_TEXT_BYTES];
    char architecture[DEVICE_TEXT_BYTES], platform[DEVICE_TEXT_BYTES];
    char address[32]; /* on the PCI bus; "" if the driver does not say */
    const char *type;
    const char *obstacle; /* why it cannot build kernels, or NULL */
    uint64_t limits[DEVICE_LIMIT_COUNT];
    bool nvidia, lacks_double;
    int cuda_version; /* as device_cuda_version */
    bool uses_binary_cache, absent;
    char compile_target[64]; /* for its back end's `compile` */
    int shared_percent;      /* of a compute unit's shared memory, if it is held to that; else 0 */
    struct device_context *own_context; /* made at the first queue, and kept */
};

typedef struct device_list {
    hone_device *devices;
    size_t count;
    char absence[1024]; /* why there are none */
} device_list;

/* One device in one native context. Every handle holds a reference to its own. */
typedef struct device_context {
    const hone_device *device;
    void *native;
    void *native_device; /* may be a sub-device of `device` */
    atomic_size_t references;
    struct device_context *next;
} device_context;

struct hone_queue {
    device_context *context;
    void *native;
    bool adopted, timed;
    bool timing, launched, inner;   /* since queue_start_timer */
    void *first_event, *last_event; /* the timer's */
    _Atomic(hone_queue *) timed_twin;
    pthread_mutex_t scratch_lock;
    hone_buffer *scratch[QUEUE_SCRATCH_SLOTS];
};

struct hone_buffer {
    device_context *context;
    void *native;
    size_t bytes;
    hone_buffer *whole; /* of a slice; never itself a slice */
    size_t offset;      /* within `whole` */
    uintptr_t address;  /* of its start, if that may be misaligned; else 0 */
    bool adopted;
    atomic_size_t references;
    _Atomic uint64_t last_capture; /* CUDA: the latest whose graph took a reference */

    bool is_image;
    hone_buffer *pixels; /* of one that image_create made, which alone has the fields below */
    image_spec image;
    void *array; /* CUDA's */
};

static inline void *buffer_allocation(const hone_buffer *buffer) {
    return buffer->whole ? buffer->whole->native : buffer->native;
}

struct hone_event {
    device_context *context;
    void *native;
    bool adopted;
};

/* The event that hone_event_record_work is making for this queue and thread, or NULL. A back end
 * whose commands have events keeps the latest in its `native`. */
hone_event *queue_work_event(const hone_queue *queue);

typedef enum parameter_kind {
    PARAMETER_UNKNOWN,
    PARAMETER_BUFFER,
    PARAMETER_IMAGE,
    PARAMETER_VALUE,
    PARAMETER_LOCAL
} parameter_kind;

typedef struct kernel_parameter {
    parameter_kind kind;
    size_t bytes; /* 0 if unknown */
} kernel_parameter;

struct hone_kernel {
    device_context *context;
    hone_program *program;
    void *native;
    char *name;
    kernel_parameter *parameters; /* NULL if the driver does not list them */
    size_t parameter_count;
    kernel_resources resources;
    pthread_mutex_t lock;
    atomic_size_t shared_allowance; /* CUDA: the dynamic bytes that a launch may ask for */
    bool overlapping;               /* CUDA: it waits by itself for the kernel before it */
    bool is_timed;                  /* it is a stand-in from timed_kernel.h */
};

typedef struct program_symbol {
    char *name;
    void *address;
    size_t bytes;
} program_symbol;

struct hone_program {
    device_context *context;
    void *native;
    hone_kernel *kernels;
    size_t kernel_count;
    program_symbol *symbols;
    size_t symbol_count;
    atomic_size_t references;
    _Atomic uint64_t last_capture; /* as a buffer's */
};

/* A back end's driver is loaded, and its devices are listed, at most once in a process. */
typedef struct backend_state {
    pthread_mutex_t lock;
    atomic_uint generation; /* of the process that loaded the driver; 0 if none has */
    atomic_bool listed;
    device_list list;
} backend_state;

/* A `release` also gets handles whose creation failed halfway. */
struct backend {
    backend_info info;
    backend_state *state;

    /* The message of a failure says why there are none, and what to install. */
    hone_status (*list_devices)(device_list *list);
    hone_status (*context_create)(const hone_device *device, void **native);

    hone_status (*queue_create)(hone_queue *queue);
    void (*queue_release)(hone_queue *queue);
    hone_status (*queue_finish)(hone_queue *queue);
    hone_status (*queue_wait)(hone_queue *queue, const hone_event *event);
    hone_status (*queue_elapsed)(hone_queue *queue, double *milliseconds);
    hone_status (*queue_capture)(hone_queue *queue, uint64_t *id); /* NULL if it has no graphs */

    /* Sets `native` from the caller's, or if that is NULL records a new event, unless a command has
     * left its own there. */
    hone_status (*event_create)(hone_queue *queue, void *adopted, hone_event *event);
    void (*event_release)(hone_event *event);
    hone_status (*event_wait)(const hone_event *event);

    /* Records an event that keeps its time. NULL where a timed queue's commands keep their own. */
    hone_status (*event_create_timed)(hone_queue *queue, hone_event *event);

    /* Between two such events, or without `start` of one command. False if it is not known yet. */
    bool (*event_elapsed)(const hone_event *start, const hone_event *end, double *milliseconds);

    /* Sets `native` from the caller's, else from `whole`, else to new memory. */
    hone_status (*buffer_create)(hone_buffer *buffer, void *adopted);
    void (*buffer_release)(hone_buffer *buffer);
    hone_status (*buffer_write)(hone_queue *queue, hone_buffer *buffer, size_t offset,
                                const void *data, size_t bytes);
    hone_status (*buffer_send)(hone_queue *queue, hone_buffer *buffer, size_t offset,
                               const void *data, size_t bytes);
    hone_status (*buffer_read)(hone_queue *queue, const hone_buffer *buffer, size_t offset,
                               void *data, size_t bytes);
    hone_status (*buffer_copy)(hone_queue *queue, hone_buffer *to, size_t to_offset,
                               const hone_buffer *from, size_t from_offset, size_t bytes);
    hone_status (*buffer_fill)(hone_queue *queue, hone_buffer *buffer, size_t offset, size_t bytes,
                               const void *pattern, size_t pattern_bytes);

    /* buffer_release releases images too. */
    hone_status (*image_create)(hone_buffer *image);
    hone_status (*image_copy)(hone_queue *queue, const hone_buffer *image, bool into_image);
    /* NULL if an application's images are no buffers. */
    hone_status (*image_duplicate)(hone_queue *queue, const hone_buffer *to,
                                   const hone_buffer *from, const size_t size[3]);
    /* NULL if only images have samplers. */
    hone_status (*sampler_create)(device_sampler *sampler, const sampler_spec *spec);
    void (*sampler_release)(device_sampler *sampler);

    hone_status (*program_build)(hone_program *program, const program_recipe *recipe, text *log);
    /* NULL without info.compile. */
    hone_status (*program_load)(hone_program *program, const void *binary, size_t bytes);
    void (*program_release)(hone_program *program);
    hone_status (*launch)(hone_queue *queue, hone_kernel *kernel, const hone_geometry *geometry,
                          const hone_argument *arguments, size_t count);
};

extern const backend opencl_backend, cuda_backend;

/* NULL if no such back end is registered. */
const backend *backend_table(hone_backend kind);

/* A driver's threads do not survive a fork, so in the child a call to it would hang. There this
 * table takes the back end's place: its operations fail, and its releases leave the driver alone.
 */
extern const backend inherited_backend;
bool backend_is_inherited(const backend *which);

#define INHERITED_DRIVER                                                                           \
    "the driver was loaded before a fork, and only the parent can use it; fork before the first "  \
    "use of a device, or call exec"

/* Loads this back end's driver, and no other, at the first call. */
const device_list *backend_devices(const backend *which);

hone_status context_of_device(const hone_device *device, device_context **context);
hone_status context_of_native(const hone_device *device, void *native, void *native_device,
                              device_context **context);
device_context *context_retain(device_context *context);
void context_release(device_context *context);

static inline const backend *backend_of(const device_context *context) {
    const backend *own = context->device->backend;
    return backend_is_inherited(own) ? &inherited_backend : own;
}

/* A queue over the caller's. It takes over the reference to `context`, also on failure. */
hone_status queue_wrap(device_context *context, void *native, hone_queue **queue);

/* A timed queue in the same context, which lives as long as this one. */
hone_status queue_timed_twin(hone_queue *queue, hone_queue **twin);
hone_status event_record_timed(hone_queue *queue, hone_event **event);

/* An empty program, and room in it for kernels and symbols. */
hone_status program_create(hone_queue *queue, hone_program **program);
hone_status program_reserve(hone_program *program, size_t kernel_count, size_t symbol_count);

/* Refuses a recipe with parts missing. */
hone_status recipe_check(const program_recipe *recipe);

#endif
