/* The references of reduce.json and elementwise.json, for dense operands of moderate values. */
#include "complex_parts.h"

/* Kahan summation, in one group of at most 256 work-items. */
KERNEL void plain_nrm2(int64_t n, GLOBAL const element *x, GLOBAL real_element *result) {
    LOCAL_ARRAY real sums[256];
    const int id = (int)get_local_id(0), items = (int)get_local_size(0);
    real sum = 0, lost = 0;
    for (int64_t i = id; i < n; i += items) {
        const real term = squared_length(widen(x[i])) + lost, before = sum;
        sum += term;
        lost = term - (sum - before);
    }
    sums[id] = sum;
    BARRIER();
    if (id == 0) {
        for (int other = 1; other < items; other++) {
            sum += sums[other];
        }
        *result = NARROW_REAL(sqrt(sum));
    }
}

KERNEL void plain_had(int64_t n, number alpha, number beta, GLOBAL const element *x,
                      GLOBAL const element *y, GLOBAL element *z) {
    const int64_t i = get_global_id(0);
    if (i < n) {
        const number product = multiply(widen(x[i]), widen(y[i]));
        z[i] = narrow(multiply_add(alpha, product, multiply(beta, widen(z[i]))));
    }
}
