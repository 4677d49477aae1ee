#ifndef HONE_BENCH_BLAS_FIRST_H
#define HONE_BENCH_BLAS_FIRST_H

#include "bench.h"

#define FIRST_GEMM_CASE "sgemm 1024x1024x1024"

/* Reports the time of creating a handle and running that case, less that of running it again. */
hone_status first_gemm_here(bench_run *run);

/* The same from a new process, for when this one has warmed the cache. */
hone_status first_gemm_in_child(bench_run *run);

#endif
