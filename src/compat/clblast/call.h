/* What the entry points call. */
#ifndef COMPAT_CLBLAST_CALL_H
#define COMPAT_CLBLAST_CALL_H

#include "compat/clblast/handles.h"
#include "compat/routine.h"

/* std::complex<float> and std::complex<double> are passed as these are. */
typedef struct clblast_complex_single {
    float real, imaginary;
} clblast_complex_single;
typedef struct clblast_complex_double {
    double real, imaginary;
} clblast_complex_double;

enum {
    CLBLAST_FLIPPED_WINDOW = 152 /* the kernel mode of a true convolution */
};

/* The arrays of a batch whose members have their own scalars and offsets. */
typedef struct clblast_batch {
    const void *alpha, *beta;
    const size_t *offsets[3]; /* for each operand */
} clblast_batch;

/* No buffer is as large as INT64_MAX, so the checks refuse it. */
static inline int64_t clblast_size(size_t size) {
    return size < INT64_MAX ? (int64_t)size : INT64_MAX;
}

/* The precision of an element's real part. */
static inline hone_precision clblast_real(hone_precision precision) {
    return precision == HONE_COMPLEX_SINGLE   ? HONE_SINGLE
           : precision == HONE_COMPLEX_DOUBLE ? HONE_DOUBLE
                                              : precision;
}

/* Element `index` of an array in that precision. */
hone_scalar clblast_scalar(hone_precision precision, const void *array, size_t index);

/* `batch` and `event` may be NULL. */
clblast_status clblast_run(compat_call *call, const clblast_batch *batch,
                           const cl_command_queue *queue, cl_event *event);

clblast_status clblast_temporary_bytes(hone_precision precision, const cl_command_queue *queue,
                                       size_t *bytes);

/* Every routine in each of its precisions, up to one that is NULL. */
typedef struct clblast_variant {
    const compat_routine *routine;
    hone_precision precision;
} clblast_variant;
extern const clblast_variant clblast_variants[];

#endif
