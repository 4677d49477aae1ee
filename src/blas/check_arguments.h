/* Argument checks. Each failure is HONE_ERROR_ARGUMENT, and names the routine and the argument. */
#ifndef BLAS_CHECK_ARGUMENTS_H
#define BLAS_CHECK_ARGUMENTS_H

#include "blas/call.h"

#define REFUSE(call, format, ...)                                                                  \
    FAIL(HONE_ERROR_ARGUMENT, "%s: " format, (call)->routine, __VA_ARGS__)

/* The handle, the precision and the events. It comes first, as it clears the event to return. */
hone_status check_call(const blas_call *call);

/* For a routine whose complex forms have names of their own. */
hone_status check_real(const blas_call *call);

hone_status check_layout(const blas_call *call, hone_layout layout);
hone_status check_transpose(const blas_call *call, const char *name, hone_transpose op);

hone_status check_triangle(const blas_call *call, hone_triangle triangle);
hone_status check_diagonal(const blas_call *call, hone_diagonal diagonal);
hone_status check_side(const blas_call *call, hone_side side);

/* Anything that must not be negative: a size, count, offset or stride. */
hone_status check_size(const blas_call *call, const char *name, int64_t size);

hone_status check_increment(const blas_call *call, const char *name, hone_vector vector);

/* An operand without elements needs no buffer. */
hone_status check_vector(const blas_call *call, const char *name, hone_vector vector,
                         int64_t length);

/* `count` elements without gaps. */
hone_status check_place(const blas_call *call, const char *name, hone_place place, int64_t count);

/* `rows` and `columns` are those of the matrix as stored. */
hone_status check_matrix(const blas_call *call, const char *name, hone_matrix matrix,
                         hone_layout layout, int64_t rows, int64_t columns);

/* `count` such matrices, a stride apart. Neither is negative. */
hone_status check_matrices(const blas_call *call, const char *name, hone_matrix first,
                           hone_layout layout, int64_t rows, int64_t columns, int64_t stride,
                           int64_t count);

#endif
