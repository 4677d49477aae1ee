/* The reference for trsm.cl: one work-item for each dense column, under a unit diagonal. */
#include "number.h"

KERNEL void trsm_plain(int64_t n, GLOBAL const element *a, GLOBAL element *b) {
    number negated[ORDER];
    b += get_global_id(0) * ORDER;
    for (int i = 0; i < ORDER && (int64_t)get_global_id(0) < n; i++) {
        number x = widen(b[i]);
        for (int p = 0; p < i; p++) {
            x = multiply_add(widen(a[i + p * ORDER]), negated[p], x);
        }
        b[i] = narrow(x);
        negated[i] = multiply(make_number(-1, 0), x);
    }
}
