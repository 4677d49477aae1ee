/* The cases of the suite blas. */
#ifndef HONE_BENCH_BLAS_CASES_H
#define HONE_BENCH_BLAS_CASES_H

#include <hone/device.h>

/* What a case counts towards. */
enum {
    GROUP_CORE = 1,    /* the usual measures of a BLAS */
    GROUP_MEMORY = 2,  /* large, and bound by memory */
    GROUP_UNTUNED = 4, /* shapes that no shipped tuning holds */
    GROUP_FURTHER = 8  /* symmetric and triangular routines, and reductions */
};

typedef struct blas_case {
    const char *name;
    unsigned groups;
} blas_case;

/* Ends with a NULL name. */
const blas_case *blas_cases_for(const hone_device *device);

#endif
