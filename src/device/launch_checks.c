/* The checks before a launch that all back ends share. */
#include "device/backend.h"
#include "device/timed_kernel.h"

#include <inttypes.h>

static hone_status check_geometry(const hone_device *device, const hone_geometry *geometry) {
    const size_t *size = geometry->group_size;
    const uint64_t *most = &device->limits[HONE_LIMIT_GROUP_SIZE_X];
    for (size_t axis = 0; axis < 3; axis++) {
        size_t items = 0;
        if (size[axis] == 0 || size[axis] > most[axis]) {
            return FAIL(HONE_ERROR_LAUNCH,
                        "the group size in %c is %zu, and %s allows 1 to %" PRIu64, "XYZ"[axis],
                        size[axis], device -> id, most[axis]);
        }
        if (__builtin_mul_overflow(geometry->groups[axis], size[axis], &items)) {
            return FAIL(HONE_ERROR_LAUNCH, "%zu groups in %c are too many", geometry->groups[axis],
                        "XYZ"[axis]);
        }
    }
    if (size[0] * size[1] * size[2] > device->limits[HONE_LIMIT_GROUP_SIZE]) {
        return FAIL(HONE_ERROR_LAUNCH,
                    "a group of %zux%zux%zu is past the limit of %" PRIu64 " work-items on %s",
                    size[0], size[1], size[2], device->limits[HONE_LIMIT_GROUP_SIZE], device->id);
    }
    return HONE_OK;
}

static hone_status check_and_launch(hone_queue *queue, hone_kernel *kernel,
                                    const hone_geometry *geometry, const hone_argument *arguments,
                                    size_t count) {
    const device_context *context = queue->context;
    if (kernel->context != context) {
        return FAIL(HONE_ERROR_ARGUMENT, "it was built for another context than the queue's");
    }
    if (count > KERNEL_MAX_ARGUMENTS) {
        return FAIL(HONE_ERROR_LAUNCH, "%zu arguments are past the limit of %d", count,
                    KERNEL_MAX_ARGUMENTS);
    }
    for (size_t i = 0; i < count; i++) {
        if (arguments[i].buffer && arguments[i].buffer->context->native != context->native) {
            return FAIL(HONE_ERROR_ARGUMENT, "argument %zu is a buffer of another context", i);
        }
    }
    if (!geometry->groups[0] || !geometry->groups[1] || !geometry->groups[2]) {
        return HONE_OK;
    }
    TRY(check_geometry(context->device, geometry));
    return kernel->is_timed
               ? timed_kernel_launch(queue, kernel, geometry, arguments, count)
               : backend_of(context)->launch(queue, kernel, geometry, arguments, count);
}

hone_status hone_launch(hone_queue *queue, hone_kernel *kernel, const hone_geometry *geometry,
                        const hone_argument *arguments, size_t argument_count) {
    REQUIRE(queue && kernel && geometry && (arguments || !argument_count));
    const hone_status status = check_and_launch(queue, kernel, geometry, arguments, argument_count);
    return status == HONE_OK ? HONE_OK : FAIL_WITHIN(status, "cannot launch %s", kernel->name);
}
