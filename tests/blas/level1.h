/* What the tests of reductions, rotations and elementwise routines share. */
#ifndef BLAS_TEST_LEVEL1_H
#define BLAS_TEST_LEVEL1_H

#include "cases.h"

#include "problem/element_type.h"

#include <float.h>

static inline hone_precision real_precision(hone_precision precision) {
    return !precision_is_complex(precision) ? precision
           : precision_is_double(precision) ? HONE_DOUBLE
                                            : HONE_SINGLE;
}

static inline hone_place place_of(const operand *given) {
    return (hone_place){given->vector.buffer, given->vector.offset};
}

/* The host's copy of element i of n. */
static inline exact *element(const operand *vector, int n, int i) {
    return &vector->values[(ptrdiff_t)(vector->step < 0 ? i - (n - 1) : i) * vector->step];
}

static inline element_type part_type(hone_precision precision) {
    return (element_type){ELEMENT_REAL, precision_bytes(real_precision(precision)), 1};
}

/* Rounds it, and sets it on the host and the device. */
static inline void set_element(operand *vector, int n, int i, exact content) {
    const element_type type = part_type(vector->precision);
    const size_t bytes = precision_bytes(vector->precision);
    exact *kept = element(vector, n, i);
    double parts[2];
    element_store_real(type, parts, 0, creal(content));
    element_store_real(type, parts, 1, bytes > type.bytes ? cimag(content) : 0);
    *kept = CMPLX(element_load(type, parts, 0), element_load(type, parts, 1));
    assert_ok(hone_buffer_write(vector->queue, vector->vector.buffer,
                                (size_t)(kept - vector->whole) * bytes, parts, bytes));
}

/* The device's copy of an element of a vector whose increment is 1. */
static inline exact get_element(const operand *vector, int i) {
    const element_type type = part_type(vector->precision);
    const size_t bytes = precision_bytes(vector->precision);
    double parts[2] = {0};
    assert_ok(hone_buffer_read(vector->queue, vector->vector.buffer,
                               (size_t)(vector->vector.offset + i) * bytes, parts, bytes));
    return CMPLX(element_load(type, parts, 0), element_load(type, parts, 1));
}

static inline operand dense_vector(const trial *run, hone_precision precision, int length) {
    return random_vector(run->queue, precision, length, 1, run->tidy, run->random);
}

static inline operand vector_from(const trial *run, int length, const exact *content) {
    operand made = any_vector(run, length);
    for (int i = 0; i < length; i++) {
        set_element(&made, length, i, content[i]);
    }
    return made;
}

/* Every element is within so many roundings of its own size from the host's, and the guards hold.
 * Releases the operand. */
static inline void assert_relative(operand *checked, int length, double roundings) {
    const bool half = checked->precision == HONE_HALF;
    const bool twice = precision_is_double(checked->precision);
    const double error = roundings * (twice ? DBL_EPSILON : FLT_EPSILON) + (half ? 0x1p-11 : 0);
    const double least = half ? 0x1p-24 : twice ? DBL_TRUE_MIN : FLT_TRUE_MIN;
    for (int i = 0; i < length; i++) {
        const exact got = get_element(checked, i), right = checked->values[i];
        if (isfinite(cabs(right)) && cabs(got - right) <= error * cabs(right) + least) {
            checked->values[i] = got;
        }
    }
    assert_operand(checked, 0);
}

#endif
