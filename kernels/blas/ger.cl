/* A += alpha x y^T, where A is column-major and either vector may be conjugated. */
#include "column_tile.h"

INLINE void update(bool wide, tile mine, int64_t m, int64_t n, bool conjugate_x, bool conjugate_y,
                   number alpha, GLOBAL const element *x, int64_t x_step, GLOBAL const element *y,
                   int64_t y_step, GLOBAL element *a, int64_t leading) {
    const share rows = share_of(wide, mine.row, mine.lane, mine.lanes, m);
    pack columns[UNROLL];
    element factors[UNROLL];
    EACH_RUN(c, wide) {
        const int64_t column = mine.column + c;
        columns[c] = load_once(wide, a + column * leading, 1, only_if(column < n, rows));
        factors[c] = column < n ? y[column * y_step] : narrow(ZERO);
    }
    const numbers xs =
        conjugate_all_if(conjugate_x, widen_pack(load_reused(wide, x, x_step, rows)));
    EACH_RUN(c, wide) {
        const number factor = conjugate_if(conjugate_y, widen(factors[c]));
        const numbers sums =
            multiply_add_all(xs, all_of(multiply(alpha, factor)), widen_pack(columns[c]));

        /* Reference BLAS too leaves a column alone if its factor is 0, whatever x holds. */
        const bool changes = mine.column + c < n && !is_zero(factor);
        store(wide, a + (mine.column + c) * leading, 1, only_if(changes, rows), narrow_pack(sums));
    }
}

OVERLAPPING(ger)
KERNEL FOR_GROUP(GROUP, 1, 1)
void ger(int64_t m, int64_t n, int lanes, uint32_t row_tiles, int conjugate_x, int conjugate_y,
         number alpha, GLOBAL const element *RESTRICT x, int64_t x_offset, int64_t x_step,
         GLOBAL const element *RESTRICT y, int64_t y_offset, int64_t y_step,
         GLOBAL element *RESTRICT a, int64_t a_offset, int64_t leading) {
    AWAIT_TURN();
    x += x_offset;
    y += y_offset;
    a += a_offset;
    tile mine = tile_of(lanes, row_tiles);
    if (has_packed_columns(a, leading) && is_packed(x, x_step) &&
        has_whole_packs(mine.row, lanes * PACK, m)) {
        update(true, mine, m, n, conjugate_x, conjugate_y, alpha, x, 1, y, y_step, a, leading);
    } else {
        HONE_UNROLL(1)
        for (int done = 0; done < UNROLL; done += NARROW_RUNS) {
            update(false, mine, m, n, conjugate_x, conjugate_y, alpha, x, x_step, y, y_step, a,
                   leading);
            mine.column += NARROW_RUNS;
        }
    }
}
