/* Building a suite's kernels ahead of it, on all cores. NVIDIA's OpenCL builds scale across
 * processes and not threads, so other processes do it, and leave them in the binary cache. */
#ifndef HONE_BENCH_GEMM_BUILD_H
#define HONE_BENCH_GEMM_BUILD_H

#include "bench.h"
#include "gemm_shapes.h"

/* Only saves time: a kernel that it misses is built by its first call, which is not timed. */
void gemm_build_ahead(const bench_run *run, hone_queue *queue, const gemm_shapes *shapes);

/* What one of those processes does: the cases of --build. */
hone_status gemm_build_here(bench_run *run);

#endif
