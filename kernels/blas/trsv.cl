/* Solves M x = b in place, for a triangular M.
 *
 * In one launch, group 0 solves the unknowns from `begin` to `end`, BLOCK at a time. Meanwhile each
 * other group takes BLOCK later rows, and subtracts the terms of the PANEL unknowns before `begin`
 * from their residuals, which are kept in `left`. So no group waits for another. */
#include <hone/overlap.h>

#include "triangular_system.h"

INLINE number residual_of(const triangular_system *job, int64_t row) {
    const bool begun = job->oldest > 0 && row - job->reach < job->oldest;
    return row >= job->n ? ZERO : begun ? job->left[row] : widen(*x_at(job, row));
}

INLINE number unknown_from(const triangular_system *job, number rest, divisor pivot) {
    return IS_COMPLEX && job->matrix.diagonal == ONES ? rest : quotient(rest, pivot);
}

/* Half keeps an unknown in `left` too, so that later rows use it unrounded. */
INLINE void store_unknown(const triangular_system *job, int64_t unknown, number value) {
    *x_at(job, unknown) = narrow(value);
#if PRECISION == 16
    job->left[unknown] = value;
#endif
}

INLINE number load_unknown(const triangular_system *job, int64_t unknown) {
#if PRECISION == 16
    return job->left[unknown];
#else
    return *x_at(job, unknown);
#endif
}

/* Both define update_rows. It subtracts the terms `from` to `to` from the BLOCK rows that start at
 * `first`, and solves those rows if `to` is `first`. All three are multiples of BLOCK. */
#if CPU
#include "trsv_cpu.h"
#else
#include "trsv_gpu.h"
#endif

OVERLAPPING(trsv)
KERNEL FOR_GROUP(GROUP, 1, 1)
void trsv(int64_t n, int64_t begin, int64_t end, MATRIX_PARAMETERS, GLOBAL element *x,
          int64_t x_offset, int64_t x_step, GLOBAL number *left) {
    LOCAL_ARRAY workspace scratch ALIGNED(64);
    AWAIT_TURN();
    const int64_t reach = below + above, oldest = MAX_OF(begin - PANEL, 0);
    const int direction = (straight ? above : below) == 0 ? 1 : -1;
    const triangular_system job = {MATRIX_FROM_PARAMETERS, n,      reach, oldest, direction,
                                   x + x_offset,           x_step, left};
    const int64_t group = (int64_t)get_group_id(0);
    int64_t first = group == 0 ? begin : end + (group - 1) * BLOCK;
    if (group > 0 && (begin == 0 || first >= MIN_OF(n, begin + reach))) {
        return;
    }
    HONE_UNROLL(1)
    do {
        const int64_t from = MAX_OF(first - reach, oldest) / BLOCK * BLOCK;
        update_rows(&job, first, from, group == 0 ? first : begin, &scratch);
        first += BLOCK;
    } while (first < end);
}
