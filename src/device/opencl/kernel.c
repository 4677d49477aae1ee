/* OpenCL kernels: what they take, what they use, and launching them. */
#include "device/opencl/opencl.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static hone_status fail_missing(cl_program program, const char *name) {
    char names[2048] = "";
    cl.GetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof names - 1, names, NULL);
    for (char *at = names; (at = strchr(at, ';'));) {
        *at = ' ';
    }
    return FAIL(HONE_ERROR_NOT_FOUND, "the source has no kernel named %s%s%s", name,
                *names ? "; it has: " : "", names);
}

/* The size of a built-in type such as "uint" or "float4"; 0 for a typedef or struct. */
static size_t size_of_type(const char *type) {
    static const struct {
        const char *name;
        size_t bytes;
    } scalars[] = {{"char", 1}, {"short", 2}, {"int", 4},   {"long", 8},
                   {"half", 2}, {"float", 4}, {"double", 8}};
    type += *type == 'u';
    for (size_t i = 0; i < sizeof scalars / sizeof *scalars; i++) {
        const size_t length = strlen(scalars[i].name);
        if (strncmp(type, scalars[i].name, length) == 0) {
            char *end = NULL;
            const size_t lanes = strtoul(type + length, &end, 10);
            const bool built_in = !*end && (lanes == 2 || lanes == 4 || lanes == 8 || lanes == 16);
            return built_in ? scalars[i].bytes * lanes : type[length] ? 0 : scalars[i].bytes;
        }
    }
    return 0;
}

static kernel_parameter describe_parameter(cl_kernel kernel, cl_uint index) {
    cl_kernel_arg_address_qualifier space = 0;
    if (cl.GetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space,
                            NULL) != CL_SUCCESS) {
        return (kernel_parameter){PARAMETER_UNKNOWN, 0};
    }
    char type[64] = "";
    cl.GetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_NAME, sizeof type - 1, type, NULL);
    cl_kernel_arg_access_qualifier access = CL_KERNEL_ARG_ACCESS_NONE;
    cl.GetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof access, &access,
                        NULL);
    /* Only an image has an access qualifier, whatever a typedef calls it. */
    if (access != CL_KERNEL_ARG_ACCESS_NONE && space == CL_KERNEL_ARG_ADDRESS_GLOBAL &&
        !strchr(type, '*')) {
        return (kernel_parameter){PARAMETER_IMAGE, 0};
    }
    /* Drivers differ in a sampler's address space. */
    if (space != CL_KERNEL_ARG_ADDRESS_PRIVATE && strcmp(type, "sampler_t") != 0) {
        return (kernel_parameter){
            space == CL_KERNEL_ARG_ADDRESS_LOCAL ? PARAMETER_LOCAL : PARAMETER_BUFFER, 0};
    }
    return (kernel_parameter){PARAMETER_VALUE, size_of_type(type)};
}

/* The number just before `unit` in NVIDIA's report, or -1. */
static int64_t reported(const char *report, const char *unit) {
    const char *end = report ? strstr(report, unit) : NULL;
    const char *start = end;
    while (end && start > report && isdigit((unsigned char)start[-1])) {
        start--;
    }
    return start != end ? strtoll(start, NULL, 10) : -1;
}

static void read_resources(hone_kernel *kernel, const char *log) {
    cl_device_id device = kernel->context->native_device;
    kernel_resources *resources = &kernel->resources;
    cl_ulong local_bytes = 0;
    size_t group_size = 0;
    if (cl.GetKernelWorkGroupInfo(kernel->native, device, CL_KERNEL_LOCAL_MEM_SIZE,
                                  sizeof local_bytes, &local_bytes, NULL) == CL_SUCCESS) {
        resources->local_bytes = (int64_t)local_bytes;
    }
    if (kernel->context->device->nvidia) {
        /* Its CL_KERNEL_WORK_GROUP_SIZE is 256 whatever the kernel can do. */
        char heading[256];
        snprintf(heading, sizeof heading, "entry function '%s'", kernel->name);
        resources->registers = reported(strstr(log, heading), " registers");
        resources->spill_bytes = reported(strstr(log, heading), " bytes spill stores");
    } else if (cl.GetKernelWorkGroupInfo(kernel->native, device, CL_KERNEL_WORK_GROUP_SIZE,
                                         sizeof group_size, &group_size, NULL) == CL_SUCCESS) {
        resources->max_group_size = (int64_t)group_size;
    }

    /* On a GPU, private memory is what did not stay in registers. */
    cl_ulong private_bytes = 0;
    if (resources->spill_bytes < 0 && !device_is_cpu(kernel->context->device) &&
        cl.GetKernelWorkGroupInfo(kernel->native, device, CL_KERNEL_PRIVATE_MEM_SIZE,
                                  sizeof private_bytes, &private_bytes, NULL) == CL_SUCCESS) {
        resources->spill_bytes = (int64_t)private_bytes;
    }
}

hone_status opencl_kernel_create(cl_program program, const char *name, const char *log,
                                 hone_kernel *kernel) {
    cl_int error = CL_SUCCESS;
    kernel->native = cl.CreateKernel(program, name, &error);
    if (error == CL_INVALID_KERNEL_NAME) {
        return fail_missing(program, name);
    }
    if (error != CL_SUCCESS) {
        const hone_status status = opencl_fail(error, HONE_ERROR_COMPILE, "create the kernel");
        return FAIL_WITHIN(status, "%s", name);
    }
    cl_uint count = 0;
    TRY(opencl_check(
        cl.GetKernelInfo(kernel->native, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL),
        "count a kernel's parameters"));
    kernel->name = strdup(name);
    kernel->parameters = calloc(count + 1, sizeof *kernel->parameters);
    REQUIRE_MEMORY(kernel->name && kernel->parameters);
    kernel->parameter_count = count;
    for (cl_uint i = 0; i < count; i++) {
        kernel->parameters[i] = describe_parameter(kernel->native, i);
    }
    read_resources(kernel, log);
    return HONE_OK;
}

static parameter_kind kind_of(const hone_argument *given, parameter_kind wanted) {
    if (given->buffer) {
        return given->buffer->is_image ? PARAMETER_IMAGE : PARAMETER_BUFFER;
    }
    if (!given->value) {
        return PARAMETER_LOCAL;
    }
    const bool is_null = wanted == PARAMETER_BUFFER && given->bytes == sizeof(cl_mem) &&
                         memcmp(given->value, &(cl_mem){NULL}, sizeof(cl_mem)) == 0;
    return is_null ? PARAMETER_BUFFER : PARAMETER_VALUE;
}

/* A driver would take any 8-byte value for a cl_mem and follow it. */
static hone_status check_arguments(const hone_kernel *kernel, const hone_argument *arguments,
                                   size_t count) {
    static const char *const kinds[] = {[PARAMETER_BUFFER] = "a buffer",
                                        [PARAMETER_IMAGE] = "an image",
                                        [PARAMETER_VALUE] = "a value",
                                        [PARAMETER_LOCAL] = "local memory"};
    if (count != kernel->parameter_count) {
        return FAIL(HONE_ERROR_ARGUMENT, "it takes %zu arguments, not %zu", kernel->parameter_count,
                    count);
    }
    uint64_t local_bytes =
        kernel->resources.local_bytes > 0 ? (uint64_t)kernel->resources.local_bytes : 0;
    bool local_arguments = false;
    for (size_t i = 0; i < count; i++) {
        const kernel_parameter *wanted = &kernel->parameters[i];
        const parameter_kind given = kind_of(&arguments[i], wanted->kind);
        if (wanted->kind != PARAMETER_UNKNOWN && wanted->kind != given) {
            return FAIL(HONE_ERROR_ARGUMENT, "argument %zu is %s, and the kernel takes %s", i,
                        kinds[given], kinds[wanted->kind]);
        }
        if (wanted->bytes && wanted->bytes != arguments[i].bytes) {
            return FAIL(HONE_ERROR_ARGUMENT, "argument %zu has %zu bytes, and the kernel takes %zu",
                        i, arguments[i].bytes, wanted->bytes);
        }
        if (given == PARAMETER_LOCAL) {
            local_arguments = true;
            if (__builtin_add_overflow(local_bytes, arguments[i].bytes, &local_bytes)) {
                local_bytes = UINT64_MAX;
            }
        }
    }

    /* Past the limit PoCL aborts. NVIDIA runs arrays in the source that are larger. */
    const hone_device *device = kernel->context->device;
    const uint64_t limit = device->limits[HONE_LIMIT_LOCAL_BYTES];
    if (local_bytes > limit && (local_arguments || !device->nvidia)) {
        return FAIL(HONE_ERROR_LAUNCH,
                    "%" PRIu64 " bytes of local memory are past the limit of %" PRIu64, local_bytes,
                    limit);
    }
    return HONE_OK;
}

static hone_status set_arguments(cl_kernel kernel, const hone_argument *arguments, size_t count) {
    for (cl_uint i = 0; i < count; i++) {
        const hone_argument *given = &arguments[i];
        const cl_int error =
            given->buffer
                ? cl.SetKernelArg(kernel, i, sizeof(cl_mem), &given->buffer->native)
                : cl.SetKernelArg(kernel, i, given->bytes || given->value ? given->bytes : 1,
                                  given->value);
        if (error != CL_SUCCESS) {
            /* Some drivers describe no parameters of a cached program, so a misfit shows here. */
            const bool is_misfit = (given->buffer || given->value) &&
                                   (error == CL_INVALID_ARG_SIZE || error == CL_INVALID_MEM_OBJECT);
            const hone_status status =
                opencl_fail(error, is_misfit ? HONE_ERROR_ARGUMENT : HONE_ERROR_LAUNCH, "pass it");
            return FAIL_WITHIN(status, "argument %u", i);
        }
    }
    return HONE_OK;
}

static hone_status enqueue(hone_queue *queue, cl_kernel kernel, const hone_geometry *geometry) {
    size_t items[3];
    cl_uint dimensions = 1;
    for (cl_uint axis = 0; axis < 3; axis++) {
        items[axis] = geometry->groups[axis] * geometry->group_size[axis];
        dimensions = items[axis] > 1 ? axis + 1 : dimensions;
    }
    cl_event event = NULL;
    const bool is_timed = queue->timing && !queue->inner;
    const bool wanted = is_timed || queue_work_event(queue);
    const cl_int error =
        cl.EnqueueNDRangeKernel(queue->native, kernel, dimensions, NULL, items,
                                geometry->group_size, 0, NULL, wanted ? &event : NULL);
    if (error != CL_SUCCESS) {
        return opencl_fail(error, HONE_ERROR_LAUNCH, "queue it");
    }
    if (is_timed) {
        cl.RetainEvent(event);
        opencl_replace_event(&queue->last_event, NULL);
        opencl_replace_event(queue->launched ? &queue->last_event : &queue->first_event, event);
        queue->launched = true;
    }
    opencl_keep_event(queue, event);
    return HONE_OK;
}

hone_status opencl_launch(hone_queue *queue, hone_kernel *kernel, const hone_geometry *geometry,
                          const hone_argument *arguments, size_t count) {
    TRY(check_arguments(kernel, arguments, count));

    /* The arguments are part of the cl_kernel until it is queued. */
    pthread_mutex_lock(&kernel->lock);
    hone_status status = set_arguments(kernel->native, arguments, count);
    if (status == HONE_OK) {
        status = enqueue(queue, kernel->native, geometry);
    }
    pthread_mutex_unlock(&kernel->lock);
    return status;
}
