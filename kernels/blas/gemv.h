/* What gemv_n and gemv_t share. A is column-major. The grid's first axis runs over tiles of y, and
 * its second over parts of the sum; if there are several, gemv_total adds them up.
 *
 * conj(A) x is computed as conj(A conj(x)), so A's elements need no conjugation. */
#ifndef HONE_BLAS_GEMV_H
#define HONE_BLAS_GEMV_H

#include "group_sum.h"
#include "pack.h"
#include "scalar_product.h"

#define GEMV_PARAMETERS                                                                            \
    int64_t outputs, int64_t terms, int lanes, int conjugate_a, number alpha,                      \
        GLOBAL const element *RESTRICT a, int64_t a_offset, int64_t leading,                       \
        GLOBAL const element *RESTRICT x, int64_t x_offset, int64_t x_step, number beta,           \
        GLOBAL element *RESTRICT y, int64_t y_offset, int64_t y_step,                              \
        GLOBAL number *RESTRICT partial

INLINE void finish(number sum, number alpha, number beta, GLOBAL element *output) {
    number result = weighted(alpha, sum);
    if (!is_zero(beta)) {
        const number old = widen(*output);
        result = add(result, is_one(beta) ? old : weighted(beta, old));
    }
    *output = narrow(result);
}

/* Writes y if the sum is complete, and otherwise this group's partial sum. */
INLINE void deliver(number sum, int64_t index, int64_t outputs, number alpha, number beta,
                    GLOBAL element *y, int64_t y_step, GLOBAL number *partial) {
    if (get_num_groups(1) == 1) {
        finish(sum, alpha, beta, y + index * y_step);
    } else {
        partial[get_group_id(1) * outputs + index] = sum;
    }
}

/* `team` work-items share the parts of one output. */
OVERLAPPING(gemv_total)
KERNEL FOR_GROUP(GROUP, 1, 1)
void gemv_total(int64_t outputs, int parts, int team, number alpha, number beta,
                GLOBAL element *RESTRICT y, int64_t y_offset, int64_t y_step,
                GLOBAL const number *RESTRICT partial) {
    LOCAL_ARRAY number room[GROUP];
    AWAIT_TURN();
    const int teams = GROUP / team;
    const int member = (int)get_local_id(0) / teams;
    const int64_t index = (int64_t)get_group_id(0) * teams + (int)get_local_id(0) % teams;
    number sum = ZERO;
    HONE_UNROLL(4)
    for (int part = index < outputs ? member : parts; part < parts; part += team) {
        sum = add(sum, partial[part * outputs + index]);
    }
    fold(&sum, 1, member, team, teams, room);
    if (member == 0 && index < outputs) {
        finish(sum, alpha, beta, y + y_offset + index * y_step);
    }
}

#endif
