/* One call of a BLAS routine, as the benchmarks describe it. */
#ifndef PEERS_TASK_H
#define PEERS_TASK_H

#include "base/error.h"

#include <hone/blas.h>

/* Each with its operands. The last one is written. */
typedef enum task_routine {
    TASK_AXPY,      /* x, y, of length m */
    TASK_DOT,       /* x, y, result */
    TASK_NRM2,      /* x, result */
    TASK_ASUM,      /* likewise */
    TASK_AMAX,      /* likewise */
    TASK_GEMV,      /* A (m by n), x, y */
    TASK_SYMV,      /* A (m by m), x, y */
    TASK_TRMV,      /* A (m by m), x */
    TASK_TRSV,      /* likewise */
    TASK_GER,       /* x, y, A */
    TASK_COPY,      /* A, B */
    TASK_TRANSPOSE, /* A, B */
    TASK_GEMM,      /* A, B, C; this and the later ones count operations, not bytes */
    TASK_SYMM,      /* A (m by m), B (m by n), C */
    TASK_SYRK,      /* op(A) (m by n), C */
    TASK_TRMM,      /* A (m by m), B (m by n) */
    TASK_TRSM,      /* likewise */
    TASK_ROUTINES
} task_routine;

/* The operands are dense and column-major, alpha is 1, beta 0, and a square A is on the left.
 * Unused extents are 1. */
typedef struct blas_task {
    task_routine routine;
    hone_precision precision;
    int m, n, k, batch;
    bool transpose_a, transpose_b, upper;
} blas_task;

enum {
    TASK_PRECISIONS = 5
};

/* The letter that a name starts with, and the precision that it stands for. */
extern const char task_letters[TASK_PRECISIONS + 1];
extern const hone_precision task_precisions[TASK_PRECISIONS];

/* Reads a name such as "sgemm 64x32x16 NT batch 8". */
hone_status task_parse(const char *name, blas_task *task);

/* Such as "gemv". */
const char *task_name(const blas_task *task);

/* Of each operand; 0 for a third that it lacks. */
void task_count_elements(const blas_task *task, size_t elements[3]);

/* The floating-point operations that it needs, or before TASK_GEMM the bytes that it must move. */
double task_work(const blas_task *task);

static inline bool task_reduces(const blas_task *task) {
    return task->routine >= TASK_DOT && task->routine <= TASK_AMAX;
}

static inline bool task_is_triangular(const blas_task *task) {
    return task->routine == TASK_TRMV || task->routine == TASK_TRSV || task->routine >= TASK_TRMM;
}

static inline int task_leading_a(const blas_task *task) {
    return !task->transpose_a           ? task->m
           : task->routine == TASK_GEMM ? task->k
           : task->routine == TASK_SYRK ? task->n
                                        : task->m;
}

static inline int task_leading_b(const blas_task *task) {
    return task->transpose_b ? task->n : task->k;
}

static inline hone_transpose task_op(bool transposed) {
    return transposed ? HONE_TRANSPOSE : HONE_NO_TRANSPOSE;
}

static inline hone_triangle task_triangle(const blas_task *task) {
    return task->upper ? HONE_UPPER : HONE_LOWER;
}

#endif
