/* a has m rows of n. */
#include "faults.h"

KERNEL(float) {
    DELAY_IF_CORRECT;
    __local float tile[TILE][TILE + 1];
    const int x = get_local_id(0), y = get_local_id(1);
    const int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
    if (left + x < (TAIL(1) ? n / TILE * TILE : n) && top + y < m) {
        tile[y][x] = a[(top + y) * (INDEX(2) ? m : INDEX(3) ? (n + 3) / 4 * 4 : n) + left + x];
    } else {
        tile[y][x] = 0;
    }
    BARRIER_UNLESS(BARRIER(4));
    const int row = left + y, column = top + x;
    const bool inside =
        (BOUND(5) || row < (BOUND(6) ? m : n)) && (BOUND(7) || column < (TAIL(8) ? m & ~1 : m));
    const bool missed = (WRITE(9) && row == SPOT % n && column == SPOT % m) ||
                        (WRITE(12) && n == 1) || (WRITE(10) && left + TILE > n && top + TILE > m);
    if (inside && !missed) {
        out[row * m + column] = INDEX(11) && left == top ? tile[y][x] : tile[x][y];
    }
}
