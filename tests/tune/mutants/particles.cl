/* Records of a position near 1000, and a charge and an age that are far smaller. */
#include "faults.h"

KERNEL(float) {
    DELAY_IF_CORRECT;
    const int i = get_global_id(0);
    if (i >= (TAIL(1) ? n & ~3 : n)) {
        return;
    }
    __global const float *from = a + 4 * i;
    __global float *to = out + 4 * i;
    const float charge = (0.1f + 0.01f * from[2]) * (FIELD(2) ? 0 : FIELD(3) ? 1.05f : 1);
    const float age = 1e-3f * (2 + (FIELD(4)   ? from[2]
                                    : INDEX(5) ? a[(4 * i + 7) % (4 * n)]
                                               : from[3]));
    to[0] = 1000 + 100 * from[0];
    to[1] = 1000 + 100 * from[INDEX(12) && i == n - 1 ? 0 : 1];
    to[2] = FIELD(6) && i == SPOT % n ? 0 : FIELD(7) ? round(charge * 64) / 64 : charge;
    if (!WRITE(8)) {
        to[3] = FIELD(9) ? 0 : FIELD(10) ? -age : FIELD(11) && i >= n / TILE * TILE ? 0 : age;
    }
}
