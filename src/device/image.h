/* Images and samplers. On CUDA an image is a texture object, or if it is written a surface. */
#ifndef DEVICE_IMAGE_H
#define DEVICE_IMAGE_H

#include <hone/runtime.h>

/* The numbers of these enumerations are part of stored fingerprints. */
typedef enum image_kind {
    IMAGE_NONE,
    IMAGE_1D,
    IMAGE_2D,
    IMAGE_3D,
    IMAGE_1D_BUFFER,
    IMAGE_1D_ARRAY,
    IMAGE_2D_ARRAY
} image_kind;

typedef enum channel_order {
    ORDER_R,
    ORDER_A,
    ORDER_INTENSITY,
    ORDER_LUMINANCE,
    ORDER_DEPTH,
    ORDER_RG,
    ORDER_RA,
    ORDER_RGBA,
    ORDER_BGRA,
    ORDER_ARGB
} channel_order;

typedef enum channel_type {
    CHANNEL_FLOAT,
    CHANNEL_HALF,
    CHANNEL_INT8,
    CHANNEL_INT16,
    CHANNEL_INT32,
    CHANNEL_UINT8,
    CHANNEL_UINT16,
    CHANNEL_UINT32,
    CHANNEL_SNORM8,
    CHANNEL_SNORM16,
    CHANNEL_UNORM8,
    CHANNEL_UNORM16
} channel_type;

typedef enum addressing_mode {
    ADDRESS_CLAMP_TO_EDGE,
    ADDRESS_NONE,
    ADDRESS_CLAMP,
    ADDRESS_REPEAT,
    ADDRESS_MIRRORED_REPEAT
} addressing_mode;

typedef struct sampler_spec {
    addressing_mode addressing;
    bool normalized, linear;
} sampler_spec;

typedef struct image_spec {
    image_kind kind;
    channel_order order;
    channel_type type;
    size_t size[3]; /* in pixels, with an array's layers last; 1 where unused */
    bool written;
    sampler_spec sampler; /* of a texture */
} image_spec;

static inline size_t image_channels(channel_order order) {
    return order < ORDER_RG ? 1 : order < ORDER_RGBA ? 2 : 4;
}

/* Whether kernels see its integers as reals. */
static inline bool channel_is_normalized(channel_type type) {
    return type >= CHANNEL_SNORM8;
}

/* An image for the pixels in a buffer, which it keeps alive. It can only be passed to a launch, and
 * hone_buffer_release releases it. */
hone_status image_create(hone_buffer *pixels, const image_spec *spec, hone_buffer **image);

/* Copy the buffer's pixels into the image, and back. A 1D_BUFFER image is the
 * buffer's own memory, and NULL is no image, so for those there is nothing to do. */
hone_status image_load(hone_queue *queue, const hone_buffer *image);
hone_status image_store(hone_queue *queue, const hone_buffer *image);

/* Copies one adopted image to another of that size, without blocking. */
hone_status image_duplicate(hone_queue *queue, const hone_buffer *to, const hone_buffer *from,
                            const size_t size[3]);

/* Kernels take `native` by value. */
typedef struct device_sampler {
    struct device_context *context;
    void *native;
} device_sampler;

/* Release it whatever the status. One that is {0} can be released too. */
hone_status sampler_create(hone_queue *queue, const sampler_spec *spec, device_sampler *sampler);
void sampler_release(device_sampler *sampler);

#endif
