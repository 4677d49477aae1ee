/* Through its Fortran interface, whose scalars go by address in every precision. */
#include "peers.h"

#include "blas/precision.h"
#include "device/device.h"

#include <stdio.h>
#include <stdlib.h>

typedef const void *in;
typedef void axpy_call(in, in, in, in, void *, in);
typedef float dot_call(in, in, in, in, in);
typedef float norm_call(in, in, in);
typedef int amax_call(in, in, in);
typedef void symv_call(in, in, in, in, in, in, in, in, void *, in);
typedef void trmv_call(in, in, in, in, in, in, void *, in);
typedef void symm_call(in, in, in, in, in, in, in, in, in, in, void *, in);
typedef void syrk_call(in, in, in, in, in, in, in, in, void *, in);
typedef void trmm_call(in, in, in, in, in, in, in, in, in, void *, in);
typedef void gemv_call(in, in, in, in, in, in, in, in, in, void *, in);
typedef void ger_call(in, in, in, in, in, in, in, void *, in);
typedef void copy_call(in, in, in, in, in, in, in, void *, in);
typedef void gemm_call(in, in, in, in, in, in, in, in, in, in, in, void *, in);

static hone_status open_openblas(peer *self, const hone_device *device) {
    if (!device_is_cpu(device)) {
        return FAIL(HONE_ERROR_NO_DEVICE, "it runs on CPUs only");
    }
    /* Its idle threads spin for 2 to this power of cycles, and would slow the next contender. */
    setenv("OPENBLAS_THREAD_TIMEOUT", "20", 0);
    self->file = "libopenblas.so.0";
    return peer_load(self->file, "sgemm_", &self->function);
}

static hone_status prepare(peer *self, const blas_task *task) {
    if (task_reduces(task) && task->precision != HONE_SINGLE) {
        return FAIL(HONE_ERROR_NOT_FOUND, "its reductions are compared in single precision only");
    }
    const bool is_geru = task->routine == TASK_GER && precision_is_complex(task->precision);
    char name[16];
    snprintf(name, sizeof name, "%s_",
             is_geru                           ? "geru"
             : task->routine == TASK_TRANSPOSE ? "omatcopy"
                                               : task_name(task));
    return peer_load_routine(self, task->routine == TASK_AMAX ? "i" : "", "hsdcz", task->precision,
                             name);
}

static void multiply(const peer *self, const blas_task *task, in one, in zero, void *const at[3]) {
    const size_t m = (size_t)task->m, n = (size_t)task->n, k = (size_t)task->k;
    for (size_t item = 0; item < (size_t)task->batch; item++) {
        const size_t bytes = item * precision_bytes(task->precision);
        ((gemm_call *)self->function)(task->transpose_a ? "T" : "N", task->transpose_b ? "T" : "N",
                                      &task->m, &task->n, &task->k, one,
                                      (char *)at[0] + m * k * bytes, &(int){task_leading_a(task)},
                                      (char *)at[1] + k * n * bytes, &(int){task_leading_b(task)},
                                      zero, (char *)at[2] + m * n * bytes, &task->m);
    }
}

static hone_status call(const peer *self, const blas_task *task, const task_operands *operands) {
    void *const *at = operands->natives;
    const blas_number alpha = blas_number_of(task->precision, (hone_scalar){1, 0});
    const in one = &alpha.parts, zero = (double[2]){0}, step = &(int){1};
    const in m = &task->m, n = &task->n;
    const in triangle = task->upper ? "U" : "L", op = task->transpose_a ? "T" : "N";
    const bool turns = task->routine == TASK_TRANSPOSE;
    switch (task->routine) {
    case TASK_AXPY:
        ((axpy_call *)self->function)(m, one, at[0], step, at[1], step);
        break;
    case TASK_DOT:
        *(float *)at[2] = ((dot_call *)self->function)(m, at[0], step, at[1], step);
        break;
    case TASK_GEMV:
        ((gemv_call *)self->function)(op, m, n, one, at[0], m, at[1], step, zero, at[2], step);
        break;
    case TASK_GER:
        ((ger_call *)self->function)(m, n, one, at[0], step, at[1], step, at[2], m);
        break;
    case TASK_COPY:
    case TASK_TRANSPOSE:
        ((copy_call *)self->function)("C", turns ? "T" : "N", m, n, one, at[0], m, at[1],
                                      turns ? n : m);
        break;
    case TASK_NRM2:
    case TASK_ASUM:
        *(float *)at[1] = ((norm_call *)self->function)(m, at[0], step);
        break;
    case TASK_AMAX:
        *(int *)at[1] = ((amax_call *)self->function)(m, at[0], step);
        break;
    case TASK_SYMV:
        ((symv_call *)self->function)(triangle, m, one, at[0], m, at[1], step, zero, at[2], step);
        break;
    case TASK_TRMV:
    case TASK_TRSV:
        ((trmv_call *)self->function)(triangle, op, "N", m, at[0], m, at[1], step);
        break;
    case TASK_SYMM:
        ((symm_call *)self->function)("L", triangle, m, n, one, at[0], m, at[1], m, zero, at[2], m);
        break;
    case TASK_SYRK:
        ((syrk_call *)self->function)(triangle, op, m, n, one, at[0], &(int){task_leading_a(task)},
                                      zero, at[1], m);
        break;
    case TASK_TRMM:
    case TASK_TRSM:
        ((trmm_call *)self->function)("L", triangle, op, "N", m, n, one, at[0], m, at[1], m);
        break;
    default:
        multiply(self, task, one, zero, at);
    }
    return HONE_OK;
}

const peer_library peer_openblas = {"openblas", open_openblas, prepare, call, NULL, 1};
