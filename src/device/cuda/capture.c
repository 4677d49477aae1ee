#include "device/cuda/capture.h"

#include "device/cuda/api.h"

#include <stdlib.h>
#include <string.h>

/* A buffer, a program or host memory, which a graph owns through a user object. */
typedef struct graph_reference {
    hone_buffer *buffer;
    hone_program *program;
    void *host_memory;
    device_context *context;
    struct graph_reference *next;
} graph_reference;

/* A user object's destructor may not call CUDA, so it leaves the release to capture_collect. */
static graph_reference *_Atomic expired;

static void expire(void *data) {
    graph_reference *one = data;
    one->next = expired;
    while (!atomic_compare_exchange_weak(&expired, &one->next, one)) {
    }
}

int capture_relax(void) {
    int mode = CUDA_CAPTURE_RELAXED;
    cu.ThreadExchangeStreamCaptureMode(&mode);
    return mode;
}

void capture_restore(int mode) {
    cu.ThreadExchangeStreamCaptureMode(&mode);
}

void cuda_destroy(const device_context *context, int (*destroy)(void *), void *handle) {
    bool pushed = false;
    if (handle && cuda_enter(context->native, &pushed) == HONE_OK) {
        const int mode = capture_relax();
        destroy(handle);
        capture_restore(mode);
        cuda_leave(pushed);
    }
}

static bool release_unless_last(hone_program *program) {
    size_t count = program->references;
    while (count > 1 && !atomic_compare_exchange_weak(&program->references, &count, count - 1)) {
    }
    return count > 1;
}

void capture_collect(const device_context *context, bool unloads) {
    graph_reference *next = expired ? atomic_exchange(&expired, NULL) : NULL;
    while (next) {
        graph_reference *one = next;
        next = one->next;

        /* Its owner may have destroyed another context. */
        if (one->context != context ||
            (one->program && !unloads && !release_unless_last(one->program))) {
            expire(one);
            continue;
        }
        hone_program_release(unloads ? one->program : NULL);
        hone_buffer_release(one->buffer);
        cuda_destroy(context, cu.MemFreeHost, one->host_memory);
        context_release(one->context);
        free(one);
    }
}

hone_status capture_query(const hone_queue *queue, cuda_capture *capture) {
    *capture = (cuda_capture){.context = queue->context};
    int state = 0;

    /* If the stream cannot say, queuing the work fails too, with a better message. */
    if (cu.StreamIsCapturing(queue->native, &state) != CUDA_OK || state != CUDA_CAPTURE_ACTIVE) {
        return HONE_OK;
    }
    if (!cu.StreamGetCaptureInfo || !cu.UserObjectCreate) {
        return FAIL(HONE_ERROR_DEVICE, "capturing a graph needs a driver for CUDA 11.3 or later");
    }
    TRY(cuda_check(
        cu.StreamGetCaptureInfo(queue->native, &state, &capture->id, &capture->graph, NULL, NULL),
        "find the stream's graph"));
    capture->id++; /* CUDA does not promise that it is never 0 */
    return HONE_OK;
}

/* Takes a reference to the buffer or program, or takes over the memory, also on failure. */
static hone_status retain(const cuda_capture *capture, graph_reference what) {
    capture_collect(capture->context, false);
    graph_reference *one = malloc(sizeof *one);
    if (!one) {
        cuda_destroy(capture->context, cu.MemFreeHost, what.host_memory);
        return FAIL_MEMORY();
    }
    *one = what;
    one->context = context_retain(capture->context);
    if (one->buffer) {
        one->buffer->references++;
    }
    if (one->program) {
        one->program->references++;
    }
    void *object = NULL;
    int error = cu.UserObjectCreate(&object, one, expire, 1, CUDA_OBJECT_NO_DESTRUCTOR_SYNC);
    if (error == CUDA_OK) {
        error = cu.GraphRetainUserObject(capture->graph, object, 1, 0);
        cu.UserObjectRelease(object, 1);
    } else {
        expire(one);
    }
    return cuda_check(error, "give the graph what it uses");
}

hone_status capture_retain_buffer(const cuda_capture *capture, const hone_buffer *buffer) {
    if (capture->graph && !buffer->adopted && buffer->last_capture != capture->id) {
        hone_buffer *shared = (hone_buffer *)buffer;
        TRY(retain(capture, (graph_reference){.buffer = shared}));
        shared->last_capture = capture->id;
    }
    return HONE_OK;
}

hone_status capture_retain_program(const cuda_capture *capture, hone_program *program) {
    if (capture->graph && program->last_capture != capture->id) {
        TRY(retain(capture, (graph_reference){.program = program}));
        program->last_capture = capture->id;
    }
    return HONE_OK;
}

hone_status capture_copy(const cuda_capture *capture, const void *data, size_t bytes, void **copy) {
    const int mode = capture_relax();
    const int error = cu.MemAllocHost(copy, bytes);
    capture_restore(mode);
    TRY(cuda_check(error, "copy data for the graph"));
    memcpy(*copy, data, bytes);
    return retain(capture, (graph_reference){.host_memory = *copy});
}
