#include "kdf/wiped_buffers.h"

#include "base/try.h"

#include <stdlib.h>
#include <string.h>

enum {
    PAGE_BYTES = 4096
};

/* Batches of mixed lengths differ a little in size, and should not each need a new buffer. */
static size_t with_room(size_t bytes) {
    const size_t most = (size_t)8 << 20;
    const size_t roomy = bytes + (bytes / 8 < most ? bytes / 8 : most);
    return roomy / PAGE_BYTES * PAGE_BYTES + PAGE_BYTES;
}

void host_secret_wipe(host_secret *secret) {
    if (secret->data) {
        explicit_bzero(secret->data, secret->used);
    }
    secret->used = 0;
}

hone_status host_secret_reserve(host_secret *secret, size_t bytes) {
    if (!secret->data || bytes > secret->capacity) {
        host_secret_wipe(secret);
        free(secret->data);
        secret->capacity = with_room(bytes);
        secret->data = calloc(secret->capacity, 1);
    }
    REQUIRE_MEMORY(secret->data);
    secret->used = bytes > secret->used ? bytes : secret->used;
    return HONE_OK;
}

hone_status device_secret_wipe(device_secret *secret, hone_queue *queue) {
    const uint32_t zero = 0;
    if (secret->used > 0) {
        const size_t bytes = (secret->used + sizeof zero - 1) / sizeof zero * sizeof zero;
        TRY(hone_buffer_fill(queue, secret->buffer, 0, bytes, &zero, sizeof zero));
    }
    secret->used = 0;
    return HONE_OK;
}

hone_status device_secret_reserve(device_secret *secret, hone_queue *queue, size_t bytes) {
    if (secret->buffer && bytes > hone_buffer_bytes(secret->buffer)) {
        TRY(device_secret_wipe(secret, queue));
        TRY(hone_queue_finish(queue));
        hone_buffer_release(secret->buffer);
        secret->buffer = NULL;
    }
    TRY(secret->buffer ? HONE_OK : hone_buffer_create(queue, with_room(bytes), &secret->buffer));
    secret->used = bytes > secret->used ? bytes : secret->used;
    return HONE_OK;
}
