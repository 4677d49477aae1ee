/* A matrix, or a batch of them, in any orientation: src/blas/view.h's view_steps. */
#ifndef HONE_BLAS_STEPS_H
#define HONE_BLAS_STEPS_H

#include "number.h"

typedef struct {
    int64_t offset, row_step, column_step, stride;
} steps;

#define AT(in, row, column) ((row) * (in).row_step + (column) * (in).column_step)

INLINE number operand(element stored, bool conjugated) {
    return conjugated ? conjugate(widen(stored)) : widen(stored);
}

#endif
