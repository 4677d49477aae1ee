#include "compat/clblast/overlap.h"

#include "base/try.h"
#include "compat/routines.h"

static clblast_region span_of(clblast_region region) {
    return (clblast_region){region.start, (region.lines - 1) * region.step + region.line, 1, 1};
}

bool clblast_regions_meet(clblast_region a, clblast_region b) {
    a = a.step == a.line ? span_of(a) : a;
    b = b.step == b.line ? span_of(b) : b;
    if (a.lines > 1 && b.lines > 1 && a.step != b.step) {
        a = span_of(a);
        b = span_of(b);
    }
    const int64_t step = a.lines > 1 ? a.step : b.step;

    /* With a's last run against b's first, move b's runs up until one ends past a's start. */
    const int64_t distance = b.start - a.start - (a.lines - 1) * step;
    const int64_t shifts = distance + b.line > 0 ? 0 : -(distance + b.line) / step + 1;
    return shifts <= a.lines + b.lines - 2 && distance + shifts * step < a.line;
}

static int64_t element_bytes(const compat_call *call, const compat_argument *argument) {
    return argument->form == COMPAT_FORM_INDICES
               ? (int64_t)sizeof(uint32_t)
               : (int64_t)compat_element_bytes(call->precision, COMPAT_FORM_PLACE);
}

/* A batch counts as one run, from its first member to its last. */
static clblast_region region_of(const compat_call *call, const clblast_batch *batch,
                                const compat_argument *argument) {
    const compat_operand *operand = &call->operands[argument->slot];
    const int64_t bytes = element_bytes(call, argument);
    const int64_t count = call->values[COMPAT_COUNT];
    if (count == 0) {
        return (clblast_region){operand->offset * bytes, operand->line * bytes, operand->lines,
                                operand->lines > 1 ? operand->step * bytes : 1};
    }
    int64_t first = batch ? INT64_MAX : operand->offset;
    int64_t last = batch ? 0 : operand->offset + (count - 1) * operand->stride;
    for (int64_t i = 0; batch && i < count; i++) {
        const int64_t offset = (int64_t)batch->offsets[argument->slot][i];
        first = offset < first ? offset : first;
        last = offset > last ? offset : last;
    }
    return (clblast_region){first * bytes, (last - first + compat_span(operand)) * bytes, 1, 1};
}

static bool is_overwritten(const compat_call *call, const clblast_batch *batch,
                           const compat_argument *input) {
    const compat_operand *read = &call->operands[input->slot];
    for (size_t i = 0; i < call->routine->argument_count; i++) {
        const compat_argument *output = &call->routine->arguments[i];
        if (output->role != COMPAT_OPERAND || !(output->access & COMPAT_OUT)) {
            continue;
        }
        const compat_operand *written = &call->operands[output->slot];
        const bool works_in_place = call->routine == &compat_had &&
                                    read->offset == written->offset && read->step == written->step;
        if (read->memory == written->memory && !works_in_place &&
            clblast_regions_meet(region_of(call, batch, input), region_of(call, batch, output))) {
            return true;
        }
    }
    return false;
}

static hone_status copy_input(hone_queue *queue, compat_call *call, const clblast_batch *batch,
                              const compat_argument *input) {
    compat_operand *operand = &call->operands[input->slot];
    const clblast_region span = span_of(region_of(call, batch, input));

    /* A batch's offsets are the caller's, so its members keep their places. */
    const size_t place = batch ? (size_t)span.start : 0;
    hone_buffer *original = operand->buffer;
    hone_buffer *copy = NULL;
    TRY(hone_buffer_create(queue, place + (size_t)span.line, &copy));
    operand->buffer = copy;
    operand->offset = 0;
    const hone_status status =
        hone_buffer_copy(queue, copy, place, original, (size_t)span.start, (size_t)span.line);
    hone_buffer_release(original);
    return status;
}

hone_status clblast_separate_inputs(hone_queue *queue, compat_call *call,
                                    const clblast_batch *batch) {
    for (size_t i = 0; i < call->routine->argument_count; i++) {
        const compat_argument *input = &call->routine->arguments[i];
        if (input->role == COMPAT_OPERAND && input->access == COMPAT_IN &&
            is_overwritten(call, batch, input)) {
            TRY(copy_input(queue, call, batch, input));
        }
    }
    return HONE_OK;
}
