/* What a launch needs beside its arguments: temporary buffers, which the queue keeps, and the
 * program's variables. */
#ifndef DEVICE_QUEUE_SCRATCH_H
#define DEVICE_QUEUE_SCRATCH_H

#include "device/device.h"

/* Calls `work` with a buffer of at least bytes[i] for each i. No other thread gets them before it
 * returns, and the queue is in order, so what it queues has them to itself. */
hone_status queue_with_scratch(hone_queue *queue, const size_t *bytes, size_t count,
                               hone_status (*work)(hone_buffer *const *scratch, void *context),
                               void *context);

/* program_write_symbol without blocking, from `bytes` of a buffer or of a value. */
hone_status program_send_symbol(hone_queue *queue, hone_program *program, size_t index,
                                const hone_argument *from);

#endif
