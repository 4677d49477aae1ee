#include "runner/idle_workers.h"

#include "base/array.h"

#include <stdlib.h>

typedef struct spare {
    const hone_device *device;
    process running;
} spare;

/* A worker ends with the thread that started it. */
static _Thread_local struct {
    size_t openers;
    spare *spares;
    size_t count, capacity;
} idle;

void idle_workers_open(void) {
    idle.openers++;
}

void idle_workers_close(void) {
    if (--idle.openers == 0) {
        idle_workers_empty();
    }
}

void idle_workers_empty(void) {
    for (size_t i = 0; i < idle.count; i++) {
        process_kill(&idle.spares[i].running);
    }
    for (; idle.count > 0; idle.count--) {
        process_end(&idle.spares[idle.count - 1].running, NULL);
    }
    free(idle.spares);
    idle.spares = NULL;
    idle.capacity = 0;
}

bool idle_workers_keep(const hone_device *device, process *running) {
    if (idle.openers == 0 || ARRAY_RESERVE(idle.spares, idle.capacity, idle.count + 1) != HONE_OK) {
        return false;
    }
    idle.spares[idle.count++] = (spare){device, *running};
    *running = (process){0};
    return true;
}

bool idle_workers_take(const hone_device *device, process *taken) {
    spare *best = NULL;
    for (size_t i = 0; i < idle.count; i++) {
        spare *next = &idle.spares[i];
        if (next->device == device && (!best || next->running.owed < best->running.owed)) {
            best = next;
        }
    }
    if (best) {
        *taken = best->running;
        *best = idle.spares[--idle.count];
    }
    return best != NULL;
}
