#include "peers.h"

#include <CL/cl_platform.h>

/* A buffer, an offset, and an increment or leading dimension. */
#define OPERAND void *, size_t, size_t
#define QUEUE void **, void **
#define GEMM_CALL(scalar)                                                                          \
    int (*)(hone_layout, hone_transpose, hone_transpose, size_t, size_t, size_t, scalar, OPERAND,  \
            OPERAND, scalar, OPERAND, QUEUE)
#define SYMV_CALL(scalar)                                                                          \
    int (*)(hone_layout, hone_triangle, size_t, scalar, OPERAND, OPERAND, scalar, OPERAND, QUEUE)
#define SYMM_CALL(scalar)                                                                          \
    int (*)(hone_layout, hone_side, hone_triangle, size_t, size_t, scalar, OPERAND, OPERAND,       \
            scalar, OPERAND, QUEUE)
#define SYRK_CALL(scalar)                                                                          \
    int (*)(hone_layout, hone_triangle, hone_transpose, size_t, size_t, scalar, OPERAND, scalar,   \
            OPERAND, QUEUE)
#define TRMM_CALL(scalar)                                                                          \
    int (*)(hone_layout, hone_side, hone_triangle, hone_transpose, hone_diagonal, size_t, size_t,  \
            scalar, OPERAND, OPERAND, QUEUE)
#define CALL_REAL(type, ...)                                                                       \
    (task->precision == HONE_DOUBLE                                                                \
         ? ((type(double))self->function)(HONE_COLUMN_MAJOR, __VA_ARGS__, queue, NULL)             \
         : ((type(float))self->function)(HONE_COLUMN_MAJOR, __VA_ARGS__, queue, NULL))
typedef int axpy_call(size_t, float, OPERAND, OPERAND, QUEUE);
typedef int dot_call(size_t, void *, size_t, OPERAND, OPERAND, QUEUE);
typedef int reduce_call(size_t, void *, size_t, OPERAND, QUEUE);
typedef int trmv_call(hone_layout, hone_triangle, hone_transpose, hone_diagonal, size_t, OPERAND,
                      OPERAND, QUEUE);
typedef int gemv_call(hone_layout, hone_transpose, size_t, size_t, float, OPERAND, OPERAND, float,
                      OPERAND, QUEUE);
typedef int ger_call(hone_layout, size_t, size_t, float, OPERAND, OPERAND, OPERAND, QUEUE);
typedef int copy_call(hone_layout, hone_transpose, size_t, size_t, float, OPERAND, OPERAND, QUEUE);
typedef int strided_call(hone_layout, hone_transpose, hone_transpose, size_t, size_t, size_t, float,
                         OPERAND, size_t, OPERAND, size_t, float, OPERAND, size_t, size_t, QUEUE);

static hone_status open_clblast(peer *self, const hone_device *device) {
    self->file = "libclblast.so.1";
    TRY(peer_load(self->file, "CLBlastSgemm", &self->function));
    return peer_create_queue(self, device, HONE_BACKEND_OPENCL);
}

static hone_status prepare(peer *self, const blas_task *task) {
    const char *const names[TASK_ROUTINES] = {
        [TASK_TRANSPOSE] = "omatcopy", [TASK_GEMM] = task->batch > 1 ? "gemmStridedBatched" : NULL};
    if (task->precision == HONE_HALF) {
        return FAIL(HONE_ERROR_NOT_FOUND, "it does not sum half precision in single");
    }
    const bool in_double = task->routine > TASK_GEMM || task->routine == TASK_SYMV ||
                           task_is_triangular(task) || task_reduces(task);
    if (task->precision != HONE_SINGLE && !(task->precision == HONE_DOUBLE && in_double) &&
        (task->routine != TASK_GEMM || task->batch > 1)) {
        return FAIL(HONE_ERROR_NOT_FOUND, "this routine is not compared in this precision");
    }
    return peer_load_routine(self, task->routine == TASK_AMAX ? "CLBlasti" : "CLBlast", "HSDCZ",
                             task->precision,
                             names[task->routine] ? names[task->routine] : task_name(task));
}

static int multiply(const peer *self, const blas_task *task, void *const at[3], void **queue) {
    const size_t m = (size_t)task->m, n = (size_t)task->n, k = (size_t)task->k;
    const size_t lda = (size_t)task_leading_a(task), ldb = (size_t)task_leading_b(task);
    const hone_transpose op_a = task_op(task->transpose_a), op_b = task_op(task->transpose_b);
    if (task->batch > 1) {
        return ((strided_call *)self->function)(HONE_COLUMN_MAJOR, op_a, op_b, m, n, k, 1, at[0], 0,
                                                lda, m * k, at[1], 0, ldb, k * n, 0, at[2], 0, m,
                                                m * n, (size_t)task->batch, queue, NULL);
    }
#define GEMM(scalar, one, zero)                                                                    \
    ((GEMM_CALL(scalar))self->function)(HONE_COLUMN_MAJOR, op_a, op_b, m, n, k, one, at[0], 0,     \
                                        lda, at[1], 0, ldb, zero, at[2], 0, m, queue, NULL)
    switch (task->precision) {
    case HONE_DOUBLE:
        return GEMM(double, 1, 0);
    case HONE_COMPLEX_SINGLE:
        return GEMM(cl_float2, (cl_float2){{1}}, (cl_float2){{0}});
    case HONE_COMPLEX_DOUBLE:
        return GEMM(cl_double2, (cl_double2){{1}}, (cl_double2){{0}});
    default:
        return GEMM(float, 1, 0);
    }
}

static int dispatch(const peer *self, const blas_task *task, void *const at[3], void **queue) {
    const size_t m = (size_t)task->m, n = (size_t)task->n;
    const bool turns = task->routine == TASK_TRANSPOSE;
    const hone_triangle triangle = task_triangle(task);
    const hone_transpose op = task_op(task->transpose_a);
    switch (task->routine) {
    case TASK_AXPY:
        return ((axpy_call *)self->function)(m, 1, at[0], 0, 1, at[1], 0, 1, queue, NULL);
    case TASK_DOT:
        return ((dot_call *)self->function)(m, at[2], 0, at[0], 0, 1, at[1], 0, 1, queue, NULL);
    case TASK_GEMV:
        return ((gemv_call *)self->function)(HONE_COLUMN_MAJOR, op, m, n, 1, at[0], 0, m, at[1], 0,
                                             1, 0, at[2], 0, 1, queue, NULL);
    case TASK_GER:
        return ((ger_call *)self->function)(HONE_COLUMN_MAJOR, m, n, 1, at[0], 0, 1, at[1], 0, 1,
                                            at[2], 0, m, queue, NULL);
    case TASK_COPY:
    case TASK_TRANSPOSE:
        return ((copy_call *)self->function)(HONE_COLUMN_MAJOR, task_op(turns), m, n, 1, at[0], 0,
                                             m, at[1], 0, turns ? n : m, queue, NULL);
    case TASK_NRM2:
    case TASK_ASUM:
    case TASK_AMAX:
        return ((reduce_call *)self->function)(m, at[1], 0, at[0], 0, 1, queue, NULL);
    case TASK_SYMV:
        return CALL_REAL(SYMV_CALL, triangle, m, 1, at[0], 0, m, at[1], 0, 1, 0, at[2], 0, 1);
    case TASK_TRMV:
    case TASK_TRSV:
        return ((trmv_call *)self->function)(HONE_COLUMN_MAJOR, triangle, op, HONE_NON_UNIT, m,
                                             at[0], 0, m, at[1], 0, 1, queue, NULL);
    case TASK_SYMM:
        return CALL_REAL(SYMM_CALL, HONE_LEFT, triangle, m, n, 1, at[0], 0, m, at[1], 0, m, 0,
                         at[2], 0, m);
    case TASK_SYRK:
        return CALL_REAL(SYRK_CALL, triangle, op, m, n, 1, at[0], 0, (size_t)task_leading_a(task),
                         0, at[1], 0, m);
    case TASK_TRMM:
    case TASK_TRSM:
        return CALL_REAL(TRMM_CALL, HONE_LEFT, triangle, op, HONE_NON_UNIT, m, n, 1, at[0], 0, m,
                         at[1], 0, m);
    default:
        return multiply(self, task, at, queue);
    }
}

static hone_status call(const peer *self, const blas_task *task, const task_operands *operands) {
    void *queue = hone_queue_native(self->queue);
    return peer_check(self, dispatch(self, task, operands->natives, &queue));
}

const peer_library peer_clblast = {"clblast", open_clblast, prepare, call, NULL, 0};
