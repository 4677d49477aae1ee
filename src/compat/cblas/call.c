/* Reference BLAS's rules for what a call reads and writes. */
#include "compat/cblas/host.h"

#include "compat/routines.h"

#include <stdlib.h>
#include <string.h>

static bool has(const compat_call *call, const char *name) {
    for (size_t i = 0; i < call->routine->argument_count; i++) {
        if (strcmp(call->routine->arguments[i].name, name) == 0) {
            return true;
        }
    }
    return false;
}

static bool equals(hone_scalar scalar, double real) {
    return scalar.real == real && scalar.imaginary == 0;
}

static void keep_triangle(const compat_call *call, bool ends_at_diagonal, host_region *region) {
    const bool unit = call->values[COMPAT_DIAGONAL] == HONE_UNIT;
    region->begin = ends_at_diagonal ? -region->line : unit;
    region->end = ends_at_diagonal ? !unit : region->line;
    region->slope = 1;
}

/* Leaves out the corners of the band's array, which lie outside the matrix. */
static void keep_band(const compat_call *call, bool ends_at_diagonal, host_region *region) {
    const int64_t *values = call->values;
    const bool by_rows = values[COMPAT_LAYOUT] == HONE_ROW_MAJOR;
    if (call->routine == &compat_gbmv) {
        region->begin = values[by_rows ? COMPAT_BELOW : COMPAT_ABOVE];
        region->end = region->begin + values[by_rows ? COMPAT_N : COMPAT_M];
    } else {
        region->begin = ends_at_diagonal ? values[COMPAT_K] : 0;
        region->end = region->begin + values[COMPAT_N];
    }
    region->slope = -1;
}

/* Also gives the operand the step that it has on the device. */
static host_region region_of(compat_call *call, const compat_argument *argument) {
    compat_operand *operand = &call->operands[argument->slot];
    const bool ends_at_diagonal = (call->values[COMPAT_TRIANGLE] == HONE_UPPER) ==
                                  (call->values[COMPAT_LAYOUT] == HONE_COLUMN_MAJOR);
    host_region region = {.memory = operand->memory,
                          .element_bytes =
                              (int64_t)compat_element_bytes(call->precision, argument->form),
                          .line = operand->line,
                          .lines = operand->step == 0 ? 1 : operand->lines,
                          .step = llabs(operand->step),
                          .end = operand->line,
                          .is_sent = argument->access & COMPAT_IN,
                          .is_received = argument->access & COMPAT_OUT};
    if (argument->form == COMPAT_FORM_TRIANGLE) {
        keep_triangle(call, ends_at_diagonal, &region);
    } else if (argument->form == COMPAT_FORM_BAND) {
        keep_band(call, ends_at_diagonal, &region);
    } else if (region.step == region.line) { /* no gaps, so one line */
        region.end = region.line *= region.lines;
        region.lines = 1;
    }
    operand->step = argument->form == COMPAT_FORM_VECTOR ? (operand->step > 0) - (operand->step < 0)
                    : operand->line > 1                  ? operand->line
                                                         : 1;
    return region;
}

static bool run(compat_call *call, host_results results, bool reads_inputs, bool reads_outputs) {
    host_region regions[COMPAT_MOST_OPERANDS];
    size_t count = 0;
    for (size_t i = 0; i < call->routine->argument_count; i++) {
        if (call->routine->arguments[i].role == COMPAT_OPERAND) {
            host_region *region = &regions[count++];
            *region = region_of(call, &call->routine->arguments[i]);
            region->is_sent &= region->is_received ? reads_outputs : reads_inputs;
        }
    }
    return host_run_on_device(call, regions, count, results);
}

static bool level1_has_no_work(const compat_call *call) {
    const compat_routine *routine = call->routine;
    if (call->values[COMPAT_N] <= 0) {
        return has(call, "n");
    }
    if (routine == &compat_scal || routine == &compat_scal_real || routine == &compat_asum ||
        routine == &compat_amax) {
        return call->operands[0].step <= 0;
    }
    if (routine == &compat_rotm) { /* the flag of the identity */
        return equals(host_load(call->precision, call->operands[2].memory), -2);
    }
    return routine == &compat_axpy && equals(call->alpha, 0);
}

static bool rewrites_one_element(const compat_call *call) {
    for (size_t i = 0; i < call->routine->argument_count; i++) {
        const compat_argument *argument = &call->routine->arguments[i];
        if (argument->form == COMPAT_FORM_VECTOR && (argument->access & COMPAT_OUT) &&
            call->operands[argument->slot].step == 0) {
            return true;
        }
    }
    return false;
}

static bool run_level1(compat_call *call) {
    if (level1_has_no_work(call)) {
        const compat_argument *last = &call->routine->arguments[call->routine->argument_count - 1];
        if (has(call, "result")) {
            memset(call->operands[last->slot].memory, 0,
                   compat_element_bytes(call->precision, last->form));
        }
    } else if (rewrites_one_element(call)) {
        host_run_in_order(call);
    } else {
        call->routine->measure(call);
        return run(call, HOST_KEEP_RESULTS, true, true);
    }
    return true;
}

static bool run_level2_or_3(compat_call *call, host_results results) {
    if (call->values[COMPAT_N] == 0 || (call->values[COMPAT_M] == 0 && has(call, "m"))) {
        return true;
    }
    /* The first operand is a factor of the product, and is empty if k is 0. */
    const bool adds_nothing =
        (equals(call->alpha, 0) && has(call, "alpha")) || compat_span(&call->operands[0]) == 0;

    /* trmm and trsm scale their output by alpha. Other routines without a beta keep theirs. */
    const hone_scalar kept = has(call, "beta")   ? call->beta
                             : has(call, "side") ? call->alpha
                                                 : (hone_scalar){1, 0};
    return (adds_nothing && equals(kept, 1)) || run(call, results, !adds_nothing, !equals(kept, 0));
}

bool host_run(compat_call call, host_results results) {
    return has(&call, "layout") ? run_level2_or_3(&call, results) : run_level1(&call);
}
