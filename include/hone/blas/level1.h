/* Routines on vectors. <hone/blas.h> has the rules. */
#ifndef HONE_BLAS_LEVEL1_H
#define HONE_BLAS_LEVEL1_H

#include <hone/blas/types.h>

HONE_BEGIN

/* y = alpha * x + y */
HONE_API hone_status hone_blas_axpy(hone_blas *blas, hone_precision precision, int64_t n,
                                    hone_scalar alpha, hone_vector x, hone_vector y,
                                    const hone_sync *sync);

/* x = alpha * x. As in reference BLAS, a negative increment leaves x alone, and an alpha of 0 keeps
 * NaNs. */
HONE_API hone_status hone_blas_scal(hone_blas *blas, hone_precision precision, int64_t n,
                                    hone_scalar alpha, hone_vector x, const hone_sync *sync);

/* The same, but each part of a complex element is multiplied on its own. */
HONE_API hone_status hone_blas_scal_real(hone_blas *blas, hone_precision precision, int64_t n,
                                         double alpha, hone_vector x, const hone_sync *sync);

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

/* result[result_offset] = the Euclidean norm, without needless overflow or underflow; the sum of
 * the magnitudes of all real and imaginary parts; the sum of those parts. In a complex precision
 * `result` holds, and its offset counts, real numbers. As in reference BLAS, asum and sum give 0
 * for an increment below 1. Repeatable like dot. */
HONE_API hone_status hone_blas_nrm2(hone_blas *blas, hone_precision precision, int64_t n,
                                    hone_vector x, hone_buffer *result, int64_t result_offset,
                                    const hone_sync *sync);
HONE_API hone_status hone_blas_asum(hone_blas *blas, hone_precision precision, int64_t n,
                                    hone_vector x, hone_buffer *result, int64_t result_offset,
                                    const hone_sync *sync);
HONE_API hone_status hone_blas_sum(hone_blas *blas, hone_precision precision, int64_t n,
                                   hone_vector x, hone_buffer *result, int64_t result_offset,
                                   const hone_sync *sync);

/* result[result_offset] = the index, from 0, of the first element with the largest or least |real|
 * + |imaginary| (amax, amin), or real part (max, min). `result` holds, and its offset counts,
 * int64_t. An n of 0 or an increment below 1 gives 0. A NaN wins only as the first element. */
HONE_API hone_status hone_blas_amax(hone_blas *blas, hone_precision precision, int64_t n,
                                    hone_vector x, hone_buffer *result, int64_t result_offset,
                                    const hone_sync *sync);
HONE_API hone_status hone_blas_amin(hone_blas *blas, hone_precision precision, int64_t n,
                                    hone_vector x, hone_buffer *result, int64_t result_offset,
                                    const hone_sync *sync);
HONE_API hone_status hone_blas_max(hone_blas *blas, hone_precision precision, int64_t n,
                                   hone_vector x, hone_buffer *result, int64_t result_offset,
                                   const hone_sync *sync);
HONE_API hone_status hone_blas_min(hone_blas *blas, hone_precision precision, int64_t n,
                                   hone_vector x, hone_buffer *result, int64_t result_offset,
                                   const hone_sync *sync);

/* (x, y) = (c * x + s * y, c * y - conj(s) * x) */
HONE_API hone_status hone_blas_rot(hone_blas *blas, hone_precision precision, int64_t n,
                                   hone_vector x, hone_vector y, double c, hone_scalar s,
                                   const hone_sync *sync);

/* Finds the c and s that turn (a, b) into (r, 0). a becomes r, and in a real precision b becomes
 * reference BLAS's z. c is, and its offset counts, real numbers. */
HONE_API hone_status hone_blas_rotg(hone_blas *blas, hone_precision precision, hone_place a,
                                    hone_place b, hone_place c, hone_place s,
                                    const hone_sync *sync);

/* Modified Givens rotations, for real precisions. `parameters` has five elements: the flag, then
 * h11, h21, h12 and h22. rotm applies them, and rotmg finds them and updates d1, d2 and x1.
 * Elements that the flag implies are ignored, and not written. */
HONE_API hone_status hone_blas_rotm(hone_blas *blas, hone_precision precision, int64_t n,
                                    hone_vector x, hone_vector y, hone_place parameters,
                                    const hone_sync *sync);
HONE_API hone_status hone_blas_rotmg(hone_blas *blas, hone_precision precision, hone_place d1,
                                     hone_place d2, hone_place x1, hone_place y1,
                                     hone_place parameters, const hone_sync *sync);

/* z[i] = alpha * x[i] * y[i] + beta * z[i]. z may be the very same vector as x or y. */
HONE_API hone_status hone_blas_had(hone_blas *blas, hone_precision precision, int64_t n,
                                   hone_scalar alpha, hone_vector x, hone_vector y,
                                   hone_scalar beta, hone_vector z, const hone_sync *sync);

/* One update of a batch. Its offsets, which may be negative, add to the vectors' own. */
typedef struct hone_axpy_item {
    hone_scalar alpha;
    int64_t offset_x, offset_y;
} hone_axpy_item;

/* `count` updates of one length. The items are copied before it returns. Their ys must not overlap.
 */
HONE_API hone_status hone_blas_axpy_batched(hone_blas *blas, hone_precision precision, int64_t n,
                                            hone_vector x, hone_vector y,
                                            const hone_axpy_item *items, int64_t count,
                                            const hone_sync *sync);

HONE_END

#endif
