/* The extents of operands. */
#include "compat/routine.h"

#include "blas/precision.h"

int64_t compat_plus(int64_t a, int64_t b) {
    int64_t sum = 0;
    return __builtin_add_overflow(a, b, &sum) ? INT64_MAX : sum;
}

int64_t compat_times(int64_t a, int64_t b) {
    int64_t product = 0;
    return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

static int64_t packed_elements(int64_t order) {
    return order % 2 ? compat_times(order, order / 2 + 1) : compat_times(order / 2, order + 1);
}

void compat_measure(compat_call *call, size_t slot, compat_form form, const int64_t *extents) {
    const bool by_rows = call->values[COMPAT_LAYOUT] == HONE_ROW_MAJOR;
    int64_t line = extents[0];
    int64_t lines = 1;
    switch (form) {
    case COMPAT_FORM_VECTOR:
        line = 1;
        lines = extents[0];
        break;
    case COMPAT_FORM_MATRIX:
        line = extents[by_rows];
        lines = extents[!by_rows];
        break;
    case COMPAT_FORM_TRIANGLE:
        lines = extents[0];
        break;
    case COMPAT_FORM_BAND:
        line = compat_plus(compat_plus(extents[2], extents[3]), 1);
        lines = extents[!by_rows];
        break;
    case COMPAT_FORM_PACKED:
        line = packed_elements(extents[0]);
        break;
    case COMPAT_FORM_BLOCK:
        line = compat_times(compat_times(extents[0], extents[1]), extents[2]);
        break;
    case COMPAT_FORM_PLACE:
    case COMPAT_FORM_REALS:
    case COMPAT_FORM_INDICES:
        break;
    }
    call->operands[slot].line = line;
    call->operands[slot].lines = lines;
}

int64_t compat_span(const compat_operand *operand) {
    if (operand->line == 0 || operand->lines == 0) {
        return 0;
    }
    const int64_t step = operand->step < 0 ? compat_plus(-(operand->step + 1), 1) : operand->step;
    return compat_plus(compat_times(operand->lines - 1, step), operand->line);
}

size_t compat_element_bytes(hone_precision precision, compat_form form) {
    if (form == COMPAT_FORM_INDICES) {
        return sizeof(int64_t);
    }
    const bool halved = form == COMPAT_FORM_REALS && precision_is_complex(precision);
    return precision_bytes(precision) / (halved ? 2 : 1);
}

bool compat_option_is_valid(compat_value option, int64_t value) {
    switch (option) {
    case COMPAT_LAYOUT:
        return value == HONE_ROW_MAJOR || value == HONE_COLUMN_MAJOR;
    case COMPAT_SIDE:
        return value == HONE_LEFT || value == HONE_RIGHT;
    case COMPAT_TRIANGLE:
        return value == HONE_UPPER || value == HONE_LOWER;
    case COMPAT_DIAGONAL:
        return value == HONE_NON_UNIT || value == HONE_UNIT;
    default:
        return value >= HONE_NO_TRANSPOSE && value <= HONE_CONJUGATE_TRANSPOSE;
    }
}
