/* Level 3 sees every matrix through a view, so that one algorithm serves both layouts, both sides
 * and every transposition. The functions that take a call are for a routine's work. */
#ifndef BLAS_MATRIX_VIEW_H
#define BLAS_MATRIX_VIEW_H

#include "blas/call.h"

/* A column-major matrix, or a batch of them a stride apart. */
typedef struct matrix_view {
    hone_matrix stored;
    bool transposed, conjugated;
    int64_t stride;
    bool widened; /* scratch of a call in half precision, which holds singles */
} matrix_view;

/* A view as the kernels take it. */
typedef struct view_strides {
    int64_t offset, row_step, column_step, stride;
} view_strides;

typedef struct view_size {
    int64_t rows, columns, count;
} view_size;

static inline matrix_view view_of(hone_matrix matrix, hone_layout layout, hone_transpose op) {
    return (matrix_view){.stored = matrix,
                         .transposed = (layout == HONE_ROW_MAJOR) != (op != HONE_NO_TRANSPOSE),
                         .conjugated = op == HONE_CONJUGATE_TRANSPOSE};
}

static inline matrix_view view_transposed(matrix_view view) {
    view.transposed = !view.transposed;
    return view;
}

static inline view_strides strides_of(matrix_view view) {
    const int64_t leading = view.stored.leading;
    return (view_strides){view.stored.offset, view.transposed ? leading : 1,
                          view.transposed ? 1 : leading, view.stride};
}

/* The part that starts at this element. */
static inline matrix_view view_at(matrix_view view, int64_t row, int64_t column) {
    const view_strides steps = strides_of(view);
    view.stored.offset += row * steps.row_step + column * steps.column_step;
    return view;
}

/* Rounds `lines` down to whole blocks, but to at least one. */
int64_t view_whole_blocks(const blas_call *call, int64_t lines);

/* How many rows or columns of this length fit in a scratch matrix. */
int64_t view_fitting(const blas_call *call, int64_t length);

/* Aligned matrices in a scratch slot, which are transposed or widened if `like` is. */
hone_status view_scratch(const blas_call *call, size_t slot, view_size size, matrix_view like,
                         matrix_view *made);

/* C = alpha * A * B + beta * C by the tuned GEMM, where `size` is C's. A conjugated operand must be
 * transposed relative to C. */
hone_status view_multiply(const blas_call *call, view_size size, int64_t depth, hone_scalar alpha,
                          matrix_view a, matrix_view b, hone_scalar beta, matrix_view c);

/* How a block of a matrix that is stored as one triangle is read. The numbers are triangle.cl's. */
typedef struct triangle_form {
    bool lower;
    enum {
        OUTSIDE_SKIPPED,
        OUTSIDE_ZERO,
        OUTSIDE_MIRRORED
    } outside;
    enum {
        DIAGONAL_STORED,
        DIAGONAL_REAL, /* and the mirror image is conjugated */
        DIAGONAL_ONE
    } diagonal;
} triangle_form;

/* Copies a block whose first element lies `shift` rows below the diagonal. */
hone_status view_copy_triangle(const blas_call *call, view_size size, triangle_form form,
                               int64_t shift, matrix_view from, matrix_view to);

hone_status view_copy(const blas_call *call, view_size size, matrix_view from, matrix_view to);

#endif
