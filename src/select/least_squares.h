/* Least squares with few coefficients, none negative. */
#ifndef SELECT_LEAST_SQUARES_H
#define SELECT_LEAST_SQUARES_H

#include "base/error.h"

typedef struct least_squares {
    size_t rows, columns;
    const double *matrix; /* column after column */
    const double *target;
    size_t most; /* coefficients that are not 0 */
    const double
        *least_gain; /* for each column, the share of the squared error that it must save */
} least_squares;

/* Gives a coefficient for each column, and the sum of the squared errors. */
hone_status least_squares_solve(const least_squares *problem, double *coefficients, double *error);

#endif
