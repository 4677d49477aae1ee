#include "capture/preload/timers.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

/* A forked child inherits the handler, but no working driver. */
static void read_at_exit(int status, void *context) {
    (void)status;
    const exit_reading *reading = context;
    if (reading->process == getpid()) {
        reading->read();
    }
}

void timers_read_at_exit(exit_reading *reading) {
    if (!reading->process && !atomic_exchange(&reading->process, getpid())) {
        on_exit(read_at_exit, reading);
    }
}

void timers_advance(timer_queue *queue, const timer *started) {
    pthread_mutex_lock(&queue->lock);
    for (; queue->count > 0; queue->count--, queue->first = (queue->first + 1) % MAX_TIMERS) {
        const timer *oldest = &queue->timers[queue->first];
        double ms = -1;
        if (!queue->read(oldest, &ms)) {
            break;
        }
        if (ms >= 0) {
            table_add_time(&oldest->launch, ms);
        }
        queue->release(oldest);
    }
    if (started && queue->count < MAX_TIMERS) {
        queue->timers[(queue->first + queue->count++) % MAX_TIMERS] = *started;
    } else if (started) {
        queue->release(started);
    }
    pthread_mutex_unlock(&queue->lock);
}
