/* What a reduction knows of some elements, and how that grows by a pack or by another tally. */
#ifndef HONE_BLAS_TALLY_H
#define HONE_BLAS_TALLY_H

#include "pack.h"
#include "parts.h"

/* As src/blas/reduce.c numbers them. */
#define NRM2 0
#define ASUM 1
#define SUM 2
#define AMAX 3
#define AMIN 4
#define MAX 5
#define MIN 6

#define IS_SEARCH(operation) ((operation) >= AMAX)

/* nrm2: the sum of the squares is value * 4^tag, where 2^tag is about the largest part.
 * asum and sum: the value.
 * A search: the largest key, and its first index. amin and min negate their keys. */
typedef struct tally {
    real value;
    int64_t tag;
} tally;

INLINE tally make_tally(real value, int64_t tag) {
    tally made;
    made.value = value;
    made.tag = tag;
    return made;
}

INLINE tally empty_tally(int operation) {
    return IS_SEARCH(operation) ? make_tally(-INFINITE, 0) : make_tally(0, LEAST_EXPONENT);
}

/* Sums or maxima of PACK terms go by halves, which a CPU does in its vectors. */
#define BY_HALVES(i, reach)                                                                        \
    UNROLLED for (int reach = PACK / 2; reach > 0; reach /= 2)                                     \
        UNROLLED for (int i = 0; i < PACK / 2; i++) if (i < reach)
#define EACH_ELEMENT(i) UNROLLED for (int i = 0; i < PACK; i++)

typedef struct terms {
    real at[PACK];
} terms;

INLINE real total(terms given) {
    BY_HALVES(i, reach) {
        given.at[i] += given.at[i + reach];
    }
    return given.at[0];
}

/* It passes over NaNs. */
INLINE real largest(terms given) {
    BY_HALVES(i, reach) {
        given.at[i] = fmax(given.at[i], given.at[i + reach]);
    }
    return given.at[0];
}

INLINE real sum_of_parts(bool absolute, number x) {
    const real first = absolute ? fabs(REAL_PART(x)) : REAL_PART(x);
    return IS_COMPLEX ? first + (absolute ? fabs(IMAGINARY_PART(x)) : IMAGINARY_PART(x)) : first;
}

INLINE real squares_at(int exponent, tally squares) {
    return squares.value * power_of_two(2 * ((int)squares.tag - exponent));
}

INLINE tally add_squares(tally known, numbers values) {
    terms each;
    EACH_ELEMENT(i) {
        each.at[i] = largest_part(values.at[i]);
    }
    const int exponent = max((int)known.tag, exponent_of(largest(each)));
    EACH_ELEMENT(i) {
        each.at[i] = squared_length(scale(power_of_two(-exponent), values.at[i]));
    }
    return make_tally(squares_at(exponent, known) + total(each), exponent);
}

INLINE tally add_parts(bool absolute, tally known, numbers values) {
    terms each;
    EACH_ELEMENT(i) {
        each.at[i] = sum_of_parts(absolute, values.at[i]);
    }
    return make_tally(known.value + total(each), known.tag);
}

/* A wide share is whole or empty. Its elements come after all those that are known. */
INLINE tally search(bool wide, int operation, tally known, numbers values, share mine) {
    const real sign = operation == AMAX || operation == MAX ? 1 : -1;
    terms keys;
    EACH_ELEMENT(i) {
        const number x = values.at[i];
        const real key = sign * (operation <= AMIN ? sum_of_parts(true, x) : REAL_PART(x));
        keys.at[i] = wide || holds(mine, i) ? key : -INFINITE;
    }
    /* In reference BLAS nothing displaces a NaN that comes first. */
    if (mine.first == 0 && isnan(keys.at[0])) {
        return make_tally(INFINITE, 0);
    }
    const real best = largest(keys);
    if (holds(mine, 0) && best > known.value) {
        int first = 0;
        EACH_ELEMENT(i) {
            first = keys.at[PACK - 1 - i] == best ? PACK - 1 - i : first;
        }
        return make_tally(best, mine.first + first * mine.gap);
    }
    return known;
}

INLINE tally merge(int operation, tally a, tally b) {
    if (IS_SEARCH(operation)) {
        const bool second = b.value > a.value || (b.value == a.value && b.tag < a.tag);
        return make_tally(second ? b.value : a.value, second ? b.tag : a.tag);
    }
    const int exponent = max((int)a.tag, (int)b.tag); /* asum and sum keep theirs equal */
    return make_tally(squares_at(exponent, a) + squares_at(exponent, b), exponent);
}

#endif
