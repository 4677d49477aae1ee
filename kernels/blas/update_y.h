/* y = alpha * sum + beta * y: the last step of gbmv and symv. A beta of 0 does not read y. */
#ifndef HONE_BLAS_UPDATE_Y_H
#define HONE_BLAS_UPDATE_Y_H

#include "scalar_product.h"

INLINE number scaled(number factor, number x) {
    return is_zero(add(factor, make_number(-1, 0))) ? x : weighted(factor, x);
}

INLINE void blend(number alpha, number sum, number beta, GLOBAL element *y) {
    sum = scaled(alpha, sum);
    *y = narrow(is_zero(beta) ? sum : add(sum, scaled(beta, widen(*y))));
}

#endif
