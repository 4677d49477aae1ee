/* CUDA's streams, events and memory, and the back end's table. */
#include "device/cuda/capture.h"
#include "device/cuda/cuda.h"

#include <string.h>

/* Makes one driver call with the native context current, and returns from the caller if it fails.
 */
#define TRY_IN(context, call, action)                                                              \
    do {                                                                                           \
        bool pushed_ = false;                                                                      \
        TRY(cuda_enter((context), &pushed_));                                                      \
        const int error_ = (call);                                                                 \
        cuda_leave(pushed_);                                                                       \
        TRY(cuda_check(error_, (action)));                                                         \
    } while (0)

static hone_status create_context(const hone_device *device, void **native) {
    return cuda_check(cu.DevicePrimaryCtxRetain(native, device->ordinal), "create a context");
}

static hone_status create_queue(hone_queue *queue) {
    void *context = queue->context->native;
    TRY_IN(context, cu.StreamCreate(&queue->native, 0), "create a stream");
    if (queue->timed) {
        TRY_IN(context, cu.EventCreate(&queue->first_event, 0), "create a timer");
        TRY_IN(context, cu.EventCreate(&queue->last_event, 0), "create a timer");
    }
    return HONE_OK;
}

hone_status hone_queue_adopt_cuda(void *stream, hone_queue **queue) {
    REQUIRE(queue);
    *queue = NULL;
    const device_list *list = backend_devices(&cuda_backend);
    if (list->count == 0) {
        return FAIL(HONE_ERROR_NO_DEVICE, "%s", list->absence);
    }
    void *native = NULL;
    const int error = stream ? cu.StreamGetCtx(stream, &native) : cu.CtxGetCurrent(&native);
    if (error != CUDA_OK) {
        return cuda_fail(error, HONE_ERROR_ARGUMENT, "adopt the stream");
    }
    if (!native) {
        return FAIL(HONE_ERROR_ARGUMENT, "no CUDA context is current, so there is no default "
                                         "stream; call cudaSetDevice or cuCtxSetCurrent first");
    }
    int ordinal = 0;
    TRY_IN(native, cu.CtxGetDevice(&ordinal), "find the stream's device");
    for (size_t i = 0; i < list->count; i++) {
        if (list->devices[i].ordinal == ordinal) {
            device_context *context = NULL;
            TRY(context_of_native(&list->devices[i], native, NULL, &context));
            return queue_wrap(context, stream, queue);
        }
    }
    return FAIL(HONE_ERROR_NO_DEVICE, "the driver does not list the stream's device");
}

static void release_queue(hone_queue *queue) {
    capture_collect(queue->context, false);
    if (!queue->adopted) {
        cuda_destroy(queue->context, cu.EventDestroy, queue->first_event);
        cuda_destroy(queue->context, cu.EventDestroy, queue->last_event);
        cuda_destroy(queue->context, cu.StreamDestroy, queue->native);
    }
}

static hone_status finish_queue(hone_queue *queue) {
    TRY_IN(queue->context->native, cu.StreamSynchronize(queue->native), "finish the queued work");
    capture_collect(queue->context, false);
    return HONE_OK;
}

static hone_status find_capture(hone_queue *queue, uint64_t *id) {
    bool pushed = false;
    cuda_capture capture;
    TRY(cuda_enter(queue->context->native, &pushed));
    const hone_status status = capture_query(queue, &capture);
    cuda_leave(pushed);
    *id = capture.id;
    return status;
}

/* If the queue is being captured, its graph retains the buffer, and `*copy` becomes the graph's own
 * copy of the data, if there are any. */
static hone_status retain_if_captured(hone_queue *queue, const hone_buffer *buffer,
                                      const void *data, size_t bytes, void **copy) {
    bool pushed = false;
    cuda_capture capture;
    TRY(cuda_enter(queue->context->native, &pushed));
    hone_status status = capture_query(queue, &capture);
    if (status == HONE_OK) {
        status = capture_retain_buffer(&capture, buffer);
    }
    if (status == HONE_OK && capture.graph && data) {
        status = capture_copy(&capture, data, bytes, copy);
    }
    cuda_leave(pushed);
    return status;
}

static hone_status wait_in_queue(hone_queue *queue, const hone_event *event) {
    TRY_IN(queue->context->native, cu.StreamWaitEvent(queue->native, event->native, 0),
           "wait for an event");
    return HONE_OK;
}

static hone_status read_elapsed(hone_queue *queue, double *milliseconds) {
    void *context = queue->context->native;
    float elapsed = 0;
    TRY_IN(context, cu.EventRecord(queue->last_event, queue->native), "finish the timed work");
    TRY_IN(context, cu.EventSynchronize(queue->last_event), "finish the timed work");
    TRY_IN(context, cu.EventElapsedTime(&elapsed, queue->first_event, queue->last_event),
           "read the device's timer");
    *milliseconds = elapsed;
    return HONE_OK;
}

static hone_status create_event(hone_queue *queue, void *adopted, hone_event *event) {
    event->native = adopted;
    if (!adopted) {
        void *context = queue->context->native;
        TRY_IN(context, cu.EventCreate(&event->native, CUDA_EVENT_UNTIMED), "create an event");
        TRY_IN(context, cu.EventRecord(event->native, queue->native), "record an event");
    }
    return HONE_OK;
}

static hone_status create_timed_event(hone_queue *queue, hone_event *event) {
    void *context = queue->context->native;
    TRY_IN(context, cu.EventCreate(&event->native, 0), "create a timer");
    TRY_IN(context, cu.EventRecord(event->native, queue->native), "start or stop a timer");
    return HONE_OK;
}

static bool read_events(const hone_event *start, const hone_event *end, double *milliseconds) {
    bool pushed = false;
    if (cuda_enter(end->context->native, &pushed) != HONE_OK) {
        return false;
    }
    float elapsed = 0;
    const int mode = capture_relax(); /* another stream may be in a capture */
    const int error = cu.EventElapsedTime(&elapsed, start->native, end->native);
    capture_restore(mode);
    cuda_leave(pushed);
    *milliseconds = elapsed;
    return error == CUDA_OK;
}

static void release_event(hone_event *event) {
    if (!event->adopted) {
        cuda_destroy(event->context, cu.EventDestroy, event->native);
    }
}

static hone_status wait_for_event(const hone_event *event) {
    TRY_IN(event->context->native, cu.EventSynchronize(event->native), "wait for an event");
    return HONE_OK;
}

static void *address_in(const hone_buffer *buffer, size_t offset) {
    return (char *)buffer->native + offset;
}

static int allocate(void **memory, size_t bytes) {
    const int mode = capture_relax();
    const int error = cu.MemAlloc(memory, bytes ? bytes : 1);
    capture_restore(mode);
    return error;
}

static hone_status create_buffer(hone_buffer *buffer, void *adopted) {
    buffer->native = buffer->whole ? address_in(buffer->whole, buffer->offset) : adopted;
    if (!buffer->native) {
        capture_collect(buffer->context, false);
        TRY_IN(buffer->context->native, allocate(&buffer->native, buffer->bytes),
               "create a buffer");
    }
    buffer->address = (uintptr_t)buffer->native;
    return HONE_OK;
}

static void release_buffer(hone_buffer *buffer) {
    if (buffer->is_image) {
        cuda_image_release(buffer);
    } else if (!buffer->adopted && !buffer->whole) {
        cuda_destroy(buffer->context, cu.MemFree, buffer->native);
    }
}

static hone_status write_buffer(hone_queue *queue, hone_buffer *buffer, size_t offset,
                                const void *data, size_t bytes) {
    TRY_IN(queue->context->native,
           cu.MemcpyHtoDAsync(address_in(buffer, offset), data, bytes, queue->native),
           "write a buffer");
    return finish_queue(queue);
}

static hone_status send_buffer(hone_queue *queue, hone_buffer *buffer, size_t offset,
                               const void *data, size_t bytes) {
    void *copy = NULL;
    TRY(retain_if_captured(queue, buffer, data, bytes, &copy));
    if (copy) {
        TRY_IN(queue->context->native,
               cu.MemcpyHtoDAsync(address_in(buffer, offset), copy, bytes, queue->native),
               "write a buffer");
        return HONE_OK;
    }

    /* From pageable memory, which the caller's may not be, the driver takes small transfers at
     * once. */
    char pageable[32 << 10];
    for (size_t done = 0; done < bytes; done += sizeof pageable) {
        const size_t part = bytes - done < sizeof pageable ? bytes - done : sizeof pageable;
        memcpy(pageable, (const char *)data + done, part);
        TRY_IN(queue->context->native,
               cu.MemcpyHtoDAsync(address_in(buffer, offset + done), pageable, part, queue->native),
               "write a buffer");
    }
    return HONE_OK;
}

static hone_status read_buffer(hone_queue *queue, const hone_buffer *buffer, size_t offset,
                               void *data, size_t bytes) {
    TRY_IN(queue->context->native,
           cu.MemcpyDtoHAsync(data, address_in(buffer, offset), bytes, queue->native),
           "read a buffer");
    return finish_queue(queue);
}

static hone_status copy_buffer(hone_queue *queue, hone_buffer *to, size_t to_offset,
                               const hone_buffer *from, size_t from_offset, size_t bytes) {
    TRY(retain_if_captured(queue, to, NULL, 0, NULL));
    TRY(retain_if_captured(queue, from, NULL, 0, NULL));
    TRY_IN(queue->context->native,
           cu.MemcpyDtoDAsync(address_in(to, to_offset), address_in(from, from_offset), bytes,
                              queue->native),
           "copy a buffer");
    return HONE_OK;
}

static hone_status fill_buffer(hone_queue *queue, hone_buffer *buffer, size_t offset, size_t bytes,
                               const void *pattern, size_t pattern_bytes) {
    union {
        uint8_t one;
        uint16_t two;
        uint32_t four;
    } value = {.four = 0};
    memcpy(&value, pattern, pattern_bytes);
    void *start = address_in(buffer, offset);
    TRY(retain_if_captured(queue, buffer, NULL, 0, NULL));
    TRY_IN(queue->context->native,
           pattern_bytes == 1   ? cu.MemsetD8Async(start, value.one, bytes, queue->native)
           : pattern_bytes == 2 ? cu.MemsetD16Async(start, value.two, bytes / 2, queue->native)
                                : cu.MemsetD32Async(start, value.four, bytes / 4, queue->native),
           "fill a buffer");
    return HONE_OK;
}

const backend cuda_backend = {
    .info = {.kind = HONE_BACKEND_CUDA,
             .name = "cuda",
             .title = "CUDA",
             .preference = 1,
             .has_dynamic_shared_memory = true,
             .has_symbols = true,
             .grid_counts_groups = true,
             .packs_vectors = true,
             .compile = program_compile_cuda},
    .state = &(backend_state){.lock = PTHREAD_MUTEX_INITIALIZER},
    .list_devices = cuda_list_devices,
    .context_create = create_context,
    .queue_create = create_queue,
    .queue_release = release_queue,
    .queue_finish = finish_queue,
    .queue_wait = wait_in_queue,
    .queue_elapsed = read_elapsed,
    .queue_capture = find_capture,
    .event_create = create_event,
    .event_release = release_event,
    .event_wait = wait_for_event,
    .event_create_timed = create_timed_event,
    .event_elapsed = read_events,
    .buffer_create = create_buffer,
    .buffer_release = release_buffer,
    .buffer_write = write_buffer,
    .buffer_send = send_buffer,
    .buffer_read = read_buffer,
    .buffer_copy = copy_buffer,
    .buffer_fill = fill_buffer,
    .image_create = cuda_image_create,
    .image_copy = cuda_image_copy,
    .program_build = cuda_program_build,
    .program_load = cuda_program_load,
    .program_release = cuda_program_release,
    .launch = cuda_launch,
};
