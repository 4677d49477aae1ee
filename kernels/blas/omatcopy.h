/* What omatcopy_n and omatcopy_t share. */
#ifndef HONE_BLAS_OMATCOPY_H
#define HONE_BLAS_OMATCOPY_H

#include "pack.h"

/* alpha * op(stored). It never multiplies by 0 or 1, which could turn an infinity into a NaN. */
INLINE pack scaled(number alpha, bool conjugate_a, pack stored) {
    if (is_zero(alpha)) {
        return zero_pack();
    }
    if (is_one(alpha) && !(IS_COMPLEX && conjugate_a)) {
        return stored;
    }
    const numbers values = conjugate_all_if(conjugate_a, widen_pack(stored));
    return narrow_pack(is_one(alpha) ? values : multiply_all(alpha, values));
}

#endif
