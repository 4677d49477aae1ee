#include "device/queue_scratch.h"

#include "device/backend.h"

/* A released buffer stays alive until the work that uses it is done. */
static hone_status grow(hone_queue *queue, const size_t *bytes, size_t count,
                        hone_buffer **scratch) {
    for (size_t i = 0; i < count; i++) {
        if (!scratch[i] || scratch[i]->bytes < bytes[i]) {
            hone_buffer_release(scratch[i]);
            TRY(hone_buffer_create(queue, bytes[i], &scratch[i]));
        }
    }
    return HONE_OK;
}

hone_status queue_with_scratch(hone_queue *queue, const size_t *bytes, size_t count,
                               hone_status (*work)(hone_buffer *const *scratch, void *context),
                               void *context) {
    REQUIRE(count <= QUEUE_SCRATCH_SLOTS);
    if (backend_is_inherited(queue->context->device->backend)) { /* the lock may never open */
        return FAIL(HONE_ERROR_DEVICE, INHERITED_DRIVER);
    }
    uint64_t capture = 0;
    TRY(count > 0 ? hone_queue_capture_id(queue, &capture) : HONE_OK);
    /* A graph may run in any stream, beside later launches, so it gets buffers of its own. */
    hone_buffer *of_graph[QUEUE_SCRATCH_SLOTS] = {0};
    hone_buffer **scratch = capture ? of_graph : queue->scratch;
    pthread_mutex_lock(&queue->scratch_lock);
    hone_status status = grow(queue, bytes, count, scratch);
    status = status == HONE_OK ? work(scratch, context) : status;
    pthread_mutex_unlock(&queue->scratch_lock);
    for (size_t i = 0; i < count; i++) {
        hone_buffer_release(of_graph[i]);
    }
    return status;
}
