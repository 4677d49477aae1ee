/* What symm, hemm, trmm and trsm share: a square A, stored as one triangle, beside a matrix B. */
#ifndef BLAS_LEVEL3_SIDE_H
#define BLAS_LEVEL3_SIDE_H

#include "blas/matrix_view.h"

/* A is on the left. A call with A on the right is transposed into this form. */
typedef struct sided_job {
    int64_t order, columns; /* B's rows and columns */
    triangle_form form;
    hone_scalar alpha, beta;
    matrix_view a, b, c; /* c is b for the routines that work in place */
} sided_job;

/* These are blas_works. No size is 0, and neither is alpha. */
hone_status symm_enqueue(const blas_call *call, const void *context);
hone_status trmm_enqueue(const blas_call *call, const void *context);
hone_status trsm_enqueue(const blas_call *call, const void *context);

#endif
