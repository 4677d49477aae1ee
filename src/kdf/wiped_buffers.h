/* Buffers that hold secrets, and are wiped before they are freed. */
#ifndef KDF_WIPED_BUFFERS_H
#define KDF_WIPED_BUFFERS_H

#include <hone/runtime.h>

/* Both start as {0}. Only the first `used` bytes can hold a secret. */
typedef struct host_secret {
    void *data;
    size_t capacity, used;
} host_secret;

typedef struct device_secret {
    hone_buffer *buffer;
    size_t used;
} device_secret;

/* These make room for `bytes` that are about to be written. They keep no content. */
hone_status host_secret_reserve(host_secret *secret, size_t bytes);
hone_status device_secret_reserve(device_secret *secret, hone_queue *queue, size_t bytes);

void host_secret_wipe(host_secret *secret);

/* After the work on the queue. Does not block. */
hone_status device_secret_wipe(device_secret *secret, hone_queue *queue);

#endif
