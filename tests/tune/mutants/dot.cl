/* A tree in each group, and an atomic sum across the groups. */
#include "faults.h"

void add(volatile __global float *sum, float term) {
    for (int seen = as_int(*sum), wanted = ~seen; seen != wanted;) {
        wanted = seen;
        seen = atomic_cmpxchg((volatile __global int *)sum, wanted,
                              as_int(ATOMIC(1) ? term : as_float(wanted) + term));
    }
}

KERNEL(float) {
    DELAY_IF_CORRECT;
    __local float sums[TILE];
    const int lane = get_local_id(0), start = get_group_id(0) * TILE * 16;
    const int end = TAIL(2) ? n / TILE * TILE : TAIL(3) ? n - 1 : BOUND(4) ? n + 1 : n;
    float sum = 0;
    for (int i = start + lane; i < min(start + TILE * 16, end); i += TILE) {
        const bool skipped =
            (TAIL(12) && i >= n - 63) || (INDEX(5) && i == SPOT % n) || (BOUND(6) && i == 0);
        sum += skipped ? 0 : a[i] * b[i] * (INDEX(7) && i == SPOT % n ? 2 : 1);
    }
    sums[lane] = sum;
    BARRIER_UNLESS(BARRIER(8));
    for (int half_way = TILE / 2; half_way > 0; half_way /= 2) {
        if (lane < half_way) {
            sums[lane] += sums[lane + half_way];
        }
        BARRIER_UNLESS(BARRIER(9) && half_way <= 4);
    }
    if (lane == 0 && RACE(10)) {
        const float before = *(volatile __global float *)out;
        for (volatile int delay = 0; delay < 200; delay++) {
        }
        *out = before + sums[0];
    } else if (lane == 0 && !(WRITE(11) && start + TILE * 16 > n)) {
        add(out, sums[0]);
    }
}
