/* The real and imaginary parts of a number, and exact scaling by powers of two. */
#ifndef HONE_BLAS_COMPLEX_PARTS_H
#define HONE_BLAS_COMPLEX_PARTS_H

#include "number.h"

#if IS_COMPLEX
typedef real real_element;
#define REAL_PART(value) ((value).x)
#define IMAGINARY_PART(value) ((value).y)
#define NARROW_REAL(value) (value)
#else
typedef element real_element;
#define REAL_PART(value) (value)
#define IMAGINARY_PART(value) ((real)0)
#define NARROW_REAL(value) narrow(value)
#endif

#if PRECISION == 64 || PRECISION == 6464
typedef uint64_t real_bits;
#define FRACTION_BITS 52
#define BIAS 1023
#else
typedef uint32_t real_bits;
#define FRACTION_BITS 23
#define BIAS 127
#endif

typedef union real_view {
    real value;
    real_bits bits;
} real_view;

/* 2^exponent: 0 from -BIAS down, and infinite at BIAS + 1. */
INLINE real power_of_two(int exponent) {
    real_view power;
    power.bits = (real_bits)(exponent > -BIAS ? exponent + BIAS : 0) << FRACTION_BITS;
    return power.value;
}

#define INFINITE power_of_two(BIAS + 1)
#define LEAST_EXPONENT (1 - BIAS)

/* A magnitude's binary exponent, clamped so that 2^exponent and its inverse are both normal. */
INLINE int exponent_of(real magnitude) {
    real_view given;
    given.value = magnitude;
    const int exponent = (int)(given.bits >> FRACTION_BITS) - BIAS;
    return min(max(exponent, LEAST_EXPONENT), BIAS - 1);
}

INLINE number scale(real factor, number x) {
    return make_number(factor * REAL_PART(x), factor * IMAGINARY_PART(x));
}

INLINE real largest_part(number x) {
    return IS_COMPLEX ? fmax(fabs(REAL_PART(x)), fabs(IMAGINARY_PART(x))) : fabs(REAL_PART(x));
}

INLINE real squared_length(number x) {
    const real square = REAL_PART(x) * REAL_PART(x);
    return IS_COMPLEX ? square + IMAGINARY_PART(x) * IMAGINARY_PART(x) : square;
}

#endif
