/* Images on CUDA: texture and surface objects, over an array or over linear memory. */
#include "device/cuda/capture.h"
#include "device/cuda/cuda.h"

/* Each is the driver's number for the format, and the bytes of a channel. */
static const struct {
    int format;
    size_t bytes;
} formats[] = {
    [CHANNEL_FLOAT] = {0x20, 4},   [CHANNEL_HALF] = {0x10, 2},   [CHANNEL_INT8] = {0x08, 1},
    [CHANNEL_INT16] = {0x09, 2},   [CHANNEL_INT32] = {0x0a, 4},  [CHANNEL_UINT8] = {0x01, 1},
    [CHANNEL_UINT16] = {0x02, 2},  [CHANNEL_UINT32] = {0x03, 4}, [CHANNEL_SNORM8] = {0x08, 1},
    [CHANNEL_SNORM16] = {0x09, 2}, [CHANNEL_UNORM8] = {0x01, 1}, [CHANNEL_UNORM16] = {0x02, 2}};

static size_t row_bytes(const image_spec *spec) {
    return spec->size[0] * image_channels(spec->order) * formats[spec->type].bytes;
}

/* The driver has 0 for a dimension that is missing, and counts layers as depth. */
static cuda_array_descriptor describe_array(const image_spec *spec) {
    const bool layered = spec->kind == IMAGE_1D_ARRAY || spec->kind == IMAGE_2D_ARRAY;
    const bool has_rows = spec->kind != IMAGE_1D && spec->kind != IMAGE_1D_ARRAY;
    return (cuda_array_descriptor){
        .width = spec->size[0],
        .height = has_rows ? spec->size[1] : 0,
        .depth = layered || spec->kind == IMAGE_3D ? spec->size[has_rows ? 2 : 1] : 0,
        .format = formats[spec->type].format,
        .channels = (unsigned)image_channels(spec->order),
        .flags = (layered ? CUDA_ARRAY_LAYERED : 0U) | (spec->written ? CUDA_ARRAY_SURFACE : 0U)};
}

static cuda_texture_descriptor describe_texture(const image_spec *spec) {
    static const int modes[] = {[ADDRESS_REPEAT] = 0,
                                [ADDRESS_CLAMP_TO_EDGE] = 1,
                                [ADDRESS_NONE] = 1,
                                [ADDRESS_MIRRORED_REPEAT] = 2,
                                [ADDRESS_CLAMP] = 3};
    const int mode = modes[spec->sampler.addressing];
    const bool integers = spec->type > CHANNEL_HALF && !channel_is_normalized(spec->type);
    return (cuda_texture_descriptor){.addressing = {mode, mode, mode},
                                     .linear = spec->sampler.linear,
                                     .flags =
                                         (integers ? CUDA_TEXTURE_INTEGERS : 0U) |
                                         (spec->sampler.normalized ? CUDA_TEXTURE_NORMALIZED : 0U)};
}

static int create_object(hone_buffer *image) {
    const image_spec *spec = &image->image;
    const cuda_array_descriptor array = describe_array(spec);
    const cuda_texture_descriptor texture = describe_texture(spec);
    cuda_resource_descriptor resource = {0};
    if (spec->kind == IMAGE_1D_BUFFER) {
        resource = (cuda_resource_descriptor){.type = CUDA_RESOURCE_LINEAR,
                                              .memory = image->pixels->native,
                                              .format = array.format,
                                              .channels = array.channels,
                                              .bytes = row_bytes(spec)};
    } else {
        const int error = cu.Array3DCreate(&image->array, &array);
        if (error != CUDA_OK) {
            return error;
        }
        resource.memory = image->array;
    }
    return spec->written ? cu.SurfObjectCreate(&image->native, &resource)
                         : cu.TexObjectCreate(&image->native, &resource, &texture, NULL);
}

hone_status cuda_image_create(hone_buffer *image) {
    const image_spec *spec = &image->image;
    if (spec->order != ORDER_R && spec->order != ORDER_RG && spec->order != ORDER_RGBA) {
        return FAIL(HONE_ERROR_INPUT, "CUDA has only the channel orders R, RG and RGBA");
    }
    if (spec->written && spec->kind == IMAGE_1D_BUFFER) {
        return FAIL(HONE_ERROR_INPUT, "on CUDA a 1D_BUFFER image can only be read");
    }
    bool pushed = false;
    TRY(cuda_enter(image->context->native, &pushed));
    const int error = create_object(image);
    cuda_leave(pushed);
    return error == CUDA_OK ? HONE_OK : cuda_fail(error, HONE_ERROR_INPUT, "create a texture");
}

void cuda_image_release(hone_buffer *image) {
    cuda_destroy(image->context, image->image.written ? cu.SurfObjectDestroy : cu.TexObjectDestroy,
                 image->native);
    cuda_destroy(image->context, cu.ArrayDestroy, image->array);
}

hone_status cuda_image_copy(hone_queue *queue, const hone_buffer *image, bool into_image) {
    const cuda_array_descriptor extent = describe_array(&image->image);
    const size_t rows = extent.height > 0 ? extent.height : 1;
    const cuda_copy_side array = {.memory_type = CUDA_MEMORY_ARRAY, .array = image->array};
    const cuda_copy_side linear = {.memory_type = CUDA_MEMORY_DEVICE,
                                   .device = image->pixels->native,
                                   .pitch = row_bytes(&image->image),
                                   .height = rows};
    const cuda_copy copy = {into_image ? linear : array, into_image ? array : linear, linear.pitch,
                            rows, extent.depth > 0 ? extent.depth : 1};
    bool pushed = false;
    TRY(cuda_enter(queue->context->native, &pushed));
    const int error = cu.Memcpy3DAsync(&copy, queue->native);
    cuda_leave(pushed);
    return cuda_check(error, "copy a texture");
}
