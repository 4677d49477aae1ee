/* Division by a precomputed reciprocal, for the triangular solvers, where each quotient is on the
 * critical path. */
#ifndef HONE_BLAS_DIVISOR_H
#define HONE_BLAS_DIVISOR_H

#include "scalar_product.h"

/* 1 / x is scale * inverse. The power of two keeps the inverse of a huge or tiny x normal. */
typedef struct {
    number inverse;
    real scale;
} divisor;

INLINE number times(number x, real factor) {
#if IS_COMPLEX
    return make_number(x.x * factor, x.y * factor);
#else
    return x * factor;
#endif
}

INLINE number negative(number x) {
    return times(x, -1);
}

INLINE real scale_for(real size) {
    return size < 0x1p-60f ? 0x1p60f : size > 0x1p60f ? 0x1p-60f : 1;
}

INLINE divisor divisor_of(number x) {
    divisor made;
#if IS_COMPLEX
    /* Smith's method, which squares nothing. */
    const bool wide = fabs(x.x) >= fabs(x.y);
    made.scale = scale_for(fabs(wide ? x.x : x.y));
    x = times(x, made.scale);
    const real ratio = wide ? x.y / x.x : x.x / x.y;
    const real size = wide ? x.x + x.y * ratio : x.y + x.x * ratio;
    made.inverse = times(wide ? make_number(1, -ratio) : make_number(ratio, -1), 1 / size);
#else
    made.scale = scale_for(fabs(x));
    made.inverse = 1 / (x * made.scale);
#endif
    return made;
}

INLINE number quotient(number x, divisor by) {
#if IS_COMPLEX
    return weighted(by.inverse, times(x, by.scale));
#else
    return times(x, by.scale) * by.inverse;
#endif
}

#endif
