/* Full, band and packed matrices as level 2's kernels take them: see
 * kernels/blas/stored_matrix.h. */
#ifndef BLAS_STORED_MATRIX_H
#define BLAS_STORED_MATRIX_H

#include "blas/call.h"

/* How elements are used. The kernels have the same numbers. */
enum {
    USE_NONE,
    USE_AS_STORED,
    USE_CONJUGATED,
    USE_REAL_PART,
    USE_ONES
};

/* Row i of column j is at offset + j * leading + curve * j * (j + 1) / 2 + i. */
typedef struct stored_matrix {
    hone_matrix a;
    int64_t below, above;
    int32_t curve, straight, mirrored, diagonal;
} stored_matrix;

#define BY_STORED(v)                                                                               \
    BY_MATRIX((v).a), BY_VALUE((v).below), BY_VALUE((v).above), BY_VALUE((v).curve),               \
        BY_VALUE((v).straight), BY_VALUE((v).mirrored), BY_VALUE((v).diagonal)

/* The identity reads no element, and may lack a buffer. */
static inline bool stored_is_identity(const stored_matrix *matrix) {
    return matrix->diagonal == USE_ONES && matrix->below == 0 && matrix->above == 0;
}

/* A triangle of an n by n matrix, as the caller gave it. */
typedef struct triangle_argument {
    enum {
        STORAGE_FULL,
        STORAGE_BAND,
        STORAGE_PACKED
    } storage;
    hone_layout layout;
    hone_triangle triangle;
    int64_t n, k;
    hone_matrix a;
} triangle_argument;

static inline triangle_argument full_triangle(hone_layout layout, hone_triangle triangle, int64_t n,
                                              hone_matrix a) {
    return (triangle_argument){STORAGE_FULL, layout, triangle, n, n, a};
}

static inline triangle_argument band_triangle(hone_layout layout, hone_triangle triangle, int64_t n,
                                              int64_t k, hone_matrix a) {
    return (triangle_argument){STORAGE_BAND, layout, triangle, n, k, a};
}

static inline triangle_argument packed_triangle(hone_layout layout, hone_triangle triangle,
                                                int64_t n, hone_place a) {
    return (triangle_argument){STORAGE_PACKED, layout, triangle, n, n, {a.buffer, a.offset, 0}};
}

/* These check the call and A's arguments, and set `matrix` to op(A). */
hone_status stored_symmetric(const blas_call *call, triangle_argument given, bool hermitian,
                             stored_matrix *matrix);
hone_status stored_triangular(const blas_call *call, triangle_argument given, hone_transpose op,
                              hone_diagonal diagonal, stored_matrix *matrix);
hone_status stored_band(const blas_call *call, hone_layout layout, hone_transpose op, int64_t m,
                        int64_t n, int64_t below, int64_t above, hone_matrix a,
                        stored_matrix *matrix);

/* Checks a vector argument, and moves its offset to element 0. */
hone_status stored_vector(const blas_call *call, const char *name, int64_t length,
                          hone_vector *vector);

#endif
