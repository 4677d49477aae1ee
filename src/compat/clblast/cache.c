#include "compat/clblast/cache.h"

#include "base/try.h"
#include "blas/precision.h"
#include "compat/clblast/call.h"

int CLBlastClearCache(void) {
    clblast_forget_handles();
    return CLBLAST_SUCCESS;
}

int cxx_ClearCache(void) {
    return CLBlastClearCache();
}

enum {
    FILL_ORDER = 256,
    FILL_BYTES = sizeof(clblast_complex_double) * FILL_ORDER * FILL_ORDER
};

static hone_status run_variant(hone_blas *blas, const clblast_variant *variant,
                               hone_buffer *const *buffers) {
    compat_call call = {.routine = variant->routine,
                        .precision = variant->precision,
                        .values = {[COMPAT_LAYOUT] = HONE_COLUMN_MAJOR,
                                   [COMPAT_SIDE] = HONE_LEFT,
                                   [COMPAT_TRIANGLE] = HONE_LOWER,
                                   [COMPAT_OP_A] = HONE_NO_TRANSPOSE,
                                   [COMPAT_OP_B] = HONE_NO_TRANSPOSE,
                                   [COMPAT_DIAGONAL] = HONE_UNIT,
                                   [COMPAT_M] = FILL_ORDER,
                                   [COMPAT_N] = FILL_ORDER,
                                   [COMPAT_K] = FILL_ORDER - 1},
                        .alpha = {2, 0}};
    call.routine->measure(&call);
    for (size_t slot = 0; slot < COMPAT_MOST_OPERANDS; slot++) {
        call.operands[slot].buffer = buffers[slot];
        call.operands[slot].step = call.operands[slot].line;
    }
    return call.routine->run(blas, &call);
}

/* FillCache leaves out half precision, batches and convolutions. */
static bool is_filled(const clblast_variant *variant) {
    for (size_t i = 0; i < variant->routine->argument_count; i++) {
        const compat_argument *argument = &variant->routine->arguments[i];
        if (argument->role == COMPAT_SHAPE ||
            (argument->role == COMPAT_SIZE && argument->slot == COMPAT_COUNT)) {
            return false;
        }
    }
    return variant->precision != HONE_HALF;
}

static hone_status run_variants(const clblast_handle *handle, hone_buffer **buffers) {
    for (size_t slot = 0; slot < COMPAT_MOST_OPERANDS; slot++) {
        TRY(hone_buffer_create(handle->queue, FILL_BYTES, &buffers[slot]));
        TRY(hone_buffer_fill(handle->queue, buffers[slot], 0, FILL_BYTES, &(int){0}, sizeof(int)));
    }
    for (const clblast_variant *variant = clblast_variants; variant->routine; variant++) {
        if (is_filled(variant) &&
            (handle->has_double || !precision_is_double(variant->precision))) {
            TRY(run_variant(handle->blas, variant, buffers));
        }
    }
    return hone_queue_finish(handle->queue);
}

static clblast_status fill_through(cl_command_queue queue) {
    clblast_handle *handle = NULL;
    CLBLAST_TRY(clblast_enter(queue, &handle));
    hone_buffer *buffers[COMPAT_MOST_OPERANDS] = {0};
    const clblast_status status = clblast_status_of(run_variants(handle, buffers));
    for (size_t slot = 0; slot < COMPAT_MOST_OPERANDS; slot++) {
        hone_buffer_release(buffers[slot]);
    }
    clblast_leave(handle);
    return status;
}

/* Hone picks a kernel by the call's sizes, so this runs the routines. What they build reaches other
 * contexts through the binary cache. */
int CLBlastFillCache(cl_device_id device) {
    CLBLAST_TRY(clblast_check_device(device, NULL));
    cl_int error = CL_SUCCESS;
    cl_context context = clblast_cl.clCreateContext(NULL, 1, &device, NULL, NULL, &error);
    CLBLAST_TRY(error);
    cl_command_queue queue = clblast_cl.clCreateCommandQueue(context, device, 0, &error);
    if (queue) {
        error = fill_through(queue);
        clblast_cl.clReleaseCommandQueue(queue);
    }
    clblast_cl.clReleaseContext(context);
    return error;
}

int cxx_FillCache(cl_device_id device) {
    return CLBlastFillCache(device);
}

/* The parameters are those of CLBlast's kernels, and Hone has none of these. */
int cxx_OverrideParameters(cl_device_id device, const void *kernel, unsigned precision,
                           const void *parameters) {
    (void)kernel, (void)precision, (void)parameters;
    return clblast_check_device(device, NULL);
}

int CLBlastOverrideParameters(cl_device_id device, const char *kernel, unsigned precision,
                              size_t count, const char **names, const size_t *values) {
    (void)count, (void)names;
    return cxx_OverrideParameters(device, kernel, precision, values);
}

/* CLBlast's answer for a kernel that it does not know. */
int cxx_RetrieveParameters(cl_device_id device, const void *kernel, unsigned precision,
                           void *parameters) {
    (void)kernel, (void)precision, (void)parameters;
    CLBLAST_TRY(clblast_check_device(device, NULL));
    return CLBLAST_DATABASE_ERROR;
}
