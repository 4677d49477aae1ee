#include "device/timed_kernel.h"

#include "device/backend.h"

#include <stdlib.h>

typedef struct timed_span {
    hone_event *start; /* NULL where a command's own event has both times */
    hone_event *end;
} timed_span;

typedef struct timed_kernel {
    hone_kernel outside; /* its lock guards the rest */
    hone_kernel *kernel;
    timed_span spans[TIMED_LAUNCHES];
    double milliseconds[TIMED_LAUNCHES];
    size_t launched, read;
} timed_kernel;

typedef struct launch_call {
    hone_queue *queue;
    hone_kernel *kernel;
    const hone_geometry *geometry;
    const hone_argument *arguments;
    size_t count;
} launch_call;

hone_status timed_kernel_create(hone_kernel *kernel, hone_kernel **timed) {
    timed_kernel *made = malloc(sizeof *made);
    REQUIRE_MEMORY(made);
    *made = (timed_kernel){{.context = kernel->context,
                            .program = kernel->program,
                            .native = kernel->native,
                            .name = kernel->name,
                            .resources = kernel->resources,
                            .is_timed = true},
                           .kernel = kernel};
    pthread_mutex_init(&made->outside.lock, NULL);
    *timed = &made->outside;
    return HONE_OK;
}

static void release_span(timed_span *span) {
    hone_event_release(span->start);
    hone_event_release(span->end);
    *span = (timed_span){0};
}

void timed_kernel_free(hone_kernel *timed) {
    timed_kernel *own = (timed_kernel *)timed;
    if (own) {
        for (size_t i = 0; i < TIMED_LAUNCHES; i++) {
            release_span(&own->spans[i]);
        }
        pthread_mutex_destroy(&timed->lock);
        free(own);
    }
}

static hone_status launch(void *context) {
    const launch_call *call = context;
    return backend_of(call->queue->context)
        ->launch(call->queue, call->kernel, call->geometry, call->arguments, call->count);
}

static hone_status launch_between_events(launch_call call, timed_span *span) {
    TRY(event_record_timed(call.queue, &span->start));
    TRY(launch(&call));
    return event_record_timed(call.queue, &span->end);
}

/* The caller's queue need not keep times, so the launch goes through one that does, and each of the
 * two waits for the other. */
static hone_status launch_on_timed_queue(launch_call call, timed_span *span) {
    hone_queue *own = call.queue;
    TRY(queue_timed_twin(own, &call.queue));
    hone_event *ready = NULL;
    TRY(hone_event_record(own, &ready));
    const hone_status status = hone_queue_wait(call.queue, ready);
    hone_event_release(ready);
    TRY(status);
    TRY(hone_event_record_work(call.queue, launch, &call, &span->end));
    return hone_queue_wait(own, span->end);
}

hone_status timed_kernel_launch(hone_queue *queue, hone_kernel *timed,
                                const hone_geometry *geometry, const hone_argument *arguments,
                                size_t count) {
    timed_kernel *own = (timed_kernel *)timed;
    launch_call call = {queue, own->kernel, geometry, arguments, count};
    const backend *operations = backend_of(queue->context);
    uint64_t capture = 0;
    TRY(hone_queue_capture_id(queue, &capture));
    if (capture || !operations->event_elapsed || pthread_mutex_trylock(&timed->lock) != 0) {
        return launch(&call);
    }
    hone_status status = HONE_OK;
    if (own->launched == TIMED_LAUNCHES) {
        status = launch(&call);
    } else {
        timed_span *span = &own->spans[own->launched];
        status = operations->event_create_timed ? launch_between_events(call, span)
                                                : launch_on_timed_queue(call, span);
        if (status == HONE_OK) {
            own->launched++;
        } else {
            release_span(span);
        }
    }
    pthread_mutex_unlock(&timed->lock);
    return status;
}

bool timed_kernel_read(hone_kernel *timed, double milliseconds[TIMED_LAUNCHES], size_t *count) {
    timed_kernel *own = (timed_kernel *)timed;
    const backend *operations = backend_of(timed->context);
    if (!operations->event_elapsed || pthread_mutex_trylock(&timed->lock) != 0) {
        return false;
    }
    for (; own->read < own->launched; own->read++) {
        timed_span *span = &own->spans[own->read];
        if (!operations->event_elapsed(span->start, span->end, &own->milliseconds[own->read])) {
            break;
        }
        release_span(span);
    }
    for (*count = 0; *count < own->read; ++*count) {
        milliseconds[*count] = own->milliseconds[*count];
    }
    const bool finished = own->read == own->launched;
    pthread_mutex_unlock(&timed->lock);
    return finished;
}
