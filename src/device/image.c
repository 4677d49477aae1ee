#include "device/image.h"

#include "device/backend.h"

#include <stdlib.h>

hone_status image_create(hone_buffer *pixels, const image_spec *spec, hone_buffer **image) {
    hone_buffer *made = malloc(sizeof *made);
    *image = NULL;
    REQUIRE_MEMORY(made);
    *made = (hone_buffer){.context = context_retain(pixels->context),
                          .is_image = true,
                          .pixels = buffer_retain(pixels),
                          .image = *spec,
                          .references = 1};
    const hone_status status = backend_of(made->context)->image_create(made);
    if (status != HONE_OK) {
        hone_buffer_release(made);
        return status;
    }
    *image = made;
    return HONE_OK;
}

static hone_status copy_pixels(hone_queue *queue, const hone_buffer *image, bool into_image) {
    return image && image->image.kind != IMAGE_1D_BUFFER
               ? backend_of(queue->context)->image_copy(queue, image, into_image)
               : HONE_OK;
}

hone_status image_load(hone_queue *queue, const hone_buffer *image) {
    return copy_pixels(queue, image, true);
}

hone_status image_store(hone_queue *queue, const hone_buffer *image) {
    return copy_pixels(queue, image, false);
}

hone_status image_duplicate(hone_queue *queue, const hone_buffer *to, const hone_buffer *from,
                            const size_t size[3]) {
    const backend *own = backend_of(queue->context);
    return own->image_duplicate
               ? own->image_duplicate(queue, to, from, size)
               : FAIL(HONE_ERROR_ARGUMENT, "%s cannot copy images", queue->context->device->id);
}

hone_status sampler_create(hone_queue *queue, const sampler_spec *spec, device_sampler *sampler) {
    *sampler = (device_sampler){context_retain(queue->context), NULL};
    const backend *own = backend_of(queue->context);
    return own->sampler_create
               ? own->sampler_create(sampler, spec)
               : FAIL(HONE_ERROR_INPUT, "%s has no sampler arguments; give the image its Sampler",
                      queue->context->device->id);
}

void sampler_release(device_sampler *sampler) {
    if (sampler->native && backend_of(sampler->context)->sampler_release) {
        backend_of(sampler->context)->sampler_release(sampler);
    }
    if (sampler->context) {
        context_release(sampler->context);
    }
    *sampler = (device_sampler){0};
}
