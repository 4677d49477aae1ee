/* y = alpha A x + beta y. A group takes one run of rows, `lanes` work-items wide. Its layers of
 * that many work-items take turns at the columns, each with UNROLL of them in flight. */
#include "gemv.h"

INLINE numbers add_columns(bool wide, share rows, int64_t first, int layers, int64_t end,
                           bool conjugate_x, GLOBAL const element *a, int64_t leading,
                           GLOBAL const element *x, int64_t x_step, numbers sums) {
    pack columns[UNROLL];
    element factors[UNROLL];
    UNROLLED
    for (int u = 0; u < UNROLL; u++) {
        const int64_t column = first + u * layers;
        columns[u] = load_once(wide, a + column * leading, 1, only_if(column < end, rows));
        factors[u] = column < end ? x[column * x_step] : narrow(ZERO);
    }
    UNROLLED
    for (int u = 0; u < UNROLL; u++) {
        sums = multiply_add_all(widen_pack(columns[u]),
                                all_of(conjugate_if(conjugate_x, widen(factors[u]))), sums);
    }
    return sums;
}

OVERLAPPING(gemv_n)
KERNEL FOR_GROUP(GROUP, 1, 1)
void gemv_n(GEMV_PARAMETERS) {
    LOCAL_ARRAY number room[PACK * GROUP];
    AWAIT_TURN();
    a += a_offset;
    x += x_offset;
    const int layers = GROUP / lanes;
    const int lane = (int)get_local_id(0) & (lanes - 1), layer = (int)get_local_id(0) / lanes;
    const int64_t start = (int64_t)get_group_id(0) * (lanes * PACK);
    const bool wide =
        has_packed_columns(a, leading) && has_whole_packs(start, lanes * PACK, outputs);
    const share rows = share_of(wide, start, lane, lanes, outputs);
    const int step = layers * UNROLL;
    const int64_t begin = cut(terms, step, get_group_id(1), get_num_groups(1));
    const int64_t end = cut(terms, step, get_group_id(1) + 1, get_num_groups(1));

    numbers sums = all_of(ZERO);
    int64_t column = begin;
    HONE_UNROLL(1)
    do {
        if (wide) {
            sums = add_columns(true, rows, column + layer, layers, end, conjugate_a, a, leading, x,
                               x_step, sums);
        } else {
            sums = add_columns(false, rows, column + layer, layers, end, conjugate_a, a, leading, x,
                               x_step, sums);
        }
#if CPU
        /* A CPU runs one work-item at a time. This makes it go down the columns, not across. */
        BARRIER();
#endif
        column += step;
    } while (column < end);
    fold(sums.at, PACK, layer, layers, lanes, room);
    UNROLLED
    for (int i = 0; i < PACK; i++) {
        if (layer == 0 && holds(rows, i)) {
            deliver(conjugate_if(conjugate_a, sums.at[i]), rows.first + i * rows.gap, outputs,
                    alpha, beta, y + y_offset, y_step, partial);
        }
    }
}
