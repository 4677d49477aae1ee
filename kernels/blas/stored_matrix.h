/* One accessor for full, band and packed matrices; src/blas/stored_matrix.h is the host's side.
 *
 * A is column-major, with `above` superdiagonals and `below` subdiagonals. Off the diagonal, a
 * kernel works on the sum of A and A's transpose. `straight` says how A is used in that sum
 * (UNUSED, AS_STORED or CONJUGATED), `mirrored` how the transpose is, and `diagonal` how the
 * diagonal is. */
#ifndef HONE_BLAS_STORED_MATRIX_H
#define HONE_BLAS_STORED_MATRIX_H

#include "number.h"

enum {
    UNUSED,
    AS_STORED,
    CONJUGATED,
    REAL_PART,
    ONES
};

typedef struct stored_matrix {
    GLOBAL element *a;
    int64_t leading, below, above;
    int curve, straight, mirrored, diagonal;
} stored_matrix;

#define MATRIX_PARAMETERS                                                                          \
    GLOBAL element *RESTRICT a, int64_t a_offset, int64_t leading, int64_t below, int64_t above,   \
        int curve, int straight, int mirrored, int diagonal
#define MATRIX_FROM_PARAMETERS                                                                     \
    { a + a_offset, leading, below, above, curve, straight, mirrored, diagonal }

#define MIN_OF(a, b) ((a) < (b) ? (a) : (b))
#define MAX_OF(a, b) ((a) > (b) ? (a) : (b))

/* The address of row 0 of column j, even if that is not stored. In packed storage each column is
 * `curve` (1 or -1) elements longer than the one before; otherwise `curve` is 0. */
INLINE GLOBAL element *column_at(const stored_matrix *matrix, int64_t j) {
    return matrix->a + (j * matrix->leading + (matrix->curve * j * (j + 1) >> 1));
}

INLINE number used_as(int use, number x) {
    return use == CONJUGATED ? conjugate(x) : x;
}

INLINE number real_part_of(number x) {
#if IS_COMPLEX
    x.y = 0;
#endif
    return x;
}

/* The diagonal must be neither UNUSED nor ONES. */
INLINE number diagonal_at(const stored_matrix *matrix, int64_t i) {
    const number stored = widen(column_at(matrix, i)[i]);
    return matrix->diagonal == REAL_PART ? real_part_of(stored) : used_as(matrix->diagonal, stored);
}

#endif
