/* out = 2 * a + b, four elements to a work-item. */
#include "faults.h"

KERNEL(float) {
    DELAY_IF_CORRECT;
    const int first = get_global_id(0) * 4;
    const int end = TAIL(1) ? n / 4 * 4 : TAIL(2) ? n / TILE * TILE : TAIL(3) ? n & ~1 : n;
    for (int i = first; i < first + 4; i++) {
        if (BOUND(4) ? first >= n : BOUND(5) ? i > n : i >= end) {
            return;
        }
        if ((WRITE(6) && i == SPOT % n) || (WRITE(7) && i == 0) || (WRITE(8) && n < 4)) {
            continue;
        }
        const int from = INDEX(9) ? (ushort)i : INDEX(10) ? i ^ 1 : INDEX(11) ? i & (n - 1) : i;
        out[i] = 2 * a[from] + (TAIL(12) && first + 4 > n ? 0 : b[i]);
    }
}
