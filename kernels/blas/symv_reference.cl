/* The reference of symv.json: a dense, symmetric matrix with its lower triangle stored. */
#include "reference.cl"

KERNEL void plain_symv(int64_t n, number alpha, GLOBAL const element *a, GLOBAL const element *x,
                       GLOBAL element *y) {
    const int64_t i = get_global_id(0);
    if (i < n) {
        const number before = plain_sum(i, a + i, n, x, 1);
        y[i] = narrow(multiply(alpha, add(before, plain_sum(n - i, a + i * n + i, 1, x + i, 1))));
    }
}
