/* What the routines of levels 1 and 2 share. */
#ifndef BLAS_OPERANDS_H
#define BLAS_OPERANDS_H

#include "blas/call.h"

/* The size that an extent is looked up at: rounded up to four significant bits, so that a caller
 * whose sizes keep changing needs few plans. The kernels ignore the groups that are left over. */
static inline int64_t rounded_extent(int64_t extent) {
    const int64_t largest = INT64_C(1) << 62;
    if (extent <= 16 || extent >= largest) {
        return extent < 1 ? 1 : extent < largest ? extent : largest;
    }
    const int spare_bits = 60 - __builtin_clzll((uint64_t)extent);
    return (((extent - 1) >> spare_bits) + 1) << spare_bits;
}

static inline hone_status plan_for_matrix(const blas_call *call, blas_problem *problem,
                                          int64_t rows, int64_t columns, const hone_plan **plan) {
    return blas_plan(call, problem, (int64_t[]){rounded_extent(rows), rounded_extent(columns)}, 2,
                     plan);
}

/* A checked vector as the kernels take it, with its offset at element 0. */
static inline hone_vector from_first(hone_vector vector, int64_t length) {
    if (length <= 1) {
        vector.increment = 1;
    } else if (vector.increment < 0) {
        vector.offset -= (length - 1) * vector.increment;
    }
    return vector;
}

#define BY_PLACE(p) BY_BUFFER((p).buffer), BY_VALUE((p).offset)
#define BY_VECTOR(v) BY_BUFFER((v).buffer), BY_VALUE((v).offset), BY_VALUE((v).increment)
#define BY_MATRIX(m) BY_BUFFER((m).buffer), BY_VALUE((m).offset), BY_VALUE((m).leading)

/* Reads the plan's scalar argument that has the variable's name. */
#define PLAN_SCALAR(plan, variable)                                                                \
    hone_plan_scalar((plan), #variable, &(variable), sizeof(variable))

#endif
