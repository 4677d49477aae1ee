/* The partial result of a reduction in reduce.cl, how elements are added to it, and how two are
 * merged. */
#ifndef HONE_BLAS_REDUCE_STATE_H
#define HONE_BLAS_REDUCE_STATE_H

#include "complex_parts.h"
#include "pack.h"

/* As src/blas/reduce.c numbers them. */
#define NRM2 0
#define ASUM 1
#define SUM 2
#define AMAX 3
#define AMIN 4
#define MAX 5
#define MIN 6

#define IS_SEARCH(operation) ((operation) >= AMAX)

#define RUN (GROUP * PACK)
#define NARROW_RUNS 1

/* nrm2: the sum of the squares is value * 4^tag, where 2^tag is about the largest part.
 * asum and sum: the value.
 * A search: the largest key, and its first index. amin and min negate their keys. */
typedef struct reduce_state {
    real value;
    int64_t tag;
} reduce_state;

INLINE reduce_state make_state(real value, int64_t tag) {
    reduce_state made;
    made.value = value;
    made.tag = tag;
    return made;
}

INLINE reduce_state initial_state(int operation) {
    return IS_SEARCH(operation) ? make_state(-INFINITE, 0) : make_state(0, LEAST_EXPONENT);
}

/* The functions below take a work-item's RUNS(wide) packs. They work lane by lane, and then reduce
 * across the lanes as a tree, which a CPU does with vector instructions. */
#define EACH_LANE(i) UNROLLED for (int i = 0; i < PACK; i++)
#define TREE_REDUCE(i, reach)                                                                      \
    UNROLLED for (int reach = PACK / 2; reach > 0; reach /= 2) EACH_LANE(i) if (i < reach)

typedef struct terms {
    real at[PACK];
} terms;

INLINE terms equal_terms(real value) {
    terms made;
    EACH_LANE(i) {
        made.at[i] = value;
    }
    return made;
}

/* The maximum. A NaN in `next` is ignored. */
INLINE real larger(real so_far, real next) {
#if CPU
    return next > so_far ? next : so_far; /* one instruction there, which fmax is not */
#else
    return fmax(so_far, next);
#endif
}

INLINE real total(terms given) {
    TREE_REDUCE(i, reach) {
        given.at[i] += given.at[i + reach];
    }
    return given.at[0];
}

INLINE real largest(terms given) {
    TREE_REDUCE(i, reach) {
        given.at[i] = larger(given.at[i], given.at[i + reach]);
    }
    return given.at[0];
}

INLINE real sum_of_parts(bool absolute, number x) {
    const real first = absolute ? fabs(REAL_PART(x)) : REAL_PART(x);
    return IS_COMPLEX ? first + (absolute ? fabs(IMAGINARY_PART(x)) : IMAGINARY_PART(x)) : first;
}

INLINE real squares_at(int exponent, reduce_state squares) {
    return squares.value * power_of_two(2 * ((int)squares.tag - exponent));
}

INLINE reduce_state add_squares(bool wide, reduce_state state, const numbers *values) {
    terms sizes = equal_terms(0), sums = equal_terms(0);
    EACH_RUN(u, wide) EACH_LANE(i) {
        sizes.at[i] = larger(sizes.at[i], largest_part(values[u].at[i]));
    }
    const int exponent = max((int)state.tag, exponent_of(largest(sizes)));
    EACH_RUN(u, wide) EACH_LANE(i) {
        sums.at[i] += squared_length(scale(power_of_two(-exponent), values[u].at[i]));
    }
    return make_state(squares_at(exponent, state) + total(sums), exponent);
}

INLINE reduce_state add_parts(bool wide, bool absolute, reduce_state state, const numbers *values) {
    terms sums = equal_terms(0);
    EACH_RUN(u, wide) EACH_LANE(i) {
        sums.at[i] += sum_of_parts(absolute, values[u].at[i]);
    }
    return make_state(state.value + total(sums), state.tag);
}

INLINE real key_of(int operation, number x) {
    const real sign = operation == AMAX || operation == MAX ? 1 : -1;
    return sign * (operation <= AMIN ? sum_of_parts(true, x) : REAL_PART(x));
}

/* `mine` is the first pack's share. These elements come after all those in `state`. */
INLINE reduce_state search(bool wide, int operation, reduce_state state, const numbers *values,
                           share mine) {
    terms keys[UNROLL], tops = equal_terms(-INFINITE);
    EACH_RUN(u, wide) EACH_LANE(i) {
        const bool held = holds(further(mine, u * RUN), wide ? 0 : i); /* wide packs are whole */
        keys[u].at[i] = key_of(operation, values[u].at[i]) + (held ? 0 : -INFINITE);
        tops.at[i] = larger(tops.at[i], keys[u].at[i]);
    }
    const real best = largest(tops);
    if (best > state.value) {
        int first = 0;
        EACH_RUN(u, wide) EACH_LANE(i) {
            const int run = RUNS(wide) - 1 - u, lane = PACK - 1 - i;
            first = keys[run].at[lane] == best ? run * RUN + lane * mine.gap : first;
        }
        state = make_state(best, mine.first + first);
    }
    /* As in reference BLAS, a NaN in the first element is the answer. */
    const bool settled = mine.first == 0 && isnan(keys[0].at[0]);
    return make_state(settled ? INFINITE : state.value, settled ? 0 : state.tag);
}

INLINE reduce_state merge(int operation, reduce_state a, reduce_state b) {
    if (IS_SEARCH(operation)) {
        const bool second = b.value > a.value || (b.value == a.value && b.tag < a.tag);
        return make_state(second ? b.value : a.value, second ? b.tag : a.tag);
    }
    const int exponent = max((int)a.tag, (int)b.tag); /* asum and sum keep theirs equal */
    return make_state(squares_at(exponent, a) + squares_at(exponent, b), exponent);
}

#endif
