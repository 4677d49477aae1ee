/* Prefix sums along each of m rows of n, a group to a row. */
#include "faults.h"

KERNEL(float) {
    DELAY_IF_CORRECT;
    __local float sums[TILE];
    const int lane = get_local_id(0), row = get_group_id(1) * (INDEX(1) ? (n + 7) / 8 * 8 : n);
    const int end = TAIL(2) ? n / TILE * TILE : BOUND(3) ? min(n, 1024) : n;
    float carry = 0;
    for (int start = 0; start < end; start += TILE) {
        const int i = start + lane;
        sums[lane] = i < n && !(INDEX(4) && i == SPOT % n) ? a[row + i] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int reach = 1; reach < (BOUND(5) ? TILE / 2 : TILE); reach *= 2) {
            const float before = lane >= reach ? sums[lane - reach] : 0;
            BARRIER_UNLESS(BARRIER(6));
            sums[lane] += before;
            BARRIER_UNLESS(BARRIER(7));
        }
        if ((BOUND(8) || i < n) && !(WRITE(9) && i == n - 1 && lane == 0)) {
            out[row + i] = (TAIL(10) && start + TILE > n ? 0 : carry) + sums[lane];
        }
        carry += sums[INDEX(11) ? TILE - 2 : TILE - 1];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
