/* How ger and omatcopy_n divide a matrix into tiles. A group takes one run of rows, `lanes`
 * work-items wide. Each layer of `lanes` work-items in the group takes UNROLL columns. Consecutive
 * groups go down the matrix first. */
#ifndef HONE_BLAS_COLUMN_TILE_H
#define HONE_BLAS_COLUMN_TILE_H

#include "pack.h"

#define NARROW_RUNS (UNROLL < 2 ? 1 : 2)

typedef struct tile {
    int64_t row, column; /* the group's first row, and the work-item's first column */
    int lane, lanes;
} tile;

INLINE tile tile_of(int lanes, uint32_t row_tiles) {
    const uint32_t group = (uint32_t)get_group_id(0);
    const int layer = lanes == GROUP ? 0 : (int)get_local_id(0) / lanes;
    tile mine;
    mine.row = (int64_t)(group % row_tiles) * (lanes * PACK);
    mine.column = ((int64_t)(group / row_tiles) * (GROUP / lanes) + layer) * UNROLL;
    mine.lane = (int)get_local_id(0) & (lanes - 1);
    mine.lanes = lanes;
    return mine;
}

#endif
