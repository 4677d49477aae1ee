#include "blas/check_arguments.h"

#include <inttypes.h>

static hone_status check_sync(const blas_call *call) {
    for (size_t i = 0; call->sync && i < call->sync->wait_count; i++) {
        if (!call->sync->wait || !call->sync->wait[i]) {
            return REFUSE(call, "sync.wait lacks event %zu of %zu", i, call->sync->wait_count);
        }
    }
    return HONE_OK;
}

hone_status check_call(const blas_call *call) {
    if (call->sync && call->sync->done) {
        *call->sync->done = NULL;
    }
    if (!call->blas) {
        return REFUSE(call, "%s is NULL", "blas");
    }
    switch (call->precision) {
    case HONE_HALF:
    case HONE_SINGLE:
    case HONE_DOUBLE:
    case HONE_COMPLEX_SINGLE:
    case HONE_COMPLEX_DOUBLE:
        return check_sync(call);
    }
    return REFUSE(call, "precision is %d, not a hone_precision", (int)call->precision);
}

hone_status check_real(const blas_call *call) {
    return precision_is_complex(call->precision)
               ? REFUSE(call, "precision is complex: call %su or %sc", call->routine, call->routine)
               : HONE_OK;
}

hone_status check_layout(const blas_call *call, hone_layout layout) {
    return layout == HONE_ROW_MAJOR || layout == HONE_COLUMN_MAJOR
               ? HONE_OK
               : REFUSE(call, "layout is %d, not a hone_layout", (int)layout);
}

hone_status check_transpose(const blas_call *call, const char *name, hone_transpose op) {
    return op == HONE_NO_TRANSPOSE || op == HONE_TRANSPOSE || op == HONE_CONJUGATE_TRANSPOSE
               ? HONE_OK
               : REFUSE(call, "%s is %d, not a hone_transpose", name, (int)op);
}

hone_status check_triangle(const blas_call *call, hone_triangle triangle) {
    return triangle == HONE_UPPER || triangle == HONE_LOWER
               ? HONE_OK
               : REFUSE(call, "triangle is %d, not a hone_triangle", (int)triangle);
}

hone_status check_diagonal(const blas_call *call, hone_diagonal diagonal) {
    return diagonal == HONE_NON_UNIT || diagonal == HONE_UNIT
               ? HONE_OK
               : REFUSE(call, "diagonal is %d, not a hone_diagonal", (int)diagonal);
}

hone_status check_side(const blas_call *call, hone_side side) {
    return side == HONE_LEFT || side == HONE_RIGHT
               ? HONE_OK
               : REFUSE(call, "side is %d, not a hone_side", (int)side);
}

hone_status check_size(const blas_call *call, const char *name, int64_t size) {
    return size >= 0 ? HONE_OK : REFUSE(call, "%s is negative (%" PRId64 ")", name, size);
}

hone_status check_increment(const blas_call *call, const char *name, hone_vector vector) {
    return vector.increment != 0 ? HONE_OK : REFUSE(call, "%s.increment is 0", name);
}

static hone_status check_offset(const blas_call *call, const char *name, int64_t offset) {
    return offset >= 0 ? HONE_OK
                       : REFUSE(call, "the offset of %s is negative (%" PRId64 ")", name, offset);
}

/* start + steps * step, or UINT64_MAX if that is more. */
static uint64_t advance(uint64_t start, int64_t steps, uint64_t step) {
    uint64_t distance = 0;
    uint64_t end = 0;
    return __builtin_mul_overflow((uint64_t)steps, step, &distance) ||
                   __builtin_add_overflow(start, distance, &end)
               ? UINT64_MAX
               : end;
}

/* `end` is one past the operand's last element. */
static hone_status check_buffer(const blas_call *call, const char *name, const hone_buffer *buffer,
                                uint64_t end) {
    if (!buffer) {
        return REFUSE(call, "the buffer of %s is NULL", name);
    }
    /* A misaligned access would crash a CPU, or spoil the caller's whole CUDA context. */
    if (hone_buffer_alignment(buffer) < precision_bytes(call->precision)) {
        return REFUSE(call, "the address of the buffer of %s is not a multiple of %zu", name,
                      precision_bytes(call->precision));
    }
    int64_t bytes = 0;
    if (__builtin_mul_overflow(end, precision_bytes(call->precision), &bytes)) {
        return REFUSE(call, "%s reaches past 2^63 bytes", name);
    }
    if ((uint64_t)bytes > hone_buffer_bytes(buffer)) {
        return REFUSE(call, "%s needs %" PRId64 " bytes, and its buffer has %zu", name, bytes,
                      hone_buffer_bytes(buffer));
    }
    return HONE_OK;
}

hone_status check_vector(const blas_call *call, const char *name, hone_vector vector,
                         int64_t length) {
    TRY(check_offset(call, name, vector.offset));
    if (length == 0) {
        return HONE_OK;
    }
    const uint64_t step =
        vector.increment < 0 ? -(uint64_t)vector.increment : (uint64_t)vector.increment;
    return check_buffer(call, name, vector.buffer,
                        advance((uint64_t)vector.offset + 1, length - 1, step));
}

hone_status check_place(const blas_call *call, const char *name, hone_place place, int64_t count) {
    return check_vector(call, name, (hone_vector){place.buffer, place.offset, 1}, count);
}

hone_status check_matrices(const blas_call *call, const char *name, hone_matrix first,
                           hone_layout layout, int64_t rows, int64_t columns, int64_t stride,
                           int64_t count) {
    const int64_t line = layout == HONE_COLUMN_MAJOR ? rows : columns;
    const int64_t lines = layout == HONE_COLUMN_MAJOR ? columns : rows;
    const int64_t least = line > 1 ? line : 1;
    TRY(check_offset(call, name, first.offset));
    if (first.leading < least) {
        return REFUSE(call, "%s.leading is %" PRId64 ", and must be at least %" PRId64, name,
                      first.leading, least);
    }
    if (line == 0 || lines == 0 || count == 0) {
        return HONE_OK;
    }
    const uint64_t first_end =
        advance((uint64_t)first.offset + (uint64_t)line, lines - 1, (uint64_t)first.leading);
    return check_buffer(call, name, first.buffer, advance(first_end, count - 1, (uint64_t)stride));
}

hone_status check_matrix(const blas_call *call, const char *name, hone_matrix matrix,
                         hone_layout layout, int64_t rows, int64_t columns) {
    return check_matrices(call, name, matrix, layout, rows, columns, 0, 1);
}
