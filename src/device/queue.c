/* Queues, their timers, and events. */
#include "device/backend.h"

#include <stdlib.h>

static hone_status allocate_queue(device_context *context, hone_queue **queue) {
    *queue = calloc(1, sizeof **queue);
    if (!*queue) {
        context_release(context);
        return FAIL_MEMORY();
    }
    (*queue)->context = context;
    pthread_mutex_init(&(*queue)->scratch_lock, NULL);
    return HONE_OK;
}

/* Takes over the reference to `context`. */
static hone_status create_queue_in(device_context *context, bool timed, hone_queue **queue) {
    TRY(allocate_queue(context, queue));
    (*queue)->timed = timed;
    const hone_status status = context->device->backend->queue_create(*queue);
    if (status != HONE_OK) {
        hone_queue_release(*queue);
        *queue = NULL;
    }
    return status;
}

static hone_status create_queue(const hone_device *device, bool timed, hone_queue **queue) {
    device_context *context = NULL;
    TRY(context_of_device(device, &context));
    return create_queue_in(context, timed, queue);
}

hone_status queue_timed_twin(hone_queue *queue, hone_queue **twin) {
    if (!queue->timed_twin) {
        TRY(create_queue_in(context_retain(queue->context), true, twin));
        if (!atomic_compare_exchange_strong(&queue->timed_twin, &(hone_queue *){NULL}, *twin)) {
            hone_queue_release(*twin); /* another thread was first */
        }
    }
    *twin = queue->timed_twin;
    return HONE_OK;
}

hone_status hone_queue_create(const hone_device *device, hone_queue **queue) {
    REQUIRE(queue);
    *queue = NULL;
    REQUIRE(device);
    return create_queue(device, false, queue);
}

hone_status queue_create_timed(const hone_device *device, hone_queue **queue) {
    *queue = NULL;
    return create_queue(device, true, queue);
}

hone_status queue_wrap(device_context *context, void *native, hone_queue **queue) {
    TRY(allocate_queue(context, queue));
    (*queue)->native = native;
    (*queue)->adopted = true;
    return HONE_OK;
}

void hone_queue_release(hone_queue *queue) {
    if (queue) {
        hone_queue_release(queue->timed_twin);
        for (size_t i = 0; i < QUEUE_SCRATCH_SLOTS; i++) {
            hone_buffer_release(queue->scratch[i]);
        }
        pthread_mutex_destroy(&queue->scratch_lock);
        backend_of(queue->context)->queue_release(queue);
        context_release(queue->context);
        free(queue);
    }
}

const hone_device *hone_queue_device(const hone_queue *queue) {
    return queue->context->device;
}

void *hone_queue_native(const hone_queue *queue) {
    return queue->native;
}

const void *queue_context(const hone_queue *queue) {
    return queue->context;
}

hone_status hone_queue_finish(hone_queue *queue) {
    REQUIRE(queue);
    return backend_of(queue->context)->queue_finish(queue);
}

hone_status hone_queue_wait(hone_queue *queue, const hone_event *event) {
    REQUIRE(queue && event);
    if (backend_of(queue->context) != backend_of(event->context)) {
        return FAIL(HONE_ERROR_ARGUMENT, "a queue on %s cannot wait for an event of %s",
                    queue->context->device->id, event->context->device->id);
    }
    return backend_of(queue->context)->queue_wait(queue, event);
}

hone_status hone_queue_capture_id(hone_queue *queue, uint64_t *id) {
    REQUIRE(queue && id);
    *id = 0;
    const backend *operations = backend_of(queue->context);
    return operations->queue_capture ? operations->queue_capture(queue, id) : HONE_OK;
}

hone_status queue_start_timer(hone_queue *queue) {
    REQUIRE(queue && queue->timed);
    queue->timing = true;
    queue->launched = queue->inner = false;
    return HONE_OK;
}

void queue_mark_inner_launches(hone_queue *queue, bool inner) {
    queue->inner = inner;
}

hone_status queue_stop_timer(hone_queue *queue, double *milliseconds) {
    REQUIRE(queue && queue->timing && milliseconds);
    queue->timing = false;
    *milliseconds = 0;
    return queue->launched ? backend_of(queue->context)->queue_elapsed(queue, milliseconds)
                           : HONE_OK;
}

static hone_status allocate_event(const hone_queue *queue, hone_event **event) {
    *event = calloc(1, sizeof **event);
    REQUIRE_MEMORY(*event);
    (*event)->context = context_retain(queue->context);
    return HONE_OK;
}

static hone_status create_event(hone_queue *queue, void *adopted, hone_event **event) {
    hone_event *made = NULL;
    TRY(allocate_event(queue, &made));
    made->adopted = adopted != NULL;
    const hone_status status = backend_of(queue->context)->event_create(queue, adopted, made);
    if (status != HONE_OK) {
        hone_event_release(made);
        return status;
    }
    *event = made;
    return HONE_OK;
}

hone_status hone_event_record(hone_queue *queue, hone_event **event) {
    REQUIRE(event);
    *event = NULL;
    REQUIRE(queue);
    return create_event(queue, NULL, event);
}

hone_status event_record_timed(hone_queue *queue, hone_event **event) {
    TRY(allocate_event(queue, event));
    const hone_status status = backend_of(queue->context)->event_create_timed(queue, *event);
    if (status != HONE_OK) {
        hone_event_release(*event);
        *event = NULL;
    }
    return status;
}

/* A call of hone_event_record_work. They may nest. */
typedef struct work_recording {
    const hone_queue *queue;
    hone_event *event;
    const struct work_recording *outer;
} work_recording;

static _Thread_local const work_recording *innermost;

hone_event *queue_work_event(const hone_queue *queue) {
    const work_recording *one = innermost;
    while (one && one->queue != queue) {
        one = one->outer;
    }
    return one ? one->event : NULL;
}

/* The last command of an inner call is the outer one's too. */
static hone_status pass_outwards(hone_queue *queue, const hone_event *inner) {
    hone_event *outer = queue_work_event(queue);
    if (!outer || !inner->native) {
        return HONE_OK;
    }
    backend_of(queue->context)->event_release(outer);
    outer->native = NULL;
    return backend_of(queue->context)->event_create(queue, inner->native, outer);
}

hone_status hone_event_record_work(hone_queue *queue, hone_status (*work)(void *context),
                                   void *context, hone_event **event) {
    REQUIRE(event);
    *event = NULL;
    REQUIRE(queue && work);
    work_recording current = {queue, NULL, innermost};
    TRY(allocate_event(queue, &current.event));
    innermost = &current;
    hone_status status = work(context);
    innermost = current.outer;
    const hone_status passed = pass_outwards(queue, current.event);
    status = status == HONE_OK ? passed : status;
    if (status == HONE_OK) {
        status = backend_of(queue->context)->event_create(queue, NULL, current.event);
    }
    if (status != HONE_OK) {
        hone_event_release(current.event);
        return status;
    }
    *event = current.event;
    return HONE_OK;
}

hone_status hone_event_adopt(hone_queue *queue, void *native, hone_event **event) {
    REQUIRE(event);
    *event = NULL;
    REQUIRE(queue && native);
    return create_event(queue, native, event);
}

void hone_event_release(hone_event *event) {
    if (event) {
        backend_of(event->context)->event_release(event);
        context_release(event->context);
        free(event);
    }
}

hone_status hone_event_wait(const hone_event *event) {
    REQUIRE(event);
    return backend_of(event->context)->event_wait(event);
}

void *hone_event_native(const hone_event *event) {
    return event->native;
}
