/* The reference for gemm.cl: one work-item for each element of C. It has no items and no beta. */
#include "gemm_task.h"

KERNEL void gemm_plain(GEMM_PARAMETERS) {
    const int64_t row = get_global_id(0) % grid.m, column = get_global_id(0) / grid.m % grid.n;
    const int64_t matrix = get_global_id(1);
    if (get_global_id(0) >= grid.m * grid.n) {
        return;
    }
    a += matrix * in_a.stride;
    b += matrix * in_b.stride;
    number sum = ZERO;
    for (int64_t p = 0; p < grid.k; p++) {
        const element x = OP_A == 1 ? a[row + p * in_a.leading] : a[p + row * in_a.leading];
        const element y = OP_B == 1 ? b[p + column * in_b.leading] : b[column + p * in_b.leading];
        sum = multiply_add(as_operand(x, OP_A), as_operand(y, OP_B), sum);
    }
    c[matrix * in_c.stride + row + column * in_c.leading] = narrow(multiply(alpha, sum));
}
