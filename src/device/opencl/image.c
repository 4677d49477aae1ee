/* OpenCL's images and samplers. */
#include "device/opencl/opencl.h"

#include <stdlib.h>

enum {
    DEPTH_ORDER = 0x10BD /* CL_DEPTH, of OpenCL 2.0 */
};

static const size_t origin[3];

static cl_image_format format_of(const image_spec *spec) {
    static const cl_channel_order orders[] = {[ORDER_R] = CL_R,
                                              [ORDER_A] = CL_A,
                                              [ORDER_INTENSITY] = CL_INTENSITY,
                                              [ORDER_LUMINANCE] = CL_LUMINANCE,
                                              [ORDER_DEPTH] = DEPTH_ORDER,
                                              [ORDER_RG] = CL_RG,
                                              [ORDER_RA] = CL_RA,
                                              [ORDER_RGBA] = CL_RGBA,
                                              [ORDER_BGRA] = CL_BGRA,
                                              [ORDER_ARGB] = CL_ARGB};
    static const cl_channel_type types[] = {
        [CHANNEL_FLOAT] = CL_FLOAT,           [CHANNEL_HALF] = CL_HALF_FLOAT,
        [CHANNEL_INT8] = CL_SIGNED_INT8,      [CHANNEL_INT16] = CL_SIGNED_INT16,
        [CHANNEL_INT32] = CL_SIGNED_INT32,    [CHANNEL_UINT8] = CL_UNSIGNED_INT8,
        [CHANNEL_UINT16] = CL_UNSIGNED_INT16, [CHANNEL_UINT32] = CL_UNSIGNED_INT32,
        [CHANNEL_SNORM8] = CL_SNORM_INT8,     [CHANNEL_SNORM16] = CL_SNORM_INT16,
        [CHANNEL_UNORM8] = CL_UNORM_INT8,     [CHANNEL_UNORM16] = CL_UNORM_INT16};
    return (cl_image_format){orders[spec->order], types[spec->type]};
}

hone_status opencl_image_create(hone_buffer *image) {
    static const cl_mem_object_type kinds[] = {[IMAGE_1D] = CL_MEM_OBJECT_IMAGE1D,
                                               [IMAGE_2D] = CL_MEM_OBJECT_IMAGE2D,
                                               [IMAGE_3D] = CL_MEM_OBJECT_IMAGE3D,
                                               [IMAGE_1D_BUFFER] = CL_MEM_OBJECT_IMAGE1D_BUFFER,
                                               [IMAGE_1D_ARRAY] = CL_MEM_OBJECT_IMAGE1D_ARRAY,
                                               [IMAGE_2D_ARRAY] = CL_MEM_OBJECT_IMAGE2D_ARRAY};
    const image_spec *spec = &image->image;
    const cl_image_format format = format_of(spec);
    cl_image_desc layout = {.image_type = kinds[spec->kind], .image_width = spec->size[0]};
    if (spec->kind == IMAGE_1D_BUFFER) {
        /* PoCL refuses a sub-buffer. */
        layout.buffer =
            image->pixels->offset == 0 ? buffer_allocation(image->pixels) : image->pixels->native;
    } else if (spec->kind == IMAGE_1D_ARRAY) {
        layout.image_array_size = spec->size[1];
    } else if (spec->kind != IMAGE_1D) {
        layout.image_height = spec->size[1];
        layout.image_depth = spec->kind == IMAGE_3D ? spec->size[2] : 0;
        layout.image_array_size = spec->kind == IMAGE_2D_ARRAY ? spec->size[2] : 0;
    }
    cl_int error = CL_SUCCESS;
    image->native =
        cl.CreateImage(image->context->native, spec->written ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY,
                       &format, &layout, NULL, &error);
    return error == CL_SUCCESS ? HONE_OK : opencl_fail(error, HONE_ERROR_INPUT, "create an image");
}

static hone_status copy_through(hone_queue *queue, const hone_buffer *image, bool into_image,
                                void *host) {
    hone_buffer *pixels = image->pixels;
    if (into_image) {
        TRY(hone_buffer_read(queue, pixels, 0, host, pixels->bytes));
        return opencl_check(cl.EnqueueWriteImage(queue->native, image->native, CL_TRUE, origin,
                                                 image->image.size, 0, 0, host, 0, NULL, NULL),
                            "write an image");
    }
    TRY(opencl_check(cl.EnqueueReadImage(queue->native, image->native, CL_TRUE, origin,
                                         image->image.size, 0, 0, host, 0, NULL, NULL),
                     "read an image"));
    return hone_buffer_write(queue, pixels, 0, host, pixels->bytes);
}

/* Through the host, as NVIDIA's driver refuses some copies between a buffer and an image. */
hone_status opencl_image_copy(hone_queue *queue, const hone_buffer *image, bool into_image) {
    void *host = malloc(image->pixels->bytes);
    const hone_status status = host ? copy_through(queue, image, into_image, host) : FAIL_MEMORY();
    free(host);
    return status;
}

hone_status opencl_image_duplicate(hone_queue *queue, const hone_buffer *to,
                                   const hone_buffer *from, const size_t size[3]) {
    cl_event done = NULL;
    const cl_int error =
        cl.EnqueueCopyImage(queue->native, from->native, to->native, origin, origin, size, 0, NULL,
                            queue_work_event(queue) ? &done : NULL);
    opencl_keep_event(queue, done);
    return opencl_check(error, "copy an image");
}

hone_status opencl_sampler_create(device_sampler *sampler, const sampler_spec *spec) {
    static const cl_addressing_mode modes[] = {[ADDRESS_CLAMP_TO_EDGE] = CL_ADDRESS_CLAMP_TO_EDGE,
                                               [ADDRESS_NONE] = CL_ADDRESS_NONE,
                                               [ADDRESS_CLAMP] = CL_ADDRESS_CLAMP,
                                               [ADDRESS_REPEAT] = CL_ADDRESS_REPEAT,
                                               [ADDRESS_MIRRORED_REPEAT] =
                                                   CL_ADDRESS_MIRRORED_REPEAT};
    cl_int error = CL_SUCCESS;
    sampler->native =
        cl.CreateSampler(sampler->context->native, spec->normalized, modes[spec->addressing],
                         spec->linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST, &error);
    return error == CL_SUCCESS ? HONE_OK : opencl_fail(error, HONE_ERROR_INPUT, "create a sampler");
}

void opencl_sampler_release(device_sampler *sampler) {
    cl.ReleaseSampler(sampler->native);
}
