/* Buffers: their lifetimes, and the checks before a transfer. */
#include "device/backend.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MOST_ALIGNMENT = 64 /* which every driver gives its own buffers */
};

static hone_status create_buffer(const hone_buffer *fields, void *adopted, hone_buffer **buffer) {
    hone_buffer *made = malloc(sizeof *made);
    REQUIRE_MEMORY(made);
    *made = (hone_buffer){.context = context_retain(fields->context),
                          .bytes = fields->bytes,
                          .whole = fields->whole,
                          .offset = fields->offset,
                          .adopted = adopted != NULL,
                          .references = 1};
    if (made->whole) {
        made->whole->references++;
    }
    const hone_status status = backend_of(made->context)->buffer_create(made, adopted);
    if (status != HONE_OK) {
        hone_buffer_release(made);
        return status;
    }
    *buffer = made;
    return HONE_OK;
}

hone_status hone_buffer_create(hone_queue *queue, size_t bytes, hone_buffer **buffer) {
    REQUIRE(buffer);
    *buffer = NULL;
    REQUIRE(queue);
    const hone_device *device = queue->context->device;

    /* NVIDIA's OpenCL reports a quarter of its memory as the limit, but gives more. */
    const uint64_t limit =
        device->limits[device->nvidia ? HONE_LIMIT_MEMORY_BYTES : HONE_LIMIT_BUFFER_BYTES];
    if (limit && bytes > limit) {
        return FAIL(HONE_ERROR_MEMORY,
                    "a buffer of %zu bytes is past the limit of %" PRIu64 " on %s", bytes, limit,
                    device->id);
    }
    return create_buffer(&(hone_buffer){.context = queue->context, .bytes = bytes}, NULL, buffer);
}

hone_status hone_buffer_adopt(hone_queue *queue, void *native, size_t bytes, hone_buffer **buffer) {
    REQUIRE(buffer);
    *buffer = NULL;
    REQUIRE(queue && native);
    return create_buffer(&(hone_buffer){.context = queue->context, .bytes = bytes}, native, buffer);
}

static hone_status check_range(const hone_buffer *buffer, size_t offset, size_t bytes) {
    if (offset > buffer->bytes || bytes > buffer->bytes - offset) {
        return FAIL(HONE_ERROR_ARGUMENT,
                    "%zu bytes at offset %zu are outside a buffer of %zu bytes", bytes, offset,
                    buffer->bytes);
    }
    return HONE_OK;
}

hone_status buffer_slice(hone_buffer *whole, size_t offset, size_t bytes, hone_buffer **slice) {
    *slice = NULL;
    REQUIRE(whole);
    TRY(check_range(whole, offset, bytes));
    hone_buffer fields = {.context = whole->context, .bytes = bytes};

    /* OpenCL has no empty sub-buffers, so an empty slice stands alone. */
    if (bytes) {
        fields.whole = whole->whole ? whole->whole : whole;
        fields.offset = whole->offset + offset;
    }
    return create_buffer(&fields, NULL, slice);
}

hone_buffer *buffer_retain(hone_buffer *buffer) {
    buffer->references++;
    return buffer;
}

void hone_buffer_release(hone_buffer *buffer) {
    if (buffer && --buffer->references == 0) {
        backend_of(buffer->context)->buffer_release(buffer);
        hone_buffer_release(buffer->whole);
        hone_buffer_release(buffer->pixels);
        context_release(buffer->context);
        free(buffer);
    }
}

size_t hone_buffer_bytes(const hone_buffer *buffer) {
    return buffer->bytes;
}

void *hone_buffer_native(const hone_buffer *buffer) {
    return buffer->native;
}

size_t hone_buffer_alignment(const hone_buffer *buffer) {
    const uintptr_t bits = buffer->address | MOST_ALIGNMENT;
    return bits & -bits;
}

static hone_status check_access(const hone_queue *queue, const hone_buffer *buffer, size_t offset,
                                size_t bytes) {
    if (buffer->context->native != queue->context->native) {
        return FAIL(HONE_ERROR_ARGUMENT, "the buffer belongs to another context than the queue");
    }
    if (buffer->is_image) {
        return FAIL(HONE_ERROR_ARGUMENT, "it is an image, which can only be passed to a kernel");
    }
    return check_range(buffer, offset, bytes);
}

hone_status hone_buffer_write(hone_queue *queue, hone_buffer *buffer, size_t offset,
                              const void *data, size_t bytes) {
    REQUIRE(queue && buffer && (data || !bytes));
    TRY(check_access(queue, buffer, offset, bytes));
    return bytes ? backend_of(queue->context)->buffer_write(queue, buffer, offset, data, bytes)
                 : HONE_OK;
}

hone_status hone_buffer_send(hone_queue *queue, hone_buffer *buffer, size_t offset,
                             const void *data, size_t bytes) {
    REQUIRE(queue && buffer && (data || !bytes));
    TRY(check_access(queue, buffer, offset, bytes));
    return bytes ? backend_of(queue->context)->buffer_send(queue, buffer, offset, data, bytes)
                 : HONE_OK;
}

hone_status hone_buffer_read(hone_queue *queue, const hone_buffer *buffer, size_t offset,
                             void *data, size_t bytes) {
    REQUIRE(queue && buffer && (data || !bytes));
    TRY(check_access(queue, buffer, offset, bytes));
    return bytes ? backend_of(queue->context)->buffer_read(queue, buffer, offset, data, bytes)
                 : HONE_OK;
}

hone_status hone_buffer_copy(hone_queue *queue, hone_buffer *to, size_t to_offset,
                             const hone_buffer *from, size_t from_offset, size_t bytes) {
    REQUIRE(queue && to && from);
    TRY(check_access(queue, to, to_offset, bytes));
    TRY(check_access(queue, from, from_offset, bytes));
    if (!bytes) {
        return HONE_OK;
    }
    const size_t target = to->offset + to_offset;
    const size_t source = from->offset + from_offset;
    if (buffer_allocation(to) == buffer_allocation(from) && target < source + bytes &&
        source < target + bytes) {
        return FAIL(HONE_ERROR_ARGUMENT, "the source and target of a copy overlap");
    }
    return backend_of(queue->context)->buffer_copy(queue, to, to_offset, from, from_offset, bytes);
}

hone_status hone_buffer_fill(hone_queue *queue, hone_buffer *buffer, size_t offset, size_t bytes,
                             const void *pattern, size_t pattern_bytes) {
    REQUIRE(queue && buffer && pattern);
    REQUIRE(pattern_bytes == 1 || pattern_bytes == 2 || pattern_bytes == 4);
    REQUIRE(offset % pattern_bytes == 0 && bytes % pattern_bytes == 0);
    TRY(check_access(queue, buffer, offset, bytes));
    return bytes ? backend_of(queue->context)
                       ->buffer_fill(queue, buffer, offset, bytes, pattern, pattern_bytes)
                 : HONE_OK;
}
