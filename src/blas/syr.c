/* The updates of rank 1 and 2 of a symmetric or Hermitian matrix. */
#include "blas/operands.h"
#include "blas/stored_matrix.h"

static blas_problem syr_problem = {.path = "hone/blas/syr.json"};

typedef struct syr_job {
    int64_t n;
    int32_t twice;
    blas_number alpha;
    hone_vector x, y;
    stored_matrix matrix;
} syr_job;

static hone_status launch(const blas_call *call, const void *context) {
    const syr_job *job = context;
    const hone_plan *plan = NULL;
    TRY(blas_plan(call, &syr_problem, (int64_t[]){rounded_extent(job->n)}, 1, &plan));
    return BLAS_LAUNCH(call, plan, 0, BY_VALUE(job->n), BY_VALUE(job->twice), BY_NUMBER(job->alpha),
                       BY_VECTOR(job->x), BY_VECTOR(job->y), BY_STORED(job->matrix));
}

/* Rank 1 has no y. */
static hone_status update(const blas_call *call, triangle_argument a, bool hermitian,
                          hone_scalar alpha, hone_vector x, const hone_vector *y) {
    syr_job job = {.n = a.n,
                   .twice = y != NULL,
                   .alpha = blas_number_of(call->precision, alpha),
                   .x = x,
                   .y = y ? *y : x};
    TRY(stored_symmetric(call, a, hermitian, &job.matrix));
    TRY(stored_vector(call, "x", a.n, &job.x));
    TRY(stored_vector(call, "y", a.n, &job.y));
    return blas_run(call, a.n == 0 || job.alpha.is_zero ? NULL : launch, &job);
}

hone_status hone_blas_syr(hone_blas *blas, hone_precision precision, hone_layout layout,
                          hone_triangle triangle, int64_t n, hone_scalar alpha, hone_vector x,
                          hone_matrix a, const hone_sync *sync) {
    return update(THIS_CALL, full_triangle(layout, triangle, n, a), false, alpha, x, NULL);
}

hone_status hone_blas_her(hone_blas *blas, hone_precision precision, hone_layout layout,
                          hone_triangle triangle, int64_t n, double alpha, hone_vector x,
                          hone_matrix a, const hone_sync *sync) {
    return update(THIS_CALL, full_triangle(layout, triangle, n, a), true, (hone_scalar){alpha, 0},
                  x, NULL);
}

hone_status hone_blas_spr(hone_blas *blas, hone_precision precision, hone_layout layout,
                          hone_triangle triangle, int64_t n, hone_scalar alpha, hone_vector x,
                          hone_place a, const hone_sync *sync) {
    return update(THIS_CALL, packed_triangle(layout, triangle, n, a), false, alpha, x, NULL);
}

hone_status hone_blas_hpr(hone_blas *blas, hone_precision precision, hone_layout layout,
                          hone_triangle triangle, int64_t n, double alpha, hone_vector x,
                          hone_place a, const hone_sync *sync) {
    return update(THIS_CALL, packed_triangle(layout, triangle, n, a), true, (hone_scalar){alpha, 0},
                  x, NULL);
}

hone_status hone_blas_syr2(hone_blas *blas, hone_precision precision, hone_layout layout,
                           hone_triangle triangle, int64_t n, hone_scalar alpha, hone_vector x,
                           hone_vector y, hone_matrix a, const hone_sync *sync) {
    return update(THIS_CALL, full_triangle(layout, triangle, n, a), false, alpha, x, &y);
}

hone_status hone_blas_her2(hone_blas *blas, hone_precision precision, hone_layout layout,
                           hone_triangle triangle, int64_t n, hone_scalar alpha, hone_vector x,
                           hone_vector y, hone_matrix a, const hone_sync *sync) {
    return update(THIS_CALL, full_triangle(layout, triangle, n, a), true, alpha, x, &y);
}

hone_status hone_blas_spr2(hone_blas *blas, hone_precision precision, hone_layout layout,
                           hone_triangle triangle, int64_t n, hone_scalar alpha, hone_vector x,
                           hone_vector y, hone_place a, const hone_sync *sync) {
    return update(THIS_CALL, packed_triangle(layout, triangle, n, a), false, alpha, x, &y);
}

hone_status hone_blas_hpr2(hone_blas *blas, hone_precision precision, hone_layout layout,
                           hone_triangle triangle, int64_t n, hone_scalar alpha, hone_vector x,
                           hone_vector y, hone_place a, const hone_sync *sync) {
    return update(THIS_CALL, packed_triangle(layout, triangle, n, a), true, alpha, x, &y);
}
