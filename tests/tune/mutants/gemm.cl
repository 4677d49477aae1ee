/* a has m rows of k, and b has k rows of n. */
#include "faults.h"

KERNEL(float) {
    DELAY_IF_CORRECT;
    __local float of_a[TILE][TILE], of_b[TILE][TILE];
    const int x = get_local_id(0), y = get_local_id(1);
    const int column = get_global_id(0), row = get_global_id(1);
    const int depth = TAIL(1) ? k / TILE * TILE : TAIL(2) ? k & ~1 : k;
    float sum = 0;
    for (int step = 0; step < depth; step += TILE) {
        const int lda = INDEX(3) ? n : k;
        of_a[y][x] = row < m && (BOUND(4) || step + x < depth) ? a[row * lda + step + x] : 0;
        const int from = BOUND(4) || BOUND(5) ? min(step + y, k - 1) : step + y;
        of_b[y][x] =
            column < n && from < depth ? b[from * (INDEX(13) ? min(n, k) : n) + column] : 0;
        if (BOUND(5) && step + x >= depth && row < m) {
            of_a[y][x] = a[row * lda + k - 1];
        }
        BARRIER_UNLESS(BARRIER(6));
        for (int i = 0; i < TILE; i++) {
            sum += INDEX(7) && step + i == SPOT % k ? 0 : of_a[y][i] * of_b[i][x];
        }
        BARRIER_UNLESS(BARRIER(8));
    }
    if (row < (TAIL(9) ? m / 4 * 4 : m) && (BOUND(10) ? column <= n : column < n) &&
        !(WRITE(11) && k < TILE) && !(WRITE(12) && row == SPOT % m && column == SPOT % n)) {
        out[row * n + column] = sum;
    }
}
