#include "measure/reserve.h"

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
} reserve;

void reserve_open(void) {
    reserve.openers++;
}

void reserve_close(void) {
    if (--reserve.openers == 0) {
        reserve_empty();
    }
}

void reserve_empty(void) {
    for (size_t i = 0; i < reserve.count; i++) {
        process_kill(&reserve.spares[i].running);
    }
    for (; reserve.count > 0; reserve.count--) {
        process_end(&reserve.spares[reserve.count - 1].running, NULL);
    }
    free(reserve.spares);
    reserve.spares = NULL;
    reserve.capacity = 0;
}

bool reserve_keep(const hone_device *device, process *running) {
    if (reserve.openers == 0 ||
        ARRAY_RESERVE(reserve.spares, reserve.capacity, reserve.count + 1) != HONE_OK) {
        return false;
    }
    reserve.spares[reserve.count++] = (spare){device, *running};
    *running = (process){0};
    return true;
}

bool reserve_take(const hone_device *device, process *taken) {
    spare *best = NULL;
    for (size_t i = 0; i < reserve.count; i++) {
        spare *next = &reserve.spares[i];
        if (next->device == device && (!best || next->running.owed < best->running.owed)) {
            best = next;
        }
    }
    if (best) {
        *taken = best->running;
        *best = reserve.spares[--reserve.count];
    }
    return best != NULL;
}
