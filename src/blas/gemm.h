/* A batch of column-major products, checked and ready to queue. */
#ifndef BLAS_GEMM_H
#define BLAS_GEMM_H

#include "blas/call.h"
#include "blas/precision.h"

typedef struct gemm_operand {
    hone_matrix first;
    int64_t stride;
    hone_transpose op;
} gemm_operand;

typedef struct gemm_job {
    int64_t m, n, k, count;
    gemm_operand a, b, c;
    blas_number alpha, beta;
    const hone_gemm_item *items; /* or NULL; they replace alpha and beta */
    bool exchanged;              /* a has the items' offset_b, and b their offset_a */
} gemm_job;

/* A blas_work. m, n and count are above 0. */
hone_status gemm_enqueue(const blas_call *call, const void *context);

#endif
