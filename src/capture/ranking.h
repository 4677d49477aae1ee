/* The kernels of a recording, by their time on the device, with their samples. */
#ifndef CAPTURE_RANKING_H
#define CAPTURE_RANKING_H

#include "base/arena.h"
#include "base/shape.h"
#include "capture/recording.h"

/* A sample, and the launches that were like it. */
typedef struct captured_size {
    shape size; /* the global size; then the bytes of memory, if that tells two sizes apart */
    uint64_t launches;
    double ms;
    const char *folder;
    recorded_launch *launch;
} captured_size;

typedef struct captured_kernel {
    const recorded_kernel *recorded;
    uint64_t launches;
    double ms;
    captured_size sizes[RECORDING_SIZES]; /* the hottest first */
    size_t size_count;
    bool changes_nothing; /* its one sample does */
    size_t dimensions;
    const char *program; /* as a sample has it */
    size_t program_bytes;
} captured_kernel;

typedef struct kernel_ranking {
    captured_kernel *kernels; /* the hottest first */
    size_t count;
    double ms;
} kernel_ranking;

hone_status ranking_create(const recording *table, arena *pool, kernel_ranking *ranking);

/* Reads the samples that one problem can hold: the hottest, and those with arguments like its. */
hone_status ranking_read_samples(const recording *table, arena *pool, captured_kernel *kernel);

#endif
