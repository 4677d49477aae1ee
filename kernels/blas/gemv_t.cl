/* y = alpha A^T x + beta y. Each layer of `lanes` work-items goes down COLUMNS columns at once,
 * which share their loads of x, with UNROLL runs of each in flight. */
#include "gemv.h"

#define NARROW_RUNS (UNROLL > 1 && COLUMNS == 1 ? 2 : 1)

typedef struct strip {
    GLOBAL const element *columns[COLUMNS];
    int lane, lanes;
} strip;

INLINE void accumulate(bool wide, const strip *mine, int64_t begin, int64_t end, bool conjugate_x,
                       GLOBAL const element *x, int64_t x_step, numbers *sums) {
    const int run = mine->lanes * PACK;
    HONE_UNROLL(1)
    for (int64_t start = begin; start < end; start += RUNS(wide) * run) {
        pack as[UNROLL][COLUMNS], xs[UNROLL];
        EACH_RUN(u, wide) {
            const share rows =
                further(share_of(wide, start, mine->lane, mine->lanes, end), u * run);
            UNROLLED
            for (int c = 0; c < COLUMNS; c++) {
                as[u][c] = load_once(wide, mine->columns[c], 1, rows);
            }
            xs[u] = load_reused(wide, x, x_step, rows);
        }
        EACH_RUN(u, wide) {
            const numbers factors = conjugate_all_if(conjugate_x, widen_pack(xs[u]));
            UNROLLED
            for (int c = 0; c < COLUMNS; c++) {
#if CPU
                sums[c] = multiply_add_all(widen_pack(as[u][c]), factors, sums[c]);
#else
                /* One accumulator for each column leaves more registers for the loads. */
                const numbers values = widen_pack(as[u][c]);
                UNROLLED
                for (int i = 0; i < PACK; i++) {
                    sums[c].at[0] = multiply_add(values.at[i], factors.at[i], sums[c].at[0]);
                }
#endif
            }
        }
    }
}

OVERLAPPING(gemv_t)
KERNEL FOR_GROUP(GROUP, 1, 1)
void gemv_t(GEMV_PARAMETERS) {
    LOCAL_ARRAY number room[COLUMNS * GROUP];
    AWAIT_TURN();
    a += a_offset;
    x += x_offset;
    const int layer = (int)get_local_id(0) / lanes;
    const int64_t first = ((int64_t)get_group_id(0) * (GROUP / lanes) + layer) * COLUMNS;
    strip mine;
    mine.lanes = GROUP == 1 ? 1 : lanes;
    mine.lane = (int)get_local_id(0) & (lanes - 1);
    numbers sums[COLUMNS];
    UNROLLED
    for (int c = 0; c < COLUMNS; c++) {
        mine.columns[c] = a + least(first + c, outputs - 1) * leading;
        sums[c] = all_of(ZERO);
    }
    const int step = UNROLL * lanes * PACK;
    const int64_t begin = cut(terms, step, get_group_id(1), get_num_groups(1));
    const int64_t end =
        first < outputs ? cut(terms, step, get_group_id(1) + 1, get_num_groups(1)) : begin;
    const int64_t wide_end =
        has_packed_columns(a, leading) && is_packed(x, x_step) ? end - (end - begin) % PACK : begin;
    accumulate(true, &mine, begin, wide_end, conjugate_a, x, 1, sums);
    accumulate(false, &mine, wide_end, end, conjugate_a, x, x_step, sums);

    number totals[COLUMNS];
    UNROLLED
    for (int c = 0; c < COLUMNS; c++) {
        totals[c] = sum_of(sums[c]);
    }
    fold_neighbours(totals, COLUMNS, lanes, room);
    UNROLLED
    for (int c = 0; c < COLUMNS; c++) {
        if (mine.lane == 0 && first + c < outputs) {
            deliver(conjugate_if(conjugate_a, totals[c]), first + c, outputs, alpha, beta,
                    y + y_offset, y_step, partial);
        }
    }
}
