/* The reference of trsv_pipelined.json: one group, and a lower band with a unit diagonal. */
#include "number.h"

KERNEL void plain_trsv(int64_t n, GLOBAL const element *a, int64_t leading, int64_t below,
                       GLOBAL element *x, GLOBAL number *rest) {
    const int64_t id = get_local_id(0), items = get_local_size(0);
    for (int64_t i = id; i < n; i += items) {
        rest[i] = widen(x[i]);
    }
    for (int64_t j = 0; j < n; j++) {
        BARRIER();
        const number negated = multiply(make_number(-1, 0), rest[j]);
        for (int64_t i = j + 1 + id; i < n && i <= j + below; i += items) {
            rest[i] = multiply_add(widen(a[j * leading + i]), negated, rest[i]);
        }
    }
    for (int64_t i = id; i < n; i += items) {
        x[i] = narrow(rest[i]);
    }
}
