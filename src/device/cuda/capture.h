/* Streams that are being captured into a CUDA graph. A graph replays addresses, so it holds a
 * reference to each buffer and program that it uses, and owns a copy of the data that was sent. */
#ifndef DEVICE_CUDA_CAPTURE_H
#define DEVICE_CUDA_CAPTURE_H

#include "device/backend.h"

typedef struct cuda_capture {
    device_context *context;
    void *graph; /* NULL if the stream runs its work now, and then nothing is retained */
    uint64_t id;
} cuda_capture;

/* These need the queue's context to be current. */
hone_status capture_query(const hone_queue *queue, cuda_capture *capture);
hone_status capture_retain_buffer(const cuda_capture *capture, const hone_buffer *buffer);
hone_status capture_retain_program(const cuda_capture *capture, hone_program *program);

/* A page-locked copy of the data, which lives as long as the graph. */
hone_status capture_copy(const cuda_capture *capture, const void *data, size_t bytes, void **copy);

/* Releases what the context's destroyed graphs held. Unloading a program waits for the whole
 * context, which any capture forbids, so the last reference to one goes only if `unloads`. */
void capture_collect(const device_context *context, bool unloads);

/* Between these two, the thread may allocate and free although a stream is being captured. */
int capture_relax(void);
void capture_restore(int mode);

/* Destroys a driver's handle, which may be NULL, even while a stream is being captured. */
void cuda_destroy(const device_context *context, int (*destroy)(void *), void *handle);

#endif
