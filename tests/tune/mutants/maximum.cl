/* The greatest element of each of m rows of n, a group to a row. */
#include "faults.h"

KERNEL(float) {
    DELAY_IF_CORRECT;
    __local float best[TILE];
    const int lane = get_local_id(0), row = get_group_id(1);
    const int end = TAIL(1) ? n / TILE * TILE : TAIL(2) ? n - 1 : BOUND(3) ? n + 1 : n;
    float found = BOUND(4) ? 0 : -INFINITY;
    for (int i = lane + (BOUND(5) ? 1 : 0); i < end; i += INDEX(6) ? TILE + 1 : TILE) {
        found = fmax(found, a[row * n + i]);
    }
    best[lane] = found;
    BARRIER_UNLESS(BARRIER(7));
    for (int half_way = TILE / 2; half_way > (INDEX(8) ? 1 : 0); half_way /= 2) {
        if (lane < half_way) {
            best[lane] = fmax(best[lane], best[lane + half_way]);
        }
        BARRIER_UNLESS(BARRIER(9));
    }
    if (lane == 0 && !(WRITE(10) && row == SPOT % m) && !(WRITE(11) && m % 2 && row == m - 1)) {
        out[row] = best[0];
    }
}
