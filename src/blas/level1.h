/* What the routines on vectors share. */
#ifndef BLAS_LEVEL1_H
#define BLAS_LEVEL1_H

#include "blas/check_arguments.h"
#include "blas/operands.h"

enum {
    ROTATION_PARAMETERS = 5 /* of rotm and rotmg */
};

typedef struct vector_pair {
    int64_t n;
    hone_vector x, y;
} vector_pair;

static inline hone_status check_pair(const blas_call *call, vector_pair pair) {
    TRY(check_size(call, "n", pair.n));
    TRY(check_vector(call, "x", pair.x, pair.n));
    return check_vector(call, "y", pair.y, pair.n);
}

static inline hone_status check_written(const blas_call *call, const char *name, hone_vector vector,
                                        int64_t n) {
    return n > 1 ? check_increment(call, name, vector) : HONE_OK;
}

static inline vector_pair pair_for_kernel(vector_pair pair) {
    /* Two vectors that both run backwards pair up the same way forwards, which is faster. */
    if (pair.x.increment == -1 && pair.y.increment == -1) {
        pair.x.increment = pair.y.increment = 1;
    }
    return (vector_pair){pair.n, from_first(pair.x, pair.n), from_first(pair.y, pair.n)};
}

/* For a routine that has no complex form. */
static inline hone_status check_not_complex(const blas_call *call) {
    return precision_is_complex(call->precision)
               ? REFUSE(call, "precision is complex, and must be %s", "real")
               : HONE_OK;
}

/* The same call, for an operand that holds real numbers in every precision. */
static inline blas_call with_real_parts(const blas_call *call) {
    const hone_precision part = precision_is_double(call->precision) ? HONE_DOUBLE : HONE_SINGLE;
    return precision_is_complex(call->precision) ? call_in(call, part) : *call;
}

#endif
