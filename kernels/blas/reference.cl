/* Simple kernels that tuning compares levels 1 and 2 with, for dense operands. */
#include "number.h"

KERNEL void plain_axpy(int64_t n, number alpha, GLOBAL const element *x, GLOBAL element *y) {
    const int64_t i = get_global_id(0);
    if (i < n) {
        y[i] = narrow(multiply_add(alpha, widen(x[i]), widen(y[i])));
    }
}

/* In blocks, so that a long sum stays accurate. */
INLINE number plain_sum(int64_t count, GLOBAL const element *x, int64_t x_step,
                        GLOBAL const element *y, int64_t y_step) {
    number sum = ZERO;
    for (int64_t start = 0; start < count; start += 512) {
        const int64_t end = start + 512 < count ? start + 512 : count;
        number block = ZERO;
#if HAS_PTX /* other compilers may warn that they could not unroll */
        HONE_UNROLL(8)
#endif
        for (int64_t i = start; i < end; i++) {
            block = multiply_add(widen(x[i * x_step]), widen(y[i * y_step]), block);
        }
        sum = add(sum, block);
    }
    return sum;
}

/* One group of at most 256. */
KERNEL void plain_dot(int64_t n, GLOBAL const element *x, GLOBAL const element *y,
                      GLOBAL element *result) {
    LOCAL_ARRAY number sums[256];
    const int64_t id = get_local_id(0), items = get_local_size(0);
    sums[id] = plain_sum((n - id + items - 1) / items, x + id, items, y + id, items);
    BARRIER();
    if (id == 0) {
        number sum = ZERO;
        for (int i = 0; i < items; i++) {
            sum = add(sum, sums[i]);
        }
        *result = narrow(sum);
    }
}

KERNEL void plain_gemv_n(int64_t m, int64_t n, number alpha, GLOBAL const element *a,
                         GLOBAL const element *x, GLOBAL element *y) {
    const int64_t i = get_global_id(0);
    if (i < m) {
        y[i] = narrow(multiply(alpha, plain_sum(n, a + i, m, x, 1)));
    }
}

KERNEL void plain_gemv_t(int64_t n, int64_t m, number alpha, GLOBAL const element *a,
                         GLOBAL const element *x, GLOBAL element *y) {
    const int64_t j = get_global_id(0);
    if (j < n) {
        y[j] = narrow(multiply(alpha, plain_sum(m, a + j * m, 1, x, 1)));
    }
}

KERNEL void plain_ger(int64_t m, int64_t n, number alpha, GLOBAL const element *x,
                      GLOBAL const element *y, GLOBAL element *a) {
    const int64_t at = get_global_id(0);
    if (at < m * n) {
        const number product = multiply(widen(x[at % m]), widen(y[at / m]));
        a[at] = narrow(multiply_add(alpha, product, widen(a[at])));
    }
}

KERNEL void plain_omatcopy_n(int64_t m, int64_t n, number alpha, GLOBAL const element *a,
                             GLOBAL element *b) {
    const int64_t at = get_global_id(0);
    if (at < m * n) {
        b[at] = narrow(multiply(alpha, widen(a[at])));
    }
}

KERNEL void plain_omatcopy_t(int64_t m, int64_t n, number alpha, GLOBAL const element *a,
                             GLOBAL element *b) {
    const int64_t at = get_global_id(0);
    if (at < m * n) {
        b[at % m * n + at / m] = narrow(multiply(alpha, widen(a[at])));
    }
}
