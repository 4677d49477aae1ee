/* Products with a scalar such as alpha or beta. A real scalar multiplies each part on its own,
 * since a complex product would turn an infinity in one part into a NaN in the other. */
#ifndef HONE_BLAS_SCALAR_PRODUCT_H
#define HONE_BLAS_SCALAR_PRODUCT_H

#include "number.h"

#if IS_COMPLEX
/* A select for each part takes fewer registers than a branch. */
INLINE number add_imaginary_terms(number factor, number x, number sum) {
    const real real_part = sum.x - factor.y * x.y, imaginary_part = sum.y + factor.y * x.x;
    return make_number(factor.y == 0 ? sum.x : real_part, factor.y == 0 ? sum.y : imaginary_part);
}

INLINE number weighted(number factor, number x) {
    return add_imaginary_terms(factor, x, make_number(factor.x * x.x, factor.x * x.y));
}

INLINE number add_weighted(number factor, number x, number sum) {
    return add_imaginary_terms(factor, x,
                               make_number(sum.x + factor.x * x.x, sum.y + factor.x * x.y));
}
#else
#define weighted multiply
#define add_weighted multiply_add
#endif

#endif
