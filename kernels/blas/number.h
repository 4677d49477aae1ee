/* The five precisions. PRECISION is 16, 32, 64, 3232 or 6464.
 *
 * An `element` is what memory holds, a `number` what arithmetic is done in, and a `real` one part
 * of a number. Half is a bit pattern in memory, so no device needs half arithmetic. */
#ifndef HONE_BLAS_NUMBER_H
#define HONE_BLAS_NUMBER_H

#include <hone/kernel.h>

/* Mesa's compiler does not count the copy of a structure as a read. Once it has inlined and
 * unrolled, it drops stores to members as dead, unless they are volatile. */
#ifdef HONE_RUSTICL
#pragma clang diagnostic ignored "-Wincompatible-pointer-types-discards-qualifiers"
#define struct volatile struct
#define union volatile union
#endif

#define IS_COMPLEX (PRECISION > 64)

/* NVIDIA's OpenCL takes inline PTX too. */
#if HONE_CUDA || defined(__NV_CL_C_VERSION)
#define HAS_PTX 1
#else
#define HAS_PTX 0
#endif

#if PRECISION == 64 || PRECISION == 6464
#if HONE_OPENCL && !defined(cl_khr_fp64)
#error "no double precision"
#endif
#define REAL double
#define REAL_PAIR double2
#else
#define REAL float
#define REAL_PAIR float2
#endif
typedef REAL real;

#if IS_COMPLEX
typedef REAL_PAIR number;

INLINE number make_number(real real_part, real imaginary_part) {
    return MAKE_VECTOR(REAL_PAIR, real_part, imaginary_part);
}

INLINE number conjugate(number x) {
    return make_number(x.x, -x.y);
}

INLINE bool is_zero(number x) {
    return x.x == 0 && x.y == 0;
}

INLINE number add(number x, number y) {
    return make_number(x.x + y.x, x.y + y.y);
}

INLINE number multiply(number x, number y) {
    return make_number(x.x * y.x - x.y * y.y, x.x * y.y + x.y * y.x);
}

INLINE number multiply_add(number x, number y, number sum) {
    return make_number(sum.x + x.x * y.x - x.y * y.y, sum.y + x.x * y.y + x.y * y.x);
}
#else
typedef real number;

INLINE number make_number(real real_part, real imaginary_part) {
    return real_part;
}

INLINE number conjugate(number x) {
    return x;
}

INLINE bool is_zero(number x) {
    return x == 0;
}

INLINE number add(number x, number y) {
    return x + y;
}

INLINE number multiply(number x, number y) {
    return x * y;
}

INLINE number multiply_add(number x, number y, number sum) {
    return sum + x * y;
}
#endif

#define ZERO make_number(0, 0)

#if PRECISION == 16
typedef uint16_t element;
#define ELEMENT_BYTES 2

INLINE number widen(element bits) {
#if HAS_PTX
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
#else
    return vload_half(0, (const half *)&bits);
#endif
}

INLINE element narrow(number value) {
    element bits;
#if HAS_PTX
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
#else
    vstore_half(value, 0, (half *)&bits);
#endif
    return bits;
}
#else
typedef number element;
#define ELEMENT_BYTES (PRECISION == 32 ? 4 : PRECISION == 6464 ? 16 : 8)

INLINE number widen(element stored) {
    return stored;
}

INLINE element narrow(number value) {
    return value;
}
#endif

#define NUMBER_BYTES (PRECISION == 16 ? 4 : ELEMENT_BYTES)

#endif
