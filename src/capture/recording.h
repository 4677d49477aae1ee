/* What hone-capture.so, inside the program, leaves for `hone capture`.
 *
 * Counts and times are in a table in shared memory, which all of the program's processes update
 * under its lock, and which outlives a crash and needs no disk. A sample is one launch with its
 * data. Sample N is the folder N of the table's `folder`, and is whole once it is marked kept:
 *
 *   launch        a recorded_launch
 *   program       source, options, working folder, then names and contents of headers; each ends
 *                 in a zero byte
 *   M.in, M.out   memory M before the launch, and after it if the launch changed it */
#ifndef CAPTURE_RECORDING_H
#define CAPTURE_RECORDING_H

#include <hone/device.h>
#include <limits.h>
#include <pthread.h>

#define RECORDING_VARIABLE "HONE_CAPTURE_TABLE"

enum {
    RECORDING_KERNELS = 1 << 12,
    RECORDING_SHAPES = 1 << 16,
    RECORDING_SAMPLES = 1 << 12,
    RECORDING_SIZES = 3, /* samples kept of one kernel */
    RECORDING_ARGUMENTS = 64,
    RECORDING_VALUE_BYTES = 1 << 13,
    RECORDING_NAME_BYTES = 256
};

/* Why a kernel has no sample. From OBSTACLE_NO_SOURCE on, no later launch will do better. */
typedef enum obstacle {
    OBSTACLE_NONE,
    OBSTACLE_OVER_LIMIT,
    OBSTACLE_NO_CHANGE,
    OBSTACLE_USER_EVENT,
    OBSTACLE_UNREADABLE,
    OBSTACLE_DISK,
    OBSTACLE_NO_SOURCE,
    OBSTACLE_ARGUMENT,
    OBSTACLE_HIDDEN_POINTER,
    OBSTACLE_OLD_DRIVER
} obstacle;

/* One kernel of one source with one set of options. A key of 0 marks a free slot. */
typedef struct recorded_kernel {
    uint64_t key;
    char name[RECORDING_NAME_BYTES];
    hone_backend language;
    obstacle obstacle;
    uint32_t tries;
    uint64_t most_items, most_bytes; /* among the launches tried as samples */
} recorded_kernel;

/* The launches of one kernel that share their geometry and the sizes of their buffers. Only some
 * are timed, and each of those stands for all since the one before. */
typedef struct recorded_shape {
    uint64_t key;
    uint32_t kernel, tries;
    uint64_t items, launches, last_timed;
    uint64_t sample_bytes; /* once one was offered */
    double weight, weighted_ms;
    bool sampling;
} recorded_shape;

typedef struct recorded_sample {
    uint32_t shape;
    bool kept;
    uint64_t bytes;
    double ms; /* negative if the launch changed nothing, so that any other replaces it */
} recorded_sample;

typedef struct recording {
    pthread_mutex_t lock;
    char folder[PATH_MAX];
    uint64_t limit_bytes, used_bytes;
    int disk_error; /* the first errno */
    uint32_t kernel_count, shape_count, sample_count;
    uint64_t uncounted; /* launches for which the table had no room */
    recorded_kernel kernels[RECORDING_KERNELS];
    recorded_shape shapes[RECORDING_SHAPES];
    recorded_sample samples[RECORDING_SAMPLES];
} recording;

static inline double shape_mean_ms(const recorded_shape *launches) {
    return launches->weight > 0 ? launches->weighted_ms / launches->weight : 0;
}

static inline double shape_total_ms(const recorded_shape *launches) {
    return shape_mean_ms(launches) * (double)launches->launches;
}

typedef enum recorded_kind {
    RECORDED_VALUE,
    RECORDED_LOCAL,
    RECORDED_SAMPLER,
    RECORDED_BUFFER, /* this and those below have memory */
    RECORDED_IMAGE,
    RECORDED_SYMBOL
} recorded_kind;

/* The numbers of images and samplers are OpenCL's. */
typedef struct recorded_argument {
    recorded_kind kind;
    char name[RECORDING_NAME_BYTES / 2], type[RECORDING_NAME_BYTES / 4]; /* "" if unknown */
    uint32_t memory;
    uint64_t offset, bytes; /* within that memory, or for a value within the launch's `values` */
    bool changed;
    uint32_t image_type, channel_order, channel_type;
    uint64_t extent[3];
    uint32_t normalized, addressing, filter;
} recorded_argument;

typedef struct recorded_launch {
    char device[RECORDING_NAME_BYTES];
    uint64_t global[3], group[3], offset[3]; /* in work-items; group is 0 if the driver chose */
    uint64_t shared_bytes;
    bool declares_local_memory;
    uint32_t dimensions, argument_count, memory_count;
    uint64_t memory_bytes[RECORDING_ARGUMENTS];
    recorded_argument arguments[RECORDING_ARGUMENTS];
    unsigned char values[RECORDING_VALUE_BYTES];
} recorded_launch;

#endif
