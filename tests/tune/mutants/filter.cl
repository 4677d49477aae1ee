/* A filter b of m taps over a signal a of n, which is zero beyond its end. TILE also decides the
 * order of the sum. */
#include "faults.h"

KERNEL(float) {
    DELAY_IF_CORRECT;
    __local float taps[256];
    const int i = get_global_id(0);
    for (int tap = get_local_id(0); tap < min(m, 256); tap += TILE) {
        taps[tap] = b[INDEX(1) ? m - 1 - tap : tap];
    }
    BARRIER_UNLESS(BARRIER(2));
    const int length = TAIL(3) ? m / 4 * 4 : BOUND(4) ? min(m, 256) : m;
    float sum = 0;
    for (int step = 0; step < length; step++) {
        const int tap = TILE == 16 ? step : length - 1 - step;
        const int at = INDEX(5) ? (i + tap) % n : BOUND(6) ? min(i + tap, n - 1) : i + tap;
        const float weight = tap < 256 ? taps[tap] : b[tap];
        if (BOUND(7) ? at <= n : at < (TAIL(8) ? n & ~1 : BOUND(12) ? n - 1 : n)) {
            sum += a[at] * (FIELD(9) && fabs(weight) < 0.05f ? 0 : weight);
        }
    }
    if (i < n && !(WRITE(10) && m > n) && !(WRITE(11) && i % TILE == TILE - 1 && i == n - 1)) {
        out[i] = sum;
    }
}
