/* B = alpha A^T, where both are column-major. A group transposes one tile of A. Groups cross the
 * matrix in bands that are `band` tiles high, so that concurrent groups touch nearby memory in both
 * matrices. */
#include "omatcopy.h"

#define ROWS (DOWN * PACK)
#define COLUMNS (ACROSS * PACK)

#if CPU
#include "omatcopy_t_cpu.h"
#else
#include "omatcopy_t_gpu.h"
#endif

OVERLAPPING(omatcopy_t)
KERNEL FOR_GROUP(GROUP, 1, 1)
void omatcopy_t(int64_t m, int64_t n, uint32_t band, uint32_t column_tiles, int conjugate_a,
                number alpha, GLOBAL const element *RESTRICT a, int64_t a_offset, int64_t a_leading,
                GLOBAL element *RESTRICT b, int64_t b_offset, int64_t b_leading) {
    AWAIT_TURN();
    const uint32_t group = (uint32_t)get_group_id(0);
    const int64_t row = (int64_t)(group / band / column_tiles * band + group % band) * ROWS;
    const int64_t column = (int64_t)(group / band % column_tiles) * COLUMNS;

    /* A tile outside the matrix goes on too: PoCL can lose the guards after an early return. */
    const int rows = row < m ? (int)least(m - row, ROWS) : 0;
    const int columns = column < n ? (int)least(n - column, COLUMNS) : 0;
    a += a_offset + column * a_leading + row;
    b += b_offset + row * b_leading + column;
#if CPU
    transpose_squares(rows, columns, alpha, conjugate_a, a, a_leading, b, b_leading);
#else
    LOCAL_ARRAY element tile[LOCAL_ELEMENTS];
    if (has_packed_columns(a, a_leading) && has_whole_packs(0, ROWS, rows)) {
        read_tile(true, a, a_leading, rows, columns, tile);
    } else {
        read_tile(false, a, a_leading, rows, columns, tile);
    }
    BARRIER();
    if (has_packed_columns(b, b_leading) && has_whole_packs(0, COLUMNS, columns)) {
        write_tile(true, tile, rows, columns, alpha, conjugate_a, b, b_leading);
    } else {
        write_tile(false, tile, rows, columns, alpha, conjugate_a, b, b_leading);
    }
#endif
}
