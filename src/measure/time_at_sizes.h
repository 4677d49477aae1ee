/* Timing one program at many sizes. No output is looked at, so it must have been checked before. */
#ifndef MEASURE_TIME_AT_SIZES_H
#define MEASURE_TIME_AT_SIZES_H

#include "measure/launch.h"

/* What a worker keeps on the device from one such trial to the next. Starts as {0}. */
typedef struct size_buffers {
    test_harness grown; /* as large as any size so far has needed; it borrows the queue */
    struct own_inputs *own;
} size_buffers;

void size_buffers_free(size_buffers *kept);

/* Sets the time of the trial's `sizes` in order, until its `final_seconds` are over. */
hone_status time_at_sizes(trial *run, const trial_entry *entry);

#endif
