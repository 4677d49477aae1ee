/* One accessor for whole, band and packed matrices; src/blas/stored.h is the host's side.
 *
 * A is column-major, with elements from `above` diagonals over the main one to `below` under it.
 * Off its diagonal, the matrix that a kernel works on is A, used as `straight` says, plus A's
 * transpose, used as `mirrored` says. */
#ifndef HONE_BLAS_STORED_H
#define HONE_BLAS_STORED_H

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
#define GIVEN_MATRIX                                                                               \
    { a + a_offset, leading, below, above, curve, straight, mirrored, diagonal }

#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

/* Where row 0 of the column is, or would be. Packed columns grow or shrink by `curve`. */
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

/* Of a diagonal that is neither UNUSED nor ONES. */
INLINE number diagonal_at(const stored_matrix *matrix, int64_t i) {
    const number stored = widen(column_at(matrix, i)[i]);
    return matrix->diagonal == REAL_PART ? real_part_of(stored) : used_as(matrix->diagonal, stored);
}

#endif
