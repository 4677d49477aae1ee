/* Routines on matrices. <hone/blas.h> has the rules. */
#ifndef HONE_BLAS_LEVEL3_H
#define HONE_BLAS_LEVEL3_H

#include <hone/blas/types.h>

HONE_BEGIN

/* B = alpha * op(A), where A is m by n. An alpha of 0 gives zeros, whatever A holds. */
HONE_API hone_status hone_blas_omatcopy(hone_blas *blas, hone_precision precision,
                                        hone_layout layout, hone_transpose op_a, int64_t m,
                                        int64_t n, hone_scalar alpha, hone_matrix a, hone_matrix b,
                                        const hone_sync *sync);

/* C = alpha * op(A) * op(B) + beta * C, where C is m by n and op(A) is m by k. The same call on the
 * same device and configuration gives the same bits. */
HONE_API hone_status hone_blas_gemm(hone_blas *blas, hone_precision precision, hone_layout layout,
                                    hone_transpose op_a, hone_transpose op_b, int64_t m, int64_t n,
                                    int64_t k, hone_scalar alpha, hone_matrix a, hone_matrix b,
                                    hone_scalar beta, hone_matrix c, const hone_sync *sync);

/* `count` products whose matrices lie a stride apart. Those of A or B may be 0, and none may be
 * negative. */
HONE_API hone_status hone_blas_gemm_strided(hone_blas *blas, hone_precision precision,
                                            hone_layout layout, hone_transpose op_a,
                                            hone_transpose op_b, int64_t m, int64_t n, int64_t k,
                                            hone_scalar alpha, hone_matrix a, int64_t stride_a,
                                            hone_matrix b, int64_t stride_b, hone_scalar beta,
                                            hone_matrix c, int64_t stride_c, int64_t count,
                                            const hone_sync *sync);

/* One product of a batch. Its offsets, which may be negative, add to the matrices' own. */
typedef struct hone_gemm_item {
    hone_scalar alpha, beta;
    int64_t offset_a, offset_b, offset_c;
} hone_gemm_item;

/* `count` products of one shape. The items are copied before it returns. */
HONE_API hone_status hone_blas_gemm_batched(hone_blas *blas, hone_precision precision,
                                            hone_layout layout, hone_transpose op_a,
                                            hone_transpose op_b, int64_t m, int64_t n, int64_t k,
                                            hone_matrix a, hone_matrix b, hone_matrix c,
                                            const hone_gemm_item *items, int64_t count,
                                            const hone_sync *sync);

/* C = alpha * A * B + beta * C, or with B * A for the right side. C is m by n, and A is symmetric
 * or Hermitian. */
HONE_API hone_status hone_blas_symm(hone_blas *blas, hone_precision precision, hone_layout layout,
                                    hone_side side, hone_triangle triangle, int64_t m, int64_t n,
                                    hone_scalar alpha, hone_matrix a, hone_matrix b,
                                    hone_scalar beta, hone_matrix c, const hone_sync *sync);
HONE_API hone_status hone_blas_hemm(hone_blas *blas, hone_precision precision, hone_layout layout,
                                    hone_side side, hone_triangle triangle, int64_t m, int64_t n,
                                    hone_scalar alpha, hone_matrix a, hone_matrix b,
                                    hone_scalar beta, hone_matrix c, const hone_sync *sync);

/* One triangle of C = alpha * op(A) * transpose(op(A)) + beta * C, where op(A) is n by k. herk
 * conjugates that transpose. In a complex precision, syrk refuses HONE_CONJUGATE_TRANSPOSE, and
 * herk HONE_TRANSPOSE. */
HONE_API hone_status hone_blas_syrk(hone_blas *blas, hone_precision precision, hone_layout layout,
                                    hone_triangle triangle, hone_transpose op, int64_t n, int64_t k,
                                    hone_scalar alpha, hone_matrix a, hone_scalar beta,
                                    hone_matrix c, const hone_sync *sync);
HONE_API hone_status hone_blas_herk(hone_blas *blas, hone_precision precision, hone_layout layout,
                                    hone_triangle triangle, hone_transpose op, int64_t n, int64_t k,
                                    double alpha, hone_matrix a, double beta, hone_matrix c,
                                    const hone_sync *sync);

/* Likewise for P + transpose(P) + beta * C, where P = alpha * op(A) * transpose(op(B)). her2k
 * conjugates both transposes. */
HONE_API hone_status hone_blas_syr2k(hone_blas *blas, hone_precision precision, hone_layout layout,
                                     hone_triangle triangle, hone_transpose op, int64_t n,
                                     int64_t k, hone_scalar alpha, hone_matrix a, hone_matrix b,
                                     hone_scalar beta, hone_matrix c, const hone_sync *sync);
HONE_API hone_status hone_blas_her2k(hone_blas *blas, hone_precision precision, hone_layout layout,
                                     hone_triangle triangle, hone_transpose op, int64_t n,
                                     int64_t k, hone_scalar alpha, hone_matrix a, hone_matrix b,
                                     double beta, hone_matrix c, const hone_sync *sync);

/* B = alpha * op(A) * B, or B * op(A) for the right side. B is m by n, and A is triangular. trsm
 * takes the inverse of op(A): a zero on the diagonal gives infinities or NaNs, and no error. */
HONE_API hone_status hone_blas_trmm(hone_blas *blas, hone_precision precision, hone_layout layout,
                                    hone_side side, hone_triangle triangle, hone_transpose op_a,
                                    hone_diagonal diagonal, int64_t m, int64_t n, hone_scalar alpha,
                                    hone_matrix a, hone_matrix b, const hone_sync *sync);
HONE_API hone_status hone_blas_trsm(hone_blas *blas, hone_precision precision, hone_layout layout,
                                    hone_side side, hone_triangle triangle, hone_transpose op_a,
                                    hone_diagonal diagonal, int64_t m, int64_t n, hone_scalar alpha,
                                    hone_matrix a, hone_matrix b, const hone_sync *sync);

HONE_END

#endif
