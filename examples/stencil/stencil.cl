/* One step of heat diffusion on a grid stored by rows: each cell becomes half itself and an eighth
 * of each of its four neighbours. Past an edge, the neighbour is the cell itself.
 *
 *   GROUP_X, GROUP_Y  the group
 *   COLUMNS, ROWS     the cells of one work-item: its columns are GROUP_X apart, its rows adjacent
 *   USE_LOCAL         whether the group first copies its cells and their border to local memory */
#include <hone/kernel.h>

#define TILE_X (GROUP_X * COLUMNS)
#define TILE_Y (GROUP_Y * ROWS)

INLINE float cell_at(const GLOBAL float *grid, int width, int height, int x, int y) {
    return grid[(size_t)min(max(y, 0), height - 1) * width + min(max(x, 0), width - 1)];
}

INLINE float diffuse(float centre, float west, float east, float north, float south) {
    return 0.5f * centre + 0.125f * (west + east + north + south);
}

KERNEL FOR_GROUP(GROUP_X, GROUP_Y, 1)
void stencil(int width, int height, const GLOBAL float *RESTRICT in, GLOBAL float *RESTRICT out) {
    const int left = get_group_id(0) * TILE_X, top = get_group_id(1) * TILE_Y;
    const int item_x = get_local_id(0), item_y = get_local_id(1);

#if USE_LOCAL
    LOCAL_ARRAY float tile[TILE_Y + 2][TILE_X + 2];
    for (int y = item_y; y < TILE_Y + 2; y += GROUP_Y) {
        for (int x = item_x; x < TILE_X + 2; x += GROUP_X) {
            tile[y][x] = cell_at(in, width, height, left + x - 1, top + y - 1);
        }
    }
    BARRIER();
#define CELL(x, y) tile[(y) + 1][(x) + 1]
#else
#define CELL(x, y) cell_at(in, width, height, left + (x), top + (y))
#endif

    UNROLLED for (int i = 0; i < COLUMNS; i++) {
        /* Going down a column, two of the five cells are in registers already. */
        const int x = item_x + i * GROUP_X;
        float north = CELL(x, item_y * ROWS - 1), centre = CELL(x, item_y * ROWS);
        UNROLLED for (int j = 0; j < ROWS; j++) {
            const int y = item_y * ROWS + j;
            const float south = CELL(x, y + 1);
            const float next = diffuse(centre, CELL(x - 1, y), CELL(x + 1, y), north, south);
            if (left + x < width && top + y < height) {
                out[(size_t)(top + y) * width + left + x] = next;
            }
            north = centre;
            centre = south;
        }
    }
}

/* The reference: one work-item for each cell. */
KERNEL void stencil_plain(int width, int height, const GLOBAL float *in, GLOBAL float *out) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x < width && y < height) {
        const size_t at = (size_t)y * width + x;
        out[at] = diffuse(in[at], in[x > 0 ? at - 1 : at], in[x < width - 1 ? at + 1 : at],
                          in[y > 0 ? at - width : at], in[y < height - 1 ? at + width : at]);
    }
}
