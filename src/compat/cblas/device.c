/* The process's one device, and copying a call's operands to it and back. */
#include "compat/cblas/host.h"

#include "base/try.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    ALIGNMENT = 256,
    SMALL_BYTES = 32 << 10, /* operands up to this size share one transfer */
    STAGING_BYTES = 4 << 20
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* of all that follows */
static hone_queue *queue;
static hone_blas *blas;
static hone_buffer *shared_buffer;
static hone_buffer *own_buffers[COMPAT_MOST_OPERANDS];
static char staging[STAGING_BYTES];

typedef enum copy_direction {
    TO_DEVICE,
    TO_HOST
} copy_direction;

static hone_status open_device(void) {
    const char *id = secure_getenv("HONE_CBLAS_DEVICE");
    const char *verbose = secure_getenv("HONE_CBLAS_VERBOSE");
    const hone_device *device = NULL;
    TRY(hone_device_find(id && *id ? id : NULL, &device));
    if (verbose && strcmp(verbose, "1") == 0) {
        fprintf(stderr, "libhone-cblas runs on %s (%s)\n", hone_device_id(device),
                hone_device_name(device));
    }
    TRY(hone_queue_create(device, &queue));
    TRY(hone_buffer_create(queue, (size_t)COMPAT_MOST_OPERANDS * SMALL_BYTES, &shared_buffer));
    return hone_blas_create(queue, NULL, &blas);
}

static size_t bytes_of(const host_region *region) {
    return (size_t)compat_times(compat_times(region->line, region->lines), region->element_bytes);
}

static size_t aligned(size_t bytes) {
    return (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

/* Gives each operand a buffer and an offset. */
static hone_status place(compat_call *call, const host_region *regions, size_t count) {
    size_t used = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t bytes = aligned(bytes_of(&regions[i]));
        hone_buffer **own = &own_buffers[i];
        if (bytes > SMALL_BYTES && (!*own || hone_buffer_bytes(*own) < bytes)) {
            hone_buffer_release(*own);
            TRY(hone_buffer_create(queue, bytes, own));
        }
        call->operands[i].buffer = bytes > SMALL_BYTES ? *own : shared_buffer;
        call->operands[i].offset =
            bytes > SMALL_BYTES ? 0 : (int64_t)used / regions[i].element_bytes;
        used += bytes > SMALL_BYTES ? 0 : bytes;
    }
    return HONE_OK;
}

/* The part of one line that belongs to the operand. */
typedef struct line_span {
    char *memory;
    size_t skipped, bytes;
} line_span;

static line_span span_of(const host_region *region, int64_t j) {
    const int64_t from = region->begin + region->slope * j;
    const int64_t to = region->end + region->slope * j;
    const int64_t begin = from > 0 ? from : 0;
    const int64_t end = to < region->line ? to : region->line;
    const int64_t size = region->element_bytes;
    return begin < end ? (line_span){region->memory + (j * region->step + begin) * size,
                                     (size_t)(begin * size), (size_t)((end - begin) * size)}
                       : (line_span){staging, 0, 0};
}

/* Copies lines between the caller's memory and `image`, where they lie as on the device. */
static void stage(copy_direction direction, const host_region *region, int64_t first, int64_t count,
                  char *image) {
    for (int64_t j = 0; j < count; j++) {
        const line_span own = span_of(region, first + j);
        char *staged = image + j * region->line * region->element_bytes + own.skipped;
        memmove(direction == TO_DEVICE ? staged : own.memory,
                direction == TO_DEVICE ? own.memory : staged, own.bytes);
    }
}

static hone_status transfer(copy_direction direction, hone_buffer *buffer, size_t offset,
                            char *memory, size_t bytes) {
    return direction == TO_DEVICE ? hone_buffer_write(queue, buffer, offset, memory, bytes)
                                  : hone_buffer_read(queue, buffer, offset, memory, bytes);
}

/* Long runs go straight between the caller's memory and the device, and short ones are staged. */
static hone_status move_large(copy_direction direction, const host_region *region,
                              hone_buffer *buffer) {
    const size_t line_bytes = (size_t)(region->line * region->element_bytes);
    const int64_t together =
        line_bytes > STAGING_BYTES / 4 ? 1 : (int64_t)(STAGING_BYTES / line_bytes);
    for (int64_t j = 0; j < region->lines; j += together) {
        const size_t offset = (size_t)j * line_bytes;
        const int64_t count = together < region->lines - j ? together : region->lines - j;
        if (count == 1) {
            const line_span own = span_of(region, j);
            TRY(transfer(direction, buffer, offset + own.skipped, own.memory, own.bytes));
            continue;
        }
        if (direction == TO_DEVICE) {
            stage(direction, region, j, count, staging);
        }
        TRY(transfer(direction, buffer, offset, staging, (size_t)count * line_bytes));
        if (direction == TO_HOST) {
            stage(direction, region, j, count, staging);
        }
    }
    return HONE_OK;
}

static bool travels(copy_direction direction, const host_region *region) {
    return direction == TO_DEVICE ? region->is_sent : region->is_received;
}

/* All small operands go in one transfer, which does not wait on the way to the device. */
static hone_status move(copy_direction direction, const compat_call *call,
                        const host_region *regions, size_t count) {
    size_t small[COMPAT_MOST_OPERANDS];
    size_t starts[COMPAT_MOST_OPERANDS];
    size_t small_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (travels(direction, &regions[i]) && call->operands[i].buffer != shared_buffer) {
            TRY(move_large(direction, &regions[i], call->operands[i].buffer));
        } else if (travels(direction, &regions[i])) {
            starts[small_count] = (size_t)(call->operands[i].offset * regions[i].element_bytes);
            small[small_count++] = i;
        }
    }
    if (small_count == 0) {
        return HONE_OK;
    }
    const size_t start = starts[0];
    const size_t bytes =
        starts[small_count - 1] + bytes_of(&regions[small[small_count - 1]]) - start;
    TRY(direction == TO_HOST ? transfer(direction, shared_buffer, start, staging + start, bytes)
                             : HONE_OK);
    for (size_t i = 0; i < small_count; i++) {
        stage(direction, &regions[small[i]], 0, regions[small[i]].lines, staging + starts[i]);
    }
    return direction == TO_DEVICE
               ? hone_buffer_send(queue, shared_buffer, start, staging + start, bytes)
               : HONE_OK;
}

static hone_status run_locked(compat_call *call, const host_region *regions, size_t count) {
    TRY(blas ? HONE_OK : open_device());
    if (place(call, regions, count) != HONE_OK) {
        /* Buffers kept from earlier calls may be using the memory. */
        for (size_t i = 0; i < COMPAT_MOST_OPERANDS; i++) {
            hone_buffer_release(own_buffers[i]);
            own_buffers[i] = NULL;
        }
        TRY(place(call, regions, count));
    }
    TRY(move(TO_DEVICE, call, regions, count));
    TRY(call->routine->run(blas, call));
    return move(TO_HOST, call, regions, count);
}

static _Noreturn void give_up(const char *entry, const char *cause) {
    fprintf(stderr, "libhone-cblas: %s failed: %s\n", entry, cause);
    abort();
}

void host_run_on_device(const char *entry, compat_call *call, const host_region *regions,
                        size_t count) {
    /* A driver's threads do not survive fork, so the child would hang. */
    static _Atomic pid_t owner;
    const pid_t self = getpid();
    pid_t earlier = 0;
    if (!atomic_compare_exchange_strong(&owner, &earlier, self) && earlier != self) {
        give_up(entry, "the device was opened before a fork, and only the parent can use it");
    }
    pthread_mutex_lock(&lock);
    if (run_locked(call, regions, count) != HONE_OK) {
        give_up(entry, hone_error_message());
    }
    pthread_mutex_unlock(&lock);
}
