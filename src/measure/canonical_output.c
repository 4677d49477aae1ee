#include "measure/canonical_output.h"

#include "measure/compare_outputs.h"

#include <math.h>
#include <stdlib.h>

size_t canonical_count_rows(element_type type, const void *counter) {
    return (size_t)fmin(fmax(element_load(type, counter, 0), 0), 0x1p62);
}

static void clear_padding(const workload_argument *argument, uint8_t *data) {
    const size_t stride = argument->type.lanes;
    /* Fields are in no order, so each gap is found from where it starts. */
    for (size_t start = 0; start < stride;) {
        const struct_field *next = NULL;
        for (size_t i = 0; i < argument->field_count; i++) {
            const struct_field *field = &argument->fields[i];
            next = field->offset >= start && (!next || field->offset < next->offset) ? field : next;
        }
        const size_t end = next ? next->offset : stride;
        for (size_t at = start; end > start && at < argument->bytes; at += stride) {
            memset(data + at, 0, end - start);
        }
        start = next ? end + field_bytes(next) : stride;
    }
}

/* A packed struct's numbers are not aligned. */
static double number_at(element_type type, const uint8_t *at) {
    any_number aligned;
    memcpy(&aligned, at, type.bytes);
    return element_load(type, &aligned, 0);
}

/* Negative, 0 or positive, as for qsort. With `loosely`, numbers within the tolerance are equal. */
static int order_numbers(const struct_field *field, const uint8_t *a, const uint8_t *b,
                         bool loosely) {
    const double x = number_at(field->type, a);
    const double y = number_at(field->type, b);
    const tolerance allowed = field->allowed;
    const bool relative =
        allowed.method == TOLERANCE_SCALED || allowed.method == TOLERANCE_RELATIVE;
    if (loosely && allowed.limit > 0 && fabs(x - y) <= allowed.limit * (relative ? fabs(y) : 1)) {
        return 0;
    }
    if (x == y && field->type.kind != ELEMENT_REAL) {
        /* 64-bit integers can differ and still be one double. */
        return memcmp(a, b, field->type.bytes);
    }
    return x < y ? -1 : x > y ? 1 : !!isnan(x) - !!isnan(y);
}

/* Integers go first, as rounding cannot reorder them. `reals` limits how many of the others count.
 */
static int order_rows(const workload_argument *argument, const uint8_t *a, const uint8_t *b,
                      bool loosely, size_t reals) {
    const size_t stride = argument->type.bytes * argument->type.lanes;
    struct_field whole;
    whole.type = argument->type;
    whole.allowed = argument->allowed;
    whole.offset = 0;
    const struct_field *fields = argument->field_count > 0 ? argument->fields : &whole;
    const struct_field *end = fields + (argument->field_count > 0 ? argument->field_count : 1);
    for (int real = 0; real < 2; real++) {
        for (size_t column = 0; column < argument->compare.row_bytes; column += stride) {
            for (const struct_field *field = fields; field < end; field++) {
                const size_t lanes =
                    (field->type.kind == ELEMENT_REAL) == real ? field->type.lanes : 0;
                for (size_t lane = 0; lane < lanes && reals > 0; lane++, reals -= (size_t)real) {
                    const size_t at = column + field->offset + lane * field->type.bytes;
                    const int order = order_numbers(field, a + at, b + at, loosely);
                    if (order != 0) {
                        return order;
                    }
                }
            }
        }
    }
    return 0;
}

static int sort_order(const void *a, const void *b, void *argument) {
    return order_rows(argument, a, b, false, SIZE_MAX);
}

void canonical_match_rows(const workload_argument *argument, void *got, const void *wanted) {
    const size_t row = argument->compare.row_bytes;
    const uint8_t *end = (uint8_t *)got + argument->bytes;
    for (size_t at = 0; at < argument->bytes; at += row) {
        const uint8_t *right = (const uint8_t *)wanted + at;
        uint8_t *here = (uint8_t *)got + at;
        uint8_t *match = here;
        while (order_rows(argument, match, right, true, SIZE_MAX) != 0) {
            match += row;
            /* They are sorted, so none further on has a first real that is near enough. */
            if (match == end || order_rows(argument, match, right, true, 1) != 0) {
                return;
            }
        }
        for (size_t i = 0; match != here && i < row; i++) {
            const uint8_t byte = here[i];
            here[i] = match[i];
            match[i] = byte;
        }
    }
}

/* A narrow integer equals the poison too often by chance. */
static bool is_unwritten(const workload_argument *argument, const uint8_t *number) {
    return argument->access == ACCESS_WRITE &&
           (argument->type.kind == ELEMENT_REAL || argument->type.bytes >= 4) &&
           compare_count_untouched(argument->type, number, NULL, 1) > 0;
}

/* Leaves the result in `first`. One that lacks a term is itself unwritten. */
static void reduce_column(const workload_argument *argument, uint8_t *first, size_t rows,
                          bool skips_unwritten) {
    const element_type type = argument->type;
    const comparison_kind kind = argument->compare.kind;
    const uint8_t *best = NULL;
    double sum = 0;
    uint64_t wrapped = 0;
    for (size_t row = 0; row < rows; row++) {
        const uint8_t *at = first + row * argument->compare.row_bytes;
        if (is_unwritten(argument, at)) {
            best = skips_unwritten ? best : NULL;
            rows = skips_unwritten ? rows : 0;
            continue;
        }
        const double number = element_load(type, at, 0);
        uint64_t bits = 0;
        memcpy(&bits, at, type.bytes);
        wrapped += bits;
        sum += number;
        const double so_far = best ? element_load(type, best, 0) : number;
        if (!best || isnan(number) || (kind == COMPARE_MIN ? number < so_far : number > so_far)) {
            best = at;
        }
    }
    if (!best) {
        memset(first, compare_poison(type), type.bytes);
    } else if (kind != COMPARE_SUM) {
        memmove(first, best, type.bytes);
    } else if (type.kind == ELEMENT_REAL) {
        element_store_real(type, first, 0, sum);
    } else {
        memcpy(first, &wrapped, type.bytes);
    }
}

void canonical_output(const workload_argument *argument, void *data, size_t rows) {
    const comparison *compare = &argument->compare;
    if (argument->field_count > 0) {
        clear_padding(argument, data);
    }
    if (compare->kind == COMPARE_EACH || compare->kind == COMPARE_KERNEL) {
        return;
    }
    const size_t room = argument->bytes / compare->row_bytes;
    size_t kept = rows < room ? rows : room;
    if (compare->kind == COMPARE_SET) {
        qsort_r(data, kept, compare->row_bytes, sort_order, (void *)argument);
    } else if (kept > 0) {
        for (size_t at = 0; at < compare->row_bytes; at += argument->type.bytes) {
            reduce_column(argument, (uint8_t *)data + at, kept, rows == SIZE_MAX);
        }
        kept = 1;
    }
    memset((uint8_t *)data + kept * compare->row_bytes, 0,
           argument->bytes - kept * compare->row_bytes);
}
