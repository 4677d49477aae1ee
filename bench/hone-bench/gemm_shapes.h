/* The cases of `blas --suite`: GEMMs drawn at random, or read from a file. */
#ifndef HONE_BENCH_GEMM_SHAPES_H
#define HONE_BENCH_GEMM_SHAPES_H

#include "cli/cli.h"
#include "peers/task.h"

typedef struct gemm_shape {
    char name[64]; /* as task_parse reads it */
    blas_task task;
} gemm_shape;

/* Starts as {0}. Free `items` whatever the status. */
typedef struct gemm_shapes {
    gemm_shape *items;
    size_t count, capacity;
} gemm_shapes;

/* Those that --suite, --seed, --count, --precision and --case ask for, precision by precision. */
hone_status gemm_shapes_get(const cli_arguments *arguments, gemm_shapes *shapes);

/* One name a line, which --suite reads back; or a JSON list. */
hone_status gemm_shapes_print(const cli_arguments *arguments);

#endif
