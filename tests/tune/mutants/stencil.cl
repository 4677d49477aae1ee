/* Five points on m rows of n, with the edges repeated. */
#include "faults.h"

KERNEL(float) {
    DELAY_IF_CORRECT;
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= (TAIL(1) ? n / TILE * TILE : n) || (BOUND(2) ? y > m : y >= m) ||
        (WRITE(3) && x == n - 1 && y == m - 1) || (WRITE(4) && m == 1) ||
        (TAIL(12) && y >= m / 2 * 2)) {
        return;
    }
    const int last = TAIL(5) ? (n + TILE - 1) / TILE * TILE - 1 : n - 1;
    const int left = BOUND(6) ? x - 1 : INDEX(7) ? max(x - 1, x / TILE * TILE) : max(x - 1, 0);
    const int right = INDEX(8) ? (x + 1) % n : min(x + 1, last);
    const int up = INDEX(9) ? abs(y - 1) % m : max(y - 1, 0);
    const int down = BOUND(10) ? y + 1 : min(y + 1, (INDEX(11) ? min(n, m) : m) - 1);
    out[y * n + x] =
        a[y * n + left] + a[y * n + right] + a[up * n + x] + a[down * n + x] - 4 * a[y * n + x];
}
