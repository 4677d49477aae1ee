#include "compat/clblast/check.h"

#include "compat/routines.h"

static clblast_status measure_convolution(compat_call *call) {
    const hone_convolution *shape = call->shape;
    int64_t pixels = shape->channels;
    int64_t patch = shape->channels;
    int64_t positions = 1;
    for (size_t axis = 0; axis < 2; axis++) {
        if (!shape->window[axis] || !shape->stride[axis] || !shape->dilation[axis]) {
            return CLBLAST_INVALID_DIMENSION;
        }
        const int64_t room = compat_plus(shape->size[axis], compat_times(2, shape->padding[axis]));
        const int64_t reach = compat_times(shape->dilation[axis], shape->window[axis] - 1);
        if (room == INT64_MAX) {
            return CLBLAST_INVALID_DIMENSION;
        }
        pixels = compat_times(pixels, shape->size[axis]);
        patch = compat_times(patch, shape->window[axis]);
        if (reach < room) {
            positions = compat_times(positions, (room - reach - 1) / shape->stride[axis] + 1);
        }
    }
    call->values[COMPAT_PIXELS] = pixels;
    call->values[COMPAT_PATCH] = patch;
    call->values[COMPAT_POSITIONS] = positions;
    return CLBLAST_SUCCESS;
}

static clblast_status check_value(const compat_call *call, const compat_argument *argument) {
    const int64_t value = call->values[argument->slot];
    if (argument->role == COMPAT_OPTION &&
        !compat_option_is_valid((compat_value)argument->slot, value)) {
        return CLBLAST_INVALID_VALUE;
    }
    if (argument->role == COMPAT_SIZE && argument->slot == COMPAT_COUNT && value == 0) {
        return CLBLAST_INVALID_BATCH_COUNT;
    }
    return CLBLAST_SUCCESS;
}

static bool has_bad_extent(const compat_call *call, const compat_argument *argument) {
    const int64_t most_indices = (int64_t)UINT32_MAX + 1;
    return argument->role == COMPAT_OPERAND &&
           (compat_span(&call->operands[argument->slot]) == 0 ||
            (argument->form == COMPAT_FORM_INDICES && call->values[COMPAT_N] > most_indices));
}

clblast_status clblast_check_sizes(compat_call *call) {
    const compat_routine *routine = call->routine;
    for (size_t i = 0; i < routine->argument_count; i++) {
        CLBLAST_TRY(check_value(call, &routine->arguments[i]));
    }
    CLBLAST_TRY(call->shape ? measure_convolution(call) : CLBLAST_SUCCESS);
    routine->measure(call);
    for (size_t i = 0; i < routine->argument_count; i++) {
        if (has_bad_extent(call, &routine->arguments[i])) {
            return CLBLAST_INVALID_DIMENSION;
        }
    }
    const bool products_coincide = routine == &compat_gemm_strided && call->operands[2].stride == 0;
    return products_coincide ? CLBLAST_INVALID_DIMENSION : CLBLAST_SUCCESS;
}

/* In the order of checking. */
typedef enum operand_kind {
    MATRIX,
    VECTOR,
    SCALAR
} operand_kind;

static operand_kind kind_of(compat_form form) {
    if (form == COMPAT_FORM_PLACE || form == COMPAT_FORM_REALS || form == COMPAT_FORM_INDICES) {
        return SCALAR;
    }
    return form == COMPAT_FORM_VECTOR ? VECTOR : MATRIX;
}

/* Turns a status about A into the one about this operand. had's z counts as Y. */
static clblast_status blame(clblast_status about_a, const compat_argument *argument) {
    const char letter = argument->name[0];
    switch (kind_of(argument->form)) {
    case MATRIX:
        return about_a + (letter - 'a');
    case VECTOR:
        return about_a + (letter == 'x' ? 3 : 4);
    default:
        return about_a == CLBLAST_SHORT_BUFFER ? CLBLAST_SHORT_SCALAR_BUFFER
                                               : CLBLAST_INVALID_SCALAR_BUFFER;
    }
}

/* The products of CLBlast check a band of one diagonal as if it were a whole matrix. */
static int64_t checked_line(const compat_call *call, const compat_argument *argument) {
    const int64_t line = call->operands[argument->slot].line;
    if (argument->form != COMPAT_FORM_BAND || line > 1 || call->routine == &compat_tbsv) {
        return line;
    }
    const bool has_m_rows =
        call->routine == &compat_gbmv && call->values[COMPAT_LAYOUT] == HONE_COLUMN_MAJOR;
    return call->values[has_m_rows ? COMPAT_M : COMPAT_N];
}

static int64_t last_offset(const compat_call *call, const clblast_batch *batch, size_t slot) {
    const int64_t count = call->values[COMPAT_COUNT];
    const compat_operand *operand = &call->operands[slot];
    int64_t last = operand->offset;
    for (int64_t i = 0; batch && i < count; i++) {
        const int64_t offset = clblast_size(batch->offsets[slot][i]);
        last = offset > last ? offset : last;
    }
    return count ? compat_plus(last, compat_times(count - 1, operand->stride)) : last;
}

static clblast_status adopt_operand(hone_queue *queue, compat_call *call,
                                    const clblast_batch *batch, const compat_argument *argument) {
    compat_operand *operand = &call->operands[argument->slot];
    compat_operand checked = *operand;
    checked.line = checked_line(call, argument);
    const bool has_step = kind_of(argument->form) != SCALAR &&
                          argument->form != COMPAT_FORM_PACKED &&
                          argument->form != COMPAT_FORM_BLOCK;
    if (has_step && checked.step < checked.line) {
        return blame(CLBLAST_INVALID_STEP, argument);
    }
    size_t bytes = 0;
    if (clblast_cl.clGetMemObjectInfo(operand->memory, CL_MEM_SIZE, sizeof bytes, &bytes, NULL) !=
            CL_SUCCESS ||
        hone_buffer_adopt(queue, operand->memory, bytes, &operand->buffer) != HONE_OK) {
        return blame(CLBLAST_INVALID_BUFFER, argument);
    }

    /* A real result takes the room of a whole element. */
    const size_t element = argument->form == COMPAT_FORM_INDICES
                               ? sizeof(uint32_t)
                               : compat_element_bytes(call->precision, COMPAT_FORM_PLACE);
    const int64_t end =
        compat_plus(last_offset(call, batch, argument->slot), compat_span(&checked));
    return (size_t)end > bytes / element ? blame(CLBLAST_SHORT_BUFFER, argument) : CLBLAST_SUCCESS;
}

clblast_status clblast_adopt_operands(hone_queue *queue, compat_call *call,
                                      const clblast_batch *batch) {
    for (operand_kind kind = MATRIX; kind <= SCALAR; kind++) {
        for (size_t i = 0; i < call->routine->argument_count; i++) {
            const compat_argument *argument = &call->routine->arguments[i];
            if (argument->role == COMPAT_OPERAND && kind_of(argument->form) == kind) {
                CLBLAST_TRY(adopt_operand(queue, call, batch, argument));
            }
        }
    }
    return CLBLAST_SUCCESS;
}
