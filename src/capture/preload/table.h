/* Counting launches in the shared table, and choosing which to time and to sample. */
#ifndef CAPTURE_PRELOAD_TABLE_H
#define CAPTURE_PRELOAD_TABLE_H

#include "capture/recording.h"

#include <stddef.h>

/* NULL outside `hone capture`, where the hooks only pass calls on. Nothing below works then. */
recording *table_get(void);

/* Maps a driver's handles to what is known of them. Starts as {0}. */
typedef struct handle_map {
    void *root;
} handle_map;

void *handle_find(handle_map *map, const void *handle);

/* Gives what the handle meant before, since drivers use addresses again. */
void *handle_set(handle_map *map, const void *handle, void *meaning);

/* The content of a sample's file `program`. It is never freed. */
typedef struct traced_program {
    uint64_t key;
    size_t bytes;
    char content[];
} traced_program;

/* Equal programs share one. `headers` holds names and contents in turn. NULL without memory. */
const traced_program *table_program(const char *source, const char *options, const char *headers,
                                    size_t header_bytes);

/* `program` is NULL if its source is unknown. NULL if the table is full. */
recorded_kernel *table_kernel(const traced_program *program, const char *name,
                              hone_backend language);

typedef struct counted_launch {
    recorded_kernel *kernel;
    recorded_shape *shape;
    double weight; /* how many launches its time stands for; 0 if it need not be timed */
    bool sample;   /* if so, table_end_sample must follow */
} counted_launch;

/* `shape_key` tells a kernel's shapes apart, and `bytes` is the size of its buffers, if known. */
counted_launch table_count(recorded_kernel *kernel, uint64_t shape_key, uint64_t items,
                           uint64_t bytes);

/* Takes back the count of a launch that the driver refused. */
void table_uncount(const counted_launch *launch);
void table_add_time(const counted_launch *launch, double ms);

/* Claims disk space, at the cost of much colder samples. False if there is none. `ms` is as
 * recorded_sample has it. */
bool table_begin_saving(const counted_launch *launch, uint64_t bytes, double ms, uint32_t *number);

/* `error` is an errno, or 0 if the sample is whole. */
void table_end_saving(uint32_t number, int error);
void table_end_sample(const counted_launch *launch, obstacle met);

#endif
