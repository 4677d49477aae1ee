/* Describing and reading the arguments of an OpenCL launch. */
#include "capture/preload/opencl.h"

#define MEMORY_INFO(memory, what, answer)                                                          \
    REAL(clGetMemObjectInfo)((memory), (what), sizeof(answer), &(answer), NULL)
#define IMAGE_INFO(image, what, answer)                                                            \
    REAL(clGetImageInfo)((image), (what), sizeof(answer), &(answer), NULL)
#define SAMPLER_INFO(sampler, what, answer)                                                        \
    REAL(clGetSamplerInfo)((sampler), (what), sizeof(answer), &(answer), NULL)

static bool read_buffer(cl_command_queue queue, cl_mem buffer, size_t start, size_t bytes,
                        void *to) {
    return REAL(clEnqueueReadBuffer)(queue, buffer, CL_TRUE, start, bytes, to, 0, NULL, NULL) ==
           CL_SUCCESS;
}

static bool read_region(void *queue, const region *from, void *to) {
    cl_mem_flags flags = 0;
    MEMORY_INFO(from->owner, CL_MEM_FLAGS, flags);
    if (!from->image && !(flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY))) {
        return read_buffer(queue, from->owner, from->start, from->bytes, to);
    }
    /* The host may read a copy of anything, and an image's has no padding. */
    cl_context context = NULL;
    MEMORY_INFO(from->owner, CL_MEM_CONTEXT, context);
    cl_mem copy = REAL(clCreateBuffer)(context, CL_MEM_READ_WRITE, from->bytes, NULL, NULL);
    if (!copy) {
        return false;
    }
    const size_t origin[3] = {0};
    const cl_int error =
        from->image ? REAL(clEnqueueCopyImageToBuffer)(queue, from->owner, copy, origin,
                                                       from->image->extent, 0, 0, NULL, NULL)
                    : REAL(clEnqueueCopyBuffer)(queue, from->owner, copy, from->start, 0,
                                                from->bytes, 0, NULL, NULL);
    const bool done = error == CL_SUCCESS && REAL(clFinish)(queue) == CL_SUCCESS &&
                      read_buffer(queue, copy, 0, from->bytes, to);
    REAL(clReleaseMemObject)(copy);
    return done;
}

static void describe_image(cl_mem image, recorded_argument *argument, region *reached) {
    cl_image_format format = {0};
    size_t pixel_bytes = 0, layers = 0;
    uint64_t *extent = argument->extent;
    IMAGE_INFO(image, CL_IMAGE_FORMAT, format);
    IMAGE_INFO(image, CL_IMAGE_ELEMENT_SIZE, pixel_bytes);
    IMAGE_INFO(image, CL_IMAGE_WIDTH, extent[0]);
    IMAGE_INFO(image, CL_IMAGE_HEIGHT, extent[1]);
    IMAGE_INFO(image, CL_IMAGE_DEPTH, extent[2]);
    IMAGE_INFO(image, CL_IMAGE_ARRAY_SIZE, layers);
    if (argument->image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY) {
        extent[1] = layers;
    } else if (argument->image_type == CL_MEM_OBJECT_IMAGE2D_ARRAY) {
        extent[2] = layers;
    }
    extent[1] += !extent[1];
    extent[2] += !extent[2];
    argument->kind = RECORDED_IMAGE;
    argument->channel_order = format.image_channel_order;
    argument->channel_type = format.image_channel_data_type;
    *reached = (region){image, 0, pixel_bytes * extent[0] * extent[1] * extent[2], argument};
}

static obstacle describe_memory(const traced_argument *given, recorded_argument *argument,
                                region *reached) {
    MEMORY_INFO(given->handle, CL_MEM_TYPE, argument->image_type);
    if (argument->image_type == CL_MEM_OBJECT_PIPE) {
        return OBSTACLE_ARGUMENT;
    }
    if (argument->image_type != CL_MEM_OBJECT_BUFFER) {
        describe_image(given->handle, argument, reached);
        return OBSTACLE_NONE;
    }
    cl_mem parent = NULL;
    MEMORY_INFO(given->handle, CL_MEM_ASSOCIATED_MEMOBJECT, parent);
    *reached = (region){.owner = parent ? parent : given->handle, .bytes = given->bytes};
    MEMORY_INFO(given->handle, CL_MEM_OFFSET, reached->start);
    return OBSTACLE_NONE;
}

static obstacle describe_argument(const traced_argument *given, size_t index, sample *taken) {
    recorded_argument *argument = &taken->launch.arguments[index];
    argument->kind = given->kind;
    argument->bytes = given->bytes;
    if (!given->is_set) {
        return OBSTACLE_ARGUMENT;
    }
    switch (given->kind) {
    case RECORDED_VALUE:
        return sample_add_value(taken, argument, given->value, given->bytes);
    case RECORDED_SAMPLER:
        SAMPLER_INFO(given->handle, CL_SAMPLER_NORMALIZED_COORDS, argument->normalized);
        SAMPLER_INFO(given->handle, CL_SAMPLER_ADDRESSING_MODE, argument->addressing);
        SAMPLER_INFO(given->handle, CL_SAMPLER_FILTER_MODE, argument->filter);
        return OBSTACLE_NONE;
    case RECORDED_BUFFER:
        return given->handle ? describe_memory(given, argument, &taken->reached[index])
                             : sample_add_value(taken, argument, &given->handle, sizeof(cl_mem));
    default:
        return OBSTACLE_NONE;
    }
}

obstacle opencl_describe(cl_command_queue queue, cl_kernel kernel, const traced_kernel *traced,
                         sample *taken) {
    if (traced->argument_count > RECORDING_ARGUMENTS) {
        return OBSTACLE_ARGUMENT;
    }
    recorded_launch *launch = &taken->launch;
    taken->queue = queue;
    taken->read = read_region;
    launch->argument_count = traced->argument_count;
    cl_ulong passed_local_bytes = 0, local_bytes = 0;
    for (cl_uint i = 0; i < traced->argument_count; i++) {
        recorded_argument *argument = &launch->arguments[i];
        __typeof__(clGetKernelArgInfo) *ask = REAL(clGetKernelArgInfo);
        ask(kernel, i, CL_KERNEL_ARG_NAME, sizeof argument->name, argument->name, NULL);
        ask(kernel, i, CL_KERNEL_ARG_TYPE_NAME, sizeof argument->type, argument->type, NULL);
        const obstacle met = describe_argument(&traced->arguments[i], i, taken);
        if (met) {
            return met;
        }
        passed_local_bytes += argument->kind == RECORDED_LOCAL ? argument->bytes : 0;
    }
    cl_device_id device = NULL;
    REAL(clGetCommandQueueInfo)(queue, CL_QUEUE_DEVICE, sizeof device, &device, NULL);
    REAL(clGetDeviceInfo)(device, CL_DEVICE_NAME, sizeof launch->device, launch->device, NULL);
    __typeof__(clGetKernelWorkGroupInfo) *ask = REAL(clGetKernelWorkGroupInfo);
    ask(kernel, device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_bytes, &local_bytes, NULL);
    /* NVIDIA's driver counts a few bytes of its own. */
    launch->declares_local_memory = local_bytes > passed_local_bytes + 16;
    return OBSTACLE_NONE;
}
