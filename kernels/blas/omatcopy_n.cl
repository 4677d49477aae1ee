/* B = alpha A, where both are column-major with leading dimensions of their own. */
#include "column_tile.h"
#include "omatcopy.h"

INLINE void copy_tile(bool wide, tile mine, int64_t m, int64_t n, number alpha,
                      GLOBAL const element *a, int64_t a_leading, GLOBAL element *b,
                      int64_t b_leading) {
    const share rows = share_of(wide, mine.row, mine.lane, mine.lanes, m);
    pack columns[UNROLL];
    EACH_RUN(c, wide) {
        const int64_t column = mine.column + c;
        columns[c] = load_once(wide, a + column * a_leading, 1, only_if(column < n, rows));
    }
    EACH_RUN(c, wide) {
        const int64_t column = mine.column + c;
        store(wide, b + column * b_leading, 1, only_if(column < n, rows),
              scaled(alpha, false, columns[c]));
    }
}

OVERLAPPING(omatcopy_n)
KERNEL FOR_GROUP(GROUP, 1, 1)
void omatcopy_n(int64_t m, int64_t n, int lanes, uint32_t row_tiles, number alpha,
                GLOBAL const element *RESTRICT a, int64_t a_offset, int64_t a_leading,
                GLOBAL element *RESTRICT b, int64_t b_offset, int64_t b_leading) {
    AWAIT_TURN();
    a += a_offset;
    b += b_offset;
    tile mine = tile_of(lanes, row_tiles);
    if (has_packed_columns(a, a_leading) && has_packed_columns(b, b_leading) &&
        has_whole_packs(mine.row, lanes * PACK, m)) {
        copy_tile(true, mine, m, n, alpha, a, a_leading, b, b_leading);
    } else {
        HONE_UNROLL(1)
        for (int done = 0; done < UNROLL; done += NARROW_RUNS) {
            copy_tile(false, mine, m, n, alpha, a, a_leading, b, b_leading);
            mine.column += NARROW_RUNS;
        }
    }
}
