/* Launching CUDA kernels. */
#include "device/cuda/capture.h"
#include "device/cuda/cuda.h"

#include <inttypes.h>

enum {
    MAX_GROUPS_X = INT32_MAX,
    MAX_GROUPS_YZ = 65535,
    MAX_PARAMETER_BYTES = 4096
};

typedef struct cuda_parameters {
    void *values[KERNEL_MAX_ARGUMENTS];
    size_t shared_bytes;
    bool captured;
} cuda_parameters;

static hone_status gather(const hone_kernel *kernel, const hone_argument *arguments, size_t count,
                          cuda_parameters *gathered) {
    size_t passed = 0;
    for (size_t i = 0; i < count; i++) {
        const hone_argument *given = &arguments[i];
        if (!given->buffer && !given->value) {
            if (__builtin_add_overflow(gathered->shared_bytes, given->bytes,
                                       &gathered->shared_bytes)) {
                gathered->shared_bytes = SIZE_MAX;
            }
            continue;
        }
        const size_t bytes = given->buffer ? sizeof(void *) : given->bytes;
        if (passed < kernel->parameter_count && kernel->parameters[passed].bytes != bytes) {
            return FAIL(HONE_ERROR_ARGUMENT, "argument %zu %s %zu bytes, and the kernel takes %zu",
                        i, given->buffer ? "is a buffer, whose address has" : "has", bytes,
                        kernel->parameters[passed].bytes);
        }
        gathered->values[passed++] =
            (void *)(given->buffer ? &given->buffer->native : given->value);
    }
    if (kernel->parameters && passed != kernel->parameter_count) {
        return FAIL(HONE_ERROR_ARGUMENT, "it takes %zu arguments, not %zu", kernel->parameter_count,
                    passed);
    }

    /* Drivers before CUDA 12.4 list no parameters, and would follow a pointer for each one. */
    static char zeros[MAX_PARAMETER_BYTES];
    while (!kernel->parameters && passed < KERNEL_MAX_ARGUMENTS) {
        gathered->values[passed++] = zeros;
    }
    return HONE_OK;
}

static hone_status check_grid(const hone_kernel *kernel, const hone_geometry *geometry) {
    const size_t *groups = geometry->groups;
    if (groups[0] > MAX_GROUPS_X || groups[1] > MAX_GROUPS_YZ || groups[2] > MAX_GROUPS_YZ) {
        return FAIL(HONE_ERROR_LAUNCH, "%zux%zux%zu groups are past CUDA's limit of %dx%dx%d",
                    groups[0], groups[1], groups[2], MAX_GROUPS_X, MAX_GROUPS_YZ, MAX_GROUPS_YZ);
    }
    const size_t *size = geometry->group_size;
    const int64_t most = kernel->resources.max_group_size;
    if (most > 0 && size[0] * size[1] * size[2] > (size_t)most) {
        return FAIL(HONE_ERROR_LAUNCH,
                    "a group of %zux%zux%zu is too large: the kernel's launch bounds and its "
                    "%" PRId64 " registers allow %" PRId64 " work-items",
                    size[0], size[1], size[2], kernel->resources.registers, most);
    }
    return HONE_OK;
}

/* The allowance only grows, so that no launch on another thread loses what it was given. */
static hone_status allow_shared(hone_kernel *kernel, size_t bytes) {
    if (bytes <= kernel->shared_allowance) {
        return HONE_OK;
    }
    const uint64_t limit = kernel->context->device->limits[HONE_LIMIT_LOCAL_BYTES];
    const uint64_t fixed =
        kernel->resources.local_bytes > 0 ? (uint64_t)kernel->resources.local_bytes : 0;
    if (bytes > limit - fixed) {
        return FAIL(HONE_ERROR_LAUNCH,
                    "%zu dynamic and %" PRIu64 " static bytes of local memory are past the limit "
                    "of %" PRIu64,
                    bytes, fixed, limit);
    }
    int error = CUDA_OK;
    pthread_mutex_lock(&kernel->lock);
    if (bytes > kernel->shared_allowance) {
        error = cu.FuncSetAttribute(kernel->native, CUDA_FUNCTION_DYNAMIC_SHARED_BYTES, (int)bytes);
        if (error == CUDA_OK) {
            kernel->shared_allowance = bytes;
        }
    }
    pthread_mutex_unlock(&kernel->lock);
    return error == CUDA_OK ? HONE_OK : cuda_fail(error, HONE_ERROR_LAUNCH, "get its local memory");
}

static hone_status retain_if_captured(const hone_queue *queue, const hone_kernel *kernel,
                                      const hone_argument *arguments, size_t count,
                                      bool *captured) {
    cuda_capture capture;
    TRY(capture_query(queue, &capture));
    *captured = capture.graph != NULL;
    for (size_t i = 0; *captured && i < count; i++) {
        TRY(arguments[i].buffer ? capture_retain_buffer(&capture, arguments[i].buffer) : HONE_OK);
    }
    return capture_retain_program(&capture, kernel->program);
}

static int submit(const hone_queue *queue, const hone_kernel *kernel, const hone_geometry *geometry,
                  cuda_parameters *gathered) {
    static const cuda_launch_attribute overlap = {CUDA_LAUNCH_OVERLAP, {.flag = 1}};
    cuda_launch_config how = {.shared_bytes = (unsigned)gathered->shared_bytes,
                              .stream = queue->native,
                              .attributes = &overlap,
                              .attribute_count = 1};
    for (size_t axis = 0; axis < 3; axis++) {
        how.groups[axis] = (unsigned)geometry->groups[axis];
        how.group_size[axis] = (unsigned)geometry->group_size[axis];
    }
    /* In a graph an overlap becomes a special edge, which the plain cuGraphGetEdges refuses. */
    if (kernel->overlapping && !gathered->captured) {
        return cu.LaunchKernelEx(&how, kernel->native, gathered->values, NULL);
    }
    return cu.LaunchKernel(kernel->native, how.groups[0], how.groups[1], how.groups[2],
                           how.group_size[0], how.group_size[1], how.group_size[2],
                           how.shared_bytes, how.stream, gathered->values, NULL);
}

static hone_status enqueue(hone_queue *queue, hone_kernel *kernel, const hone_geometry *geometry,
                           cuda_parameters *gathered) {
    TRY(allow_shared(kernel, gathered->shared_bytes));
    if (queue->timing && !queue->launched) {
        TRY(cuda_check(cu.EventRecord(queue->first_event, queue->native), "start the timer"));
        queue->launched = true;
    }
    const int error = submit(queue, kernel, geometry, gathered);
    return error == CUDA_OK ? HONE_OK : cuda_fail(error, HONE_ERROR_LAUNCH, "queue it");
}

hone_status cuda_launch(hone_queue *queue, hone_kernel *kernel, const hone_geometry *geometry,
                        const hone_argument *arguments, size_t count) {
    cuda_parameters gathered;
    gathered.shared_bytes = geometry->shared_bytes;
    TRY(gather(kernel, arguments, count, &gathered));
    TRY(check_grid(kernel, geometry));
    bool pushed = false;
    TRY(cuda_enter(queue->context->native, &pushed));
    hone_status status = retain_if_captured(queue, kernel, arguments, count, &gathered.captured);
    if (status == HONE_OK) {
        status = enqueue(queue, kernel, geometry, &gathered);
    }
    cuda_leave(pushed);
    return status;
}
