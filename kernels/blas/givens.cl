/* rotg and rotmg, in one work-item. */
#include "complex_parts.h"

/* Scaled by 2^-exponent, the parts of a and b have squares that fit. */
INLINE int exponent_of_both(number a, number b) {
    return exponent_of(fmax(largest_part(a), largest_part(b)));
}

INLINE number divided(number x, real divisor) {
    return make_number(REAL_PART(x) / divisor, IMAGINARY_PART(x) / divisor);
}

/* x / |x|, or 1 for 0. */
INLINE number direction(number x) {
    x = scale(power_of_two(-exponent_of(largest_part(x))), x);
    return is_zero(x) ? make_number(1, 0) : divided(x, sqrt(squared_length(x)));
}

INLINE void rotg(GLOBAL element *a, GLOBAL element *b, GLOBAL real_element *c, GLOBAL element *s) {
    const number f = widen(*a), g = widen(*b);
    const int exponent = exponent_of_both(f, g);
    const number x = scale(power_of_two(-exponent), f), y = scale(power_of_two(-exponent), g);
    const real length = sqrt(squared_length(x) + squared_length(y));
    real cosine = 1;
    number sine = ZERO;
    if (!is_zero(g)) {
#if IS_COMPLEX
        const number phase = direction(f);
        cosine = REAL_PART(multiply(conjugate(phase), x)) / length;
        sine = multiply(phase, divided(conjugate(y), length));
        *a = scale(power_of_two(exponent), scale(length, phase));
#else
        const real r = copysign(length, fabs(f) > fabs(g) ? f : g);
        cosine = f == 0 ? 0 : x / r;
        sine = f == 0 ? 1 : y / r;
        *a = narrow(f == 0 ? g : r * power_of_two(exponent));
#endif
    }
#if !IS_COMPLEX
    *b = narrow(g == 0 || fabs(f) > fabs(g) ? sine : cosine != 0 ? 1 / cosine : 1);
#endif
    *c = NARROW_REAL(cosine);
    *s = narrow(sine);
}

#if !IS_COMPLEX
/* Brings a finite weight that is not 0 between 2^-24 and 2^24, and gives the factor that makes up
 * for it in its row of H. */
INLINE real rescale(real *weight) {
    const real step = 4096, limit = step * step;
    real factor = 1;
    while (*weight != 0 && fabs(*weight) <= power_of_two(-24)) {
        *weight *= limit;
        factor *= power_of_two(-12);
    }
    while (fabs(*weight) >= limit && fabs(*weight) < INFINITE) {
        *weight *= power_of_two(-24);
        factor *= step;
    }
    return factor;
}

INLINE void rotmg(GLOBAL element *d1, GLOBAL element *d2, GLOBAL element *x1, real y,
                  GLOBAL element *parameters) {
    const real weight_x = widen(*d1), weight_y = widen(*d2), x = widen(*x1);
    const real px = weight_x * x, py = weight_y * y;
    if (!(weight_x < 0) && py == 0) {
        parameters[0] = narrow(-2);
        return;
    }
    /* H has ones on its diagonal if x outweighs y, and else 1 and -1 beside it. */
    const bool keeps_order = fabs(px * x) > fabs(py * y);
    const real h11 = keeps_order ? 1 : px / py, h12 = keeps_order ? py / px : 1;
    const real h21 = keeps_order ? -y / x : -1, h22 = keeps_order ? 1 : x / y;
    const real determinant = h11 * h22 - h12 * h21;
    if (weight_x < 0 || (keeps_order ? !(determinant > 0) : py * y < 0)) {
        parameters[0] = narrow(-1); /* there is no such rotation */
        parameters[1] = parameters[2] = parameters[3] = parameters[4] = narrow(0);
        *d1 = *d2 = *x1 = narrow(0);
        return;
    }
    real first = (keeps_order ? weight_x : weight_y) / determinant;
    real second = (keeps_order ? weight_y : weight_x) / determinant;
    const real upper = rescale(&first), lower = rescale(&second);
    const bool full = upper != 1 || lower != 1;
    *d1 = narrow(first);
    *d2 = narrow(second);
    *x1 = narrow((keeps_order ? x : y) * determinant * upper);
    parameters[0] = narrow(full ? -1 : keeps_order ? 0 : 1);
    if (full || keeps_order) {
        parameters[2] = narrow(h21 * lower);
        parameters[3] = narrow(h12 * upper);
    }
    if (full || !keeps_order) {
        parameters[1] = narrow(h11 * upper);
        parameters[4] = narrow(h22 * lower);
    }
}
#endif

/* a to d are rotg's a, b, c and s, or rotmg's d1, d2, x1 and y1. */
KERNEL FOR_GROUP(1, 1, 1)
void givens(int modified, GLOBAL element *a, int64_t a_offset, GLOBAL element *b, int64_t b_offset,
            GLOBAL real_element *c, int64_t c_offset, GLOBAL element *d, int64_t d_offset,
            GLOBAL element *parameters, int64_t parameters_offset) {
#if !IS_COMPLEX
    if (modified) {
        rotmg(a + a_offset, b + b_offset, c + c_offset, widen(d[d_offset]),
              parameters + parameters_offset);
        return;
    }
#endif
    rotg(a + a_offset, b + b_offset, c + c_offset, d + d_offset);
}
