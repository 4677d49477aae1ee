/* M x = b for a triangular M. Unknowns are numbered in the order of substitution. */
#ifndef HONE_BLAS_TRIANGULAR_SYSTEM_H
#define HONE_BLAS_TRIANGULAR_SYSTEM_H

#include "divisor.h"
#include "stored_matrix.h"

typedef struct {
    stored_matrix matrix;
    int64_t n, reach;
    int64_t oldest; /* earlier launches have subtracted the terms before this one */
    int direction;
    GLOBAL element *x;
    int64_t x_step;
    GLOBAL number *left;
} triangular_system;

INLINE int64_t index_of(const triangular_system *job, int64_t unknown) {
    return job->direction > 0 ? unknown : job->n - 1 - unknown;
}

INLINE GLOBAL element *x_at(const triangular_system *job, int64_t unknown) {
    return job->x + index_of(job, unknown) * job->x_step;
}

INLINE divisor pivot_of(const triangular_system *job, int64_t row) {
    const bool is_one = job->matrix.diagonal == ONES || row >= job->n;
    return divisor_of(is_one ? make_number(1, 0) : diagonal_at(&job->matrix, index_of(job, row)));
}

INLINE number term_of(const triangular_system *job, element stored) {
    return used_as(job->matrix.straight | job->matrix.mirrored, widen(stored));
}

#endif
