/* Routines on a matrix and vectors. <hone/blas.h> has the rules. Bands and packed triangles are
 * stored as in CBLAS, and A's buffer need only reach the last element that is used. */
#ifndef HONE_BLAS_LEVEL2_H
#define HONE_BLAS_LEVEL2_H

#include <hone/blas/types.h>

HONE_BEGIN

/* y = alpha * op(A) * x + beta * y, where A is m by n. Repeatable like dot. */
HONE_API hone_status hone_blas_gemv(hone_blas *blas, hone_precision precision, hone_layout layout,
                                    hone_transpose op_a, int64_t m, int64_t n, hone_scalar alpha,
                                    hone_matrix a, hone_vector x, hone_scalar beta, hone_vector y,
                                    const hone_sync *sync);

/* The same for a band with `below` and `above` diagonals beside the main one. */
HONE_API hone_status hone_blas_gbmv(hone_blas *blas, hone_precision precision, hone_layout layout,
                                    hone_transpose op_a, int64_t m, int64_t n, int64_t below,
                                    int64_t above, hone_scalar alpha, hone_matrix a, hone_vector x,
                                    hone_scalar beta, hone_vector y, const hone_sync *sync);

/* y = alpha * A * x + beta * y, for a symmetric or Hermitian A: whole, a band with k diagonals on
 * each side, or packed. Repeatable like dot. */
HONE_API hone_status hone_blas_symv(hone_blas *blas, hone_precision precision, hone_layout layout,
                                    hone_triangle triangle, int64_t n, hone_scalar alpha,
                                    hone_matrix a, hone_vector x, hone_scalar beta, hone_vector y,
                                    const hone_sync *sync);
HONE_API hone_status hone_blas_hemv(hone_blas *blas, hone_precision precision, hone_layout layout,
                                    hone_triangle triangle, int64_t n, hone_scalar alpha,
                                    hone_matrix a, hone_vector x, hone_scalar beta, hone_vector y,
                                    const hone_sync *sync);
HONE_API hone_status hone_blas_sbmv(hone_blas *blas, hone_precision precision, hone_layout layout,
                                    hone_triangle triangle, int64_t n, int64_t k, hone_scalar alpha,
                                    hone_matrix a, hone_vector x, hone_scalar beta, hone_vector y,
                                    const hone_sync *sync);
HONE_API hone_status hone_blas_hbmv(hone_blas *blas, hone_precision precision, hone_layout layout,
                                    hone_triangle triangle, int64_t n, int64_t k, hone_scalar alpha,
                                    hone_matrix a, hone_vector x, hone_scalar beta, hone_vector y,
                                    const hone_sync *sync);
HONE_API hone_status hone_blas_spmv(hone_blas *blas, hone_precision precision, hone_layout layout,
                                    hone_triangle triangle, int64_t n, hone_scalar alpha,
                                    hone_place a, hone_vector x, hone_scalar beta, hone_vector y,
                                    const hone_sync *sync);
HONE_API hone_status hone_blas_hpmv(hone_blas *blas, hone_precision precision, hone_layout layout,
                                    hone_triangle triangle, int64_t n, hone_scalar alpha,
                                    hone_place a, hone_vector x, hone_scalar beta, hone_vector y,
                                    const hone_sync *sync);

/* x = op(A) * x, for a triangular A: whole, a band with k diagonals beside the main one, or packed.
 */
HONE_API hone_status hone_blas_trmv(hone_blas *blas, hone_precision precision, hone_layout layout,
                                    hone_triangle triangle, hone_transpose op_a,
                                    hone_diagonal diagonal, int64_t n, hone_matrix a, hone_vector x,
                                    const hone_sync *sync);
HONE_API hone_status hone_blas_tbmv(hone_blas *blas, hone_precision precision, hone_layout layout,
                                    hone_triangle triangle, hone_transpose op_a,
                                    hone_diagonal diagonal, int64_t n, int64_t k, hone_matrix a,
                                    hone_vector x, const hone_sync *sync);
HONE_API hone_status hone_blas_tpmv(hone_blas *blas, hone_precision precision, hone_layout layout,
                                    hone_triangle triangle, hone_transpose op_a,
                                    hone_diagonal diagonal, int64_t n, hone_place a, hone_vector x,
                                    const hone_sync *sync);

/* x = the inverse of op(A), times x, likewise. A zero on the diagonal gives infinities or NaNs, and
 * no error. */
HONE_API hone_status hone_blas_trsv(hone_blas *blas, hone_precision precision, hone_layout layout,
                                    hone_triangle triangle, hone_transpose op_a,
                                    hone_diagonal diagonal, int64_t n, hone_matrix a, hone_vector x,
                                    const hone_sync *sync);
HONE_API hone_status hone_blas_tbsv(hone_blas *blas, hone_precision precision, hone_layout layout,
                                    hone_triangle triangle, hone_transpose op_a,
                                    hone_diagonal diagonal, int64_t n, int64_t k, hone_matrix a,
                                    hone_vector x, const hone_sync *sync);
HONE_API hone_status hone_blas_tpsv(hone_blas *blas, hone_precision precision, hone_layout layout,
                                    hone_triangle triangle, hone_transpose op_a,
                                    hone_diagonal diagonal, int64_t n, hone_place a, hone_vector x,
                                    const hone_sync *sync);

/* A(i, j) += alpha * x[i] * y[j], where A is m by n. gerc conjugates y. ger is for real precisions
 * only; the other two take all five. */
HONE_API hone_status hone_blas_ger(hone_blas *blas, hone_precision precision, hone_layout layout,
                                   int64_t m, int64_t n, hone_scalar alpha, hone_vector x,
                                   hone_vector y, hone_matrix a, const hone_sync *sync);
HONE_API hone_status hone_blas_geru(hone_blas *blas, hone_precision precision, hone_layout layout,
                                    int64_t m, int64_t n, hone_scalar alpha, hone_vector x,
                                    hone_vector y, hone_matrix a, const hone_sync *sync);
HONE_API hone_status hone_blas_gerc(hone_blas *blas, hone_precision precision, hone_layout layout,
                                    int64_t m, int64_t n, hone_scalar alpha, hone_vector x,
                                    hone_vector y, hone_matrix a, const hone_sync *sync);

/* A(i, j) += alpha * x[i] * x[j], whole or packed. her and hpr conjugate x[j]. */
HONE_API hone_status hone_blas_syr(hone_blas *blas, hone_precision precision, hone_layout layout,
                                   hone_triangle triangle, int64_t n, hone_scalar alpha,
                                   hone_vector x, hone_matrix a, const hone_sync *sync);
HONE_API hone_status hone_blas_her(hone_blas *blas, hone_precision precision, hone_layout layout,
                                   hone_triangle triangle, int64_t n, double alpha, hone_vector x,
                                   hone_matrix a, const hone_sync *sync);
HONE_API hone_status hone_blas_spr(hone_blas *blas, hone_precision precision, hone_layout layout,
                                   hone_triangle triangle, int64_t n, hone_scalar alpha,
                                   hone_vector x, hone_place a, const hone_sync *sync);
HONE_API hone_status hone_blas_hpr(hone_blas *blas, hone_precision precision, hone_layout layout,
                                   hone_triangle triangle, int64_t n, double alpha, hone_vector x,
                                   hone_place a, const hone_sync *sync);

/* A(i, j) += alpha * x[i] * y[j] + alpha * y[i] * x[j], whole or packed. her2 and hpr2 conjugate
 * y[j], x[j] and the second alpha. */
HONE_API hone_status hone_blas_syr2(hone_blas *blas, hone_precision precision, hone_layout layout,
                                    hone_triangle triangle, int64_t n, hone_scalar alpha,
                                    hone_vector x, hone_vector y, hone_matrix a,
                                    const hone_sync *sync);
HONE_API hone_status hone_blas_her2(hone_blas *blas, hone_precision precision, hone_layout layout,
                                    hone_triangle triangle, int64_t n, hone_scalar alpha,
                                    hone_vector x, hone_vector y, hone_matrix a,
                                    const hone_sync *sync);
HONE_API hone_status hone_blas_spr2(hone_blas *blas, hone_precision precision, hone_layout layout,
                                    hone_triangle triangle, int64_t n, hone_scalar alpha,
                                    hone_vector x, hone_vector y, hone_place a,
                                    const hone_sync *sync);
HONE_API hone_status hone_blas_hpr2(hone_blas *blas, hone_precision precision, hone_layout layout,
                                    hone_triangle triangle, int64_t n, hone_scalar alpha,
                                    hone_vector x, hone_vector y, hone_place a,
                                    const hone_sync *sync);

HONE_END

#endif
