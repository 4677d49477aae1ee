/* BLAS routines on OpenCL and CUDA: libhone-blas. They mean what reference BLAS's mean.
 *
 * A routine queues its work and returns. On a bad argument, or a buffer too small for its operand,
 * it gives HONE_ERROR_ARGUMENT with the argument's name, and queues nothing. Sizes, offsets,
 * leading dimensions, increments and strides count elements. Half precision is summed in single.
 * What a routine writes must not overlap another of its operands. */
#ifndef HONE_BLAS_H
#define HONE_BLAS_H

#include <hone/db.h>
#include <hone/runtime.h>

HONE_BEGIN

/* The kernels and scratch memory of one queue. */
typedef struct hone_blas hone_blas;

/* Each number is also the variant that its tunings are stored under. */
typedef enum hone_precision {
    HONE_HALF = 16,
    HONE_SINGLE = 32,
    HONE_DOUBLE = 64,
    HONE_COMPLEX_SINGLE = 3232,
    HONE_COMPLEX_DOUBLE = 6464
} hone_precision;

/* These two have CBLAS's numbers. */
typedef enum hone_layout {
    HONE_ROW_MAJOR = 101,
    HONE_COLUMN_MAJOR = 102
} hone_layout;

typedef enum hone_transpose {
    HONE_NO_TRANSPOSE = 111,
    HONE_TRANSPOSE = 112,
    HONE_CONJUGATE_TRANSPOSE = 113
} hone_transpose;

/* Rounded to the precision of the sums. Real precisions ignore the imaginary part. */
typedef struct hone_scalar {
    double real, imaginary;
} hone_scalar;

/* With a negative increment, the last element is the one at `offset`. Level 1 routines take an
 * increment of 0 for a vector that they only read. */
typedef struct hone_vector {
    hone_buffer *buffer;
    int64_t offset, increment;
} hone_vector;

typedef struct hone_matrix {
    hone_buffer *buffer;
    int64_t offset, leading;
} hone_matrix;

/* A routine's last argument, which may be NULL. Its work starts after the events in `wait`. Unless
 * `done` is NULL it receives an event that covers all of that work, for the caller to release. */
typedef struct hone_sync {
    hone_event *const *wait;
    size_t wait_count;
    hone_event **done;
} hone_sync;

/* The queue and the database (NULL: the default one) must outlive the handle. Kernels are looked
 * up and built when first needed, and then kept: later tunings are sure to reach a new handle only.
 */
HONE_API hone_status hone_blas_create(hone_queue *queue, hone_db *db, hone_blas **blas);
HONE_API void hone_blas_release(hone_blas *blas);

/* y = alpha * x + y */
HONE_API hone_status hone_blas_axpy(hone_blas *blas, hone_precision precision, int64_t n,
                                    hone_scalar alpha, hone_vector x, hone_vector y,
                                    const hone_sync *sync);

/* x = alpha * x. As in reference BLAS, a negative increment leaves x alone, and an alpha of 0 keeps
 * NaNs. */
HONE_API hone_status hone_blas_scal(hone_blas *blas, hone_precision precision, int64_t n,
                                    hone_scalar alpha, hone_vector x, const hone_sync *sync);

/* y = x, bit for bit. */
HONE_API hone_status hone_blas_copy(hone_blas *blas, hone_precision precision, int64_t n,
                                    hone_vector x, hone_vector y, const hone_sync *sync);

HONE_API hone_status hone_blas_swap(hone_blas *blas, hone_precision precision, int64_t n,
                                    hone_vector x, hone_vector y, const hone_sync *sync);

/* result[result_offset] = the sum of x[i] * y[i]. dotc conjugates x. dot is for real precisions
 * only; the other two take all five. The same call on the same device and configuration gives the
 * same bits. */
HONE_API hone_status hone_blas_dot(hone_blas *blas, hone_precision precision, int64_t n,
                                   hone_vector x, hone_vector y, hone_buffer *result,
                                   int64_t result_offset, const hone_sync *sync);
HONE_API hone_status hone_blas_dotu(hone_blas *blas, hone_precision precision, int64_t n,
                                    hone_vector x, hone_vector y, hone_buffer *result,
                                    int64_t result_offset, const hone_sync *sync);
HONE_API hone_status hone_blas_dotc(hone_blas *blas, hone_precision precision, int64_t n,
                                    hone_vector x, hone_vector y, hone_buffer *result,
                                    int64_t result_offset, const hone_sync *sync);

/* y = alpha * op(A) * x + beta * y, where A is m by n. Repeatable like dot. */
HONE_API hone_status hone_blas_gemv(hone_blas *blas, hone_precision precision, hone_layout layout,
                                    hone_transpose op_a, int64_t m, int64_t n, hone_scalar alpha,
                                    hone_matrix a, hone_vector x, hone_scalar beta, hone_vector y,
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

HONE_END

#endif
