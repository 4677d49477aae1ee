/* Copying one launch's memory before and after it, and saving that. */
#ifndef CAPTURE_PRELOAD_SAMPLE_H
#define CAPTURE_PRELOAD_SAMPLE_H

#include "capture/preload/table.h"

/* Part of a buffer or allocation, or a whole image. */
typedef struct region {
    void *owner;
    uint64_t start, bytes;
    const recorded_argument *image;
} region;

/* A back end allocates it zeroed, and fills in the first group of members. */
typedef struct sample {
    recorded_launch launch;
    region reached[RECORDING_ARGUMENTS]; /* by each argument that has memory */
    size_t value_bytes;
    bool open_ended; /* an argument is a pointer, and its region the rest of its allocation */
    void *queue;
    bool (*read)(void *queue, const region *from, void *to);

    region memories[RECORDING_ARGUMENTS];
    unsigned char *before[RECORDING_ARGUMENTS], *after[RECORDING_ARGUMENTS];
} sample;

obstacle sample_add_value(sample *taken, recorded_argument *argument, const void *value,
                          size_t bytes);

/* Once earlier work has ended. */
obstacle sample_read_inputs(sample *taken);

/* Once the launch has ended, after `ms`. */
obstacle sample_save(sample *taken, const counted_launch *launch, const traced_program *program,
                     double ms);
void sample_free(sample *taken);

#endif
