/* The offset and strides of a matrix, or of a batch of them. src/blas/matrix_view.h is the host's
 * side. */
#ifndef HONE_BLAS_STRIDES_H
#define HONE_BLAS_STRIDES_H

#include "number.h"

typedef struct {
    int64_t offset, row_step, column_step, stride;
} steps;

#define AT(in, row, column) ((row) * (in).row_step + (column) * (in).column_step)

INLINE number operand(element stored, bool conjugated) {
    return conjugated ? conjugate(widen(stored)) : widen(stored);
}

#endif
