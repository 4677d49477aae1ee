/* One call of a routine, and the places where CLBlast's conventions differ from Hone's. */
#include "compat/clblast/call.h"

#include "base/try.h"
#include "blas/precision.h"
#include "compat/clblast/check.h"
#include "compat/clblast/overlap.h"
#include "compat/routines.h"

#include <CL/cl_half.h>
#include <stdlib.h>

/* Khronos's conversion shifts a set sign bit out of an int, which is undefined. */
static float float_of(cl_half half) {
    const float magnitude = cl_half_to_float(half & 0x7fff);
    return half & 0x8000 ? -magnitude : magnitude;
}

hone_scalar clblast_scalar(hone_precision precision, const void *array, size_t index) {
    const float *singles = array;
    const double *doubles = array;
    switch (precision) {
    case HONE_HALF:
        return (hone_scalar){float_of(((const cl_half *)array)[index]), 0};
    case HONE_SINGLE:
        return (hone_scalar){singles[index], 0};
    case HONE_DOUBLE:
        return (hone_scalar){doubles[index], 0};
    case HONE_COMPLEX_SINGLE:
        return (hone_scalar){singles[2 * index], singles[2 * index + 1]};
    default:
        return (hone_scalar){doubles[2 * index], doubles[2 * index + 1]};
    }
}

static bool is_complete(const compat_call *call, const clblast_batch *batch) {
    return batch->alpha && batch->offsets[0] && batch->offsets[1] &&
           (call->routine == &compat_axpy_batched || (batch->beta && batch->offsets[2]));
}

static hone_status run_batch(hone_blas *blas, compat_call *call, const clblast_batch *batch) {
    const bool is_axpy = call->routine == &compat_axpy_batched;
    const size_t count = (size_t)call->values[COMPAT_COUNT];
    void *items = calloc(count, is_axpy ? sizeof(hone_axpy_item) : sizeof(hone_gemm_item));
    REQUIRE_MEMORY(items);
    for (size_t i = 0; i < count; i++) {
        const hone_scalar alpha = clblast_scalar(call->precision, batch->alpha, i);
        const int64_t first = (int64_t)batch->offsets[0][i];
        const int64_t second = (int64_t)batch->offsets[1][i];
        if (is_axpy) {
            ((hone_axpy_item *)items)[i] = (hone_axpy_item){alpha, first, second};
        } else {
            ((hone_gemm_item *)items)[i] =
                (hone_gemm_item){alpha, clblast_scalar(call->precision, batch->beta, i), first,
                                 second, (int64_t)batch->offsets[2][i]};
        }
    }
    call->items = items;
    const hone_status status = call->routine->run(blas, call);
    free(items);
    return status;
}

/* CLBlast's indices have 32 bits: the first half of Hone's, on a little-endian device. */
static hone_status run_for_index(const clblast_handle *handle, const compat_call *call) {
    const compat_operand *result = &call->operands[1];
    compat_call wide = *call;
    wide.operands[1] = (compat_operand){.buffer = handle->index};
    TRY(call->routine->run(handle->blas, &wide));
    return hone_buffer_copy(handle->queue, result->buffer,
                            (size_t)result->offset * sizeof(uint32_t), handle->index, 0,
                            sizeof(uint32_t));
}

/* CLBlast's sum of complex numbers is complex. */
static hone_status sum_each_part(hone_blas *blas, const compat_call *call) {
    const compat_operand *x = &call->operands[0];
    const compat_operand *result = &call->operands[1];
    for (int64_t part = 0; part < 2; part++) {
        const hone_vector parts = {x->buffer, 2 * x->offset + part, compat_times(2, x->step)};
        TRY(hone_blas_sum(blas, clblast_real(call->precision), call->values[COMPAT_N], parts,
                          result->buffer, 2 * result->offset + part, NULL));
    }
    return HONE_OK;
}

/* CLBlast's rank-k updates take either kind of transposition for the one that they mean. */
static void normalise_transposition(compat_call *call) {
    int64_t *op = &call->values[COMPAT_OP_A];
    if (*op == HONE_TRANSPOSE &&
        (call->routine == &compat_herk || call->routine == &compat_her2k)) {
        *op = HONE_CONJUGATE_TRANSPOSE;
    } else if (*op == HONE_CONJUGATE_TRANSPOSE &&
               (call->routine == &compat_syrk || call->routine == &compat_syr2k)) {
        *op = HONE_TRANSPOSE;
    }
}

typedef struct checked_call {
    const clblast_handle *handle;
    compat_call *call;
    const clblast_batch *batch;
} checked_call;

static hone_status run_checked(void *context) {
    const checked_call *checked = context;
    const clblast_handle *handle = checked->handle;
    compat_call *call = checked->call;
    const compat_routine *routine = call->routine;
    const compat_argument *last = &routine->arguments[routine->argument_count - 1];
    TRY(clblast_separate_inputs(handle->queue, call, checked->batch));
    if (checked->batch) {
        return run_batch(handle->blas, call, checked->batch);
    }
    if (last->form == COMPAT_FORM_INDICES) {
        return run_for_index(handle, call);
    }
    if (last->form == COMPAT_FORM_REALS && precision_is_complex(call->precision)) {
        if (routine == &compat_sum) {
            return sum_each_part(handle->blas, call);
        }
        call->operands[last->slot].offset *= 2; /* to the real part of that element */
    }
    normalise_transposition(call);
    return routine->run(handle->blas, call);
}

static clblast_status check_and_run(const clblast_handle *handle, compat_call *call,
                                    const clblast_batch *batch, cl_event *event) {
    if (precision_is_double(call->precision) && !handle->has_double) {
        return CLBLAST_NO_DOUBLE_PRECISION;
    }
    CLBLAST_TRY(clblast_check_sizes(call));
    if (batch && !is_complete(call, batch)) {
        return CLBLAST_INVALID_VALUE;
    }
    CLBLAST_TRY(clblast_adopt_operands(handle->queue, call, batch));
    CLBLAST_TRY(clblast_begin_work(handle));
    checked_call checked = {handle, call, batch};
    hone_event *done = NULL;
    clblast_status status = clblast_status_of(
        event ? hone_event_record_work(handle->queue, run_checked, &checked, &done)
              : run_checked(&checked));

    /* A routine that fails may have queued a part of its work. */
    const clblast_status ended = clblast_end_work(handle);
    status = status == CLBLAST_SUCCESS ? ended : status;
    if (status == CLBLAST_SUCCESS && event) {
        *event = hone_event_native(done);
        clblast_cl.clRetainEvent(*event);
    }
    hone_event_release(done);
    return status;
}

clblast_status clblast_run(compat_call *call, const clblast_batch *batch,
                           const cl_command_queue *queue, cl_event *event) {
    clblast_handle *handle = NULL;
    CLBLAST_TRY(queue && *queue ? clblast_enter(*queue, &handle) : CLBLAST_INVALID_QUEUE);
    const clblast_status status = check_and_run(handle, call, batch, event);
    for (size_t slot = 0; slot < COMPAT_MOST_OPERANDS; slot++) {
        hone_buffer_release(call->operands[slot].buffer);
    }
    clblast_leave(handle);
    return status;
}

/* Hone has its own scratch memory. Callers allocate what they are told, and OpenCL has no empty
 * buffers. */
clblast_status clblast_temporary_bytes(hone_precision precision, const cl_command_queue *queue,
                                       size_t *bytes) {
    if (!queue || !*queue) {
        return CLBLAST_INVALID_QUEUE;
    }
    if (!bytes) {
        return CLBLAST_INVALID_VALUE;
    }
    *bytes = precision_bytes(precision);
    return CLBLAST_SUCCESS;
}
