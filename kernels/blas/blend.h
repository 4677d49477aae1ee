/* The last step of a product with a stored matrix. */
#ifndef HONE_BLAS_BLEND_H
#define HONE_BLAS_BLEND_H

#include "factor.h"

INLINE number scaled(number factor, number x) {
    return is_zero(add(factor, make_number(-1, 0))) ? x : weighted(factor, x);
}

INLINE void blend(number alpha, number sum, number beta, GLOBAL element *y) {
    sum = scaled(alpha, sum);
    *y = narrow(is_zero(beta) ? sum : add(sum, scaled(beta, widen(*y))));
}

#endif
