/* A product of a matrix and a vector, checked and ready to queue. */
#ifndef BLAS_GEMV_H
#define BLAS_GEMV_H

#include "blas/call.h"

/* With A read as column-major. */
typedef struct gemv_job {
    bool transposes;
    int32_t conjugate_a;
    int64_t outputs, terms;
    blas_number alpha, beta;
    hone_matrix a;
    hone_vector x, y;
} gemv_job;

/* A blas_work. `outputs` is above 0. */
hone_status gemv_enqueue(const blas_call *call, const void *context);

#endif
