/* A batch of column-major products, checked and ready to queue. */
#ifndef BLAS_GEMM_H
#define BLAS_GEMM_H

#include "blas/call.h"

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

/* What the kernels may assume of A and B. */
typedef enum gemm_regularity {
    GEMM_UNALIGNED_IN_PLACE = 0, /* and not to be copied */
    GEMM_UNALIGNED = 1,
    GEMM_ALIGNED = 2,
    GEMM_ALIGNED_AND_STRIDED = 3,
    GEMM_PLAIN_FP32 = 4 /* added to any of those: numbers are not to be split */
} gemm_regularity;

gemm_regularity gemm_regularity_of(const blas_call *call, const gemm_job *job);

/* Whether gemm.json may offer SPLIT. No public call asks that of a problem without building its
 * answer, so a test holds the two together. */
bool gemm_may_split(const hone_device *device, hone_precision precision);

/* The last extent of a plan's size: `regularity`, with GEMM_PLAIN_FP32 if the handle needs it. */
int64_t gemm_regularity_extent(const hone_blas *blas, hone_precision precision,
                               gemm_regularity regularity);

/* The most tiles that any configuration cuts one C into, or INT64_MAX. m and n are above 0. */
int64_t gemm_most_tiles(const gemm_job *job);

/* For routines that are built on GEMM: queues a job that may be empty, or may only scale C. */
hone_status gemm_from_routine(const blas_call *call, gemm_job job);

/* A blas_work. m, n and count are above 0. */
hone_status gemm_enqueue(const blas_call *call, const void *context);

#endif
