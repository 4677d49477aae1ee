/* Level 3 sees every matrix through a view, so that one algorithm serves both layouts, both sides
 * and every transposition. The functions that take a call are for a routine's work. */
#ifndef BLAS_VIEW_H
#define BLAS_VIEW_H

#include "blas/call.h"

/* A column-major matrix, or a batch of them a stride apart. */
typedef struct view {
    hone_matrix stored;
    bool transposed, conjugated;
    int64_t stride;
    bool widened; /* scratch of a call in half precision, which holds singles */
} view;

/* A view as the kernels take it. */
typedef struct view_steps {
    int64_t offset, row_step, column_step, stride;
} view_steps;

typedef struct view_size {
    int64_t rows, columns, count;
} view_size;

static inline view view_of(hone_matrix matrix, hone_layout layout, hone_transpose op) {
    return (view){.stored = matrix,
                  .transposed = (layout == HONE_ROW_MAJOR) != (op != HONE_NO_TRANSPOSE),
                  .conjugated = op == HONE_CONJUGATE_TRANSPOSE};
}

static inline view view_turned(view seen) {
    seen.transposed = !seen.transposed;
    return seen;
}

static inline view_steps steps_of(view seen) {
    const int64_t leading = seen.stored.leading;
    return (view_steps){seen.stored.offset, seen.transposed ? leading : 1,
                        seen.transposed ? 1 : leading, seen.stride};
}

/* The part that starts at this element. */
static inline view view_at(view seen, int64_t row, int64_t column) {
    const view_steps steps = steps_of(seen);
    seen.stored.offset += row * steps.row_step + column * steps.column_step;
    return seen;
}

/* That many lines, rounded down to whole blocks but at least one. */
int64_t view_whole_blocks(const blas_call *call, int64_t lines);

/* How many lines of this length a scratch matrix takes. */
int64_t view_fitting(const blas_call *call, int64_t length);

/* Aligned matrices in a scratch slot, which are transposed or widened if `like` is. */
hone_status view_scratch(const blas_call *call, size_t slot, view_size size, view like, view *made);

/* C = alpha * A * B + beta * C by the tuned GEMM, where `size` is C's. A conjugated operand must be
 * transposed relative to C. */
hone_status view_multiply(const blas_call *call, view_size size, int64_t depth, hone_scalar alpha,
                          view a, view b, hone_scalar beta, view c);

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
                               int64_t shift, view from, view to);

hone_status view_copy(const blas_call *call, view_size size, view from, view to);

#endif
