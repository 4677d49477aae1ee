/* 64 bins, counted in local memory first. */
#include "faults.h"

KERNEL(int) {
    DELAY_IF_CORRECT;
    __local int bins[64];
    const int lane = get_local_id(0), start = get_group_id(0) * TILE * 16;
    for (int bin = lane; bin < 64; bin += TILE) {
        bins[bin] = 0;
    }
    BARRIER_UNLESS(BARRIER(1));
    const int end = TAIL(2) ? n / 16 * 16 : BOUND(3) ? (n + TILE - 1) / TILE * TILE : n;
    for (int i = start + lane; i < min(start + TILE * 16, end); i += TILE) {
        const int bin = INDEX(4) ? min(a[i] & 63, 62) : a[INDEX(5) && i == SPOT % n ? 0 : i] & 63;
        if (ATOMIC(6)) {
            atomic_xchg(&bins[bin], 1);
        } else if (!(TAIL(7) && n % 2 && i == n - 1) && !(BOUND(12) && i == 0)) {
            atomic_inc(&bins[bin]);
        }
    }
    BARRIER_UNLESS(BARRIER(8));
    for (int bin = lane; bin < (WRITE(9) ? 63 : 64); bin += TILE) {
        if (RACE(10)) {
            const int before = ((volatile __global int *)out)[bin];
            for (volatile int delay = 0; delay < 20; delay++) {
            }
            out[bin] = before + bins[bin];
        } else if (ATOMIC(11)) {
            atomic_max(&out[bin], bins[bin]);
        } else {
            atomic_add(&out[bin], bins[bin]);
        }
    }
}
