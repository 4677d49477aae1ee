#include "support/blas.h"

#include "base/array.h"
#include "blas/handle.h"
#include "blas/precision.h"
#include "device/load_library.h"
#include "problem/element_type.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    GUARD_BYTE = 0xff, /* a NaN in every precision */
    GUARD_ELEMENTS = 256,
    TIDY_ELEMENTS = 8
};

const hone_precision all_precisions[PRECISION_COUNT] = {HONE_HALF, HONE_SINGLE, HONE_DOUBLE,
                                                        HONE_COMPLEX_SINGLE, HONE_COMPLEX_DOUBLE};
struct reference_blas reference;
static _Thread_local char current_case[1024];

#define ROUTINE(name, suffix)                                                                      \
    { "cblas_z" #name suffix, offsetof(struct reference_blas, name), false }

void need_reference(void) {
    static const driver_entry entries[] = {
        ROUTINE(axpy, ""),     ROUTINE(scal, ""),     ROUTINE(copy, ""), ROUTINE(swap, ""),
        ROUTINE(dotu, "_sub"), ROUTINE(dotc, "_sub"), ROUTINE(gemv, ""), ROUTINE(geru, ""),
        ROUTINE(gerc, ""),     ROUTINE(omatcopy, ""), ROUTINE(gemm, "")};
    setenv("HONE_SHIPPED_TUNINGS", "0", 1);
    assert_ok(blas_register());
    setenv("OPENBLAS_NUM_THREADS", "1", 1);
    if (driver_load("libopenblas.so.0", entries, COUNT_OF(entries), &reference) != HONE_OK) {
        printf("skipped: %s\n", hone_error_message());
        exit(EXIT_SKIPPED);
    }
}

void describe_case(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(current_case, sizeof current_case, format, arguments);
    va_end(arguments);
}

static element_type type_of(hone_precision precision) {
    const size_t lanes = precision_is_complex(precision) ? 2 : 1;
    return (element_type){ELEMENT_REAL, precision_bytes(precision) / lanes, lanes};
}

static exact load(element_type type, const void *data, size_t index) {
    return CMPLX(element_load(type, data, index * type.lanes),
                 type.lanes == 2 ? element_load(type, data, 2 * index + 1) : 0);
}

void disown_element(operand *changed, int64_t index) {
    changed->owned[changed->vector.offset + index] = false;
}

void upload_operand(operand *sent) {
    const element_type type = type_of(sent->precision);
    const size_t bytes = sent->count * precision_bytes(sent->precision);
    assert_true(bytes > 0);
    void *data = malloc(bytes);
    assert_non_null(data);
    memset(data, GUARD_BYTE, bytes);
    for (size_t i = 0; i < sent->count; i++) {
        for (size_t lane = 0; sent->owned[i] && lane < type.lanes; lane++) {
            element_store_real(type, data, i * type.lanes + lane,
                               lane ? cimag(sent->whole[i]) : creal(sent->whole[i]));
        }
        sent->whole[i] = load(type, data, i);
    }
    assert_ok(hone_buffer_write(sent->queue, sent->vector.buffer, 0, data, bytes));
    free(data);
}

static int64_t pad(int64_t least, bool tidy, random_state *random) {
    return tidy ? (least / TIDY_ELEMENTS + (least % TIDY_ELEMENTS != 0) +
                   (int64_t)random_below(random, 2)) *
                      TIDY_ELEMENTS
                : least + (int64_t)random_below(random, TIDY_ELEMENTS);
}

/* Elements lie at i + j * step + k * stride for i, j and k below the extents. One operand in four
 * ends with its buffer, for the size checks and for tools that watch reads. */
static void populate(operand *made, const int extent[3], bool tidy, random_state *random) {
    const int64_t offset = pad(random_below(random, 4) ? GUARD_ELEMENTS : 0, tidy, random);
    const int64_t step = abs(made->step);
    const int64_t span = extent[0] && extent[1] && extent[2]
                             ? extent[0] + (extent[1] - 1) * step + (extent[2] - 1) * made->stride
                             : 1;
    made->count = (size_t)(offset + span) + (random_below(random, 4) ? GUARD_ELEMENTS : 0);
    /* OpenBLAS's strided zdot reads one step beyond its vector. */
    made->allocation = calloc(made->count + 2 * (size_t)step, sizeof *made->allocation);
    made->owned = calloc(made->count, sizeof *made->owned);
    assert_true(made->allocation && made->owned);
    made->whole = made->allocation + step;
    made->values = made->whole + offset;
    for (int64_t line = 0; line < (int64_t)extent[1] * extent[2]; line++) {
        const int64_t start = offset + line % extent[1] * step + line / extent[1] * made->stride;
        for (int64_t at = start; at < start + extent[0]; at++) {
            const double real = 2 * random_unit(random) - 1;
            made->whole[at] = CMPLX(real, 2 * random_unit(random) - 1);
            made->owned[at] = true;
        }
    }
    hone_buffer *buffer = NULL;
    assert_ok(
        hone_buffer_create(made->queue, made->count * precision_bytes(made->precision), &buffer));
    made->vector = (hone_vector){buffer, offset, made->step};
    made->matrix = (hone_matrix){buffer, offset, made->step};
    upload_operand(made);
}

operand random_vector(hone_queue *queue, hone_precision precision, int length, int increment,
                      bool tidy, random_state *random) {
    operand made = {.step = increment, .queue = queue, .precision = precision};
    populate(&made, (int[]){1, length, 1}, tidy, random);
    return made;
}

operand random_matrices(hone_queue *queue, hone_precision precision, hone_layout layout, int rows,
                        int columns, int count, bool tidy, random_state *random) {
    const int line = layout == HONE_COLUMN_MAJOR ? rows : columns;
    const int lines = layout == HONE_COLUMN_MAJOR ? columns : rows;
    operand made = {
        .step = (int)pad(line ? line : 1, tidy, random), .queue = queue, .precision = precision};
    made.stride = pad((int64_t)made.step * lines, tidy, random);
    populate(&made, (int[]){line, lines, count}, tidy, random);
    return made;
}

void fill_operand(operand *filled, exact content) {
    for (size_t i = 0; i < filled->count; i++) {
        filled->whole[i] = content;
    }
    upload_operand(filled);
}

/* Rounding errors wander, so the allowance stays far below what one missing term would change. */
static bool is_close(const operand *checked, exact got, exact right, int terms) {
    const hone_precision precision = checked->precision;
    if (checked->by_parts && !(isfinite(creal(right)) && isfinite(cimag(right))) &&
        (cimag(right) != 0 || cimag(got) != 0)) {
        return is_close(checked, creal(got), creal(right), terms) &&
               is_close(checked, cimag(got), cimag(right), terms);
    }
    if (isnan(creal(right))) {
        return isnan(creal(got));
    }
    if (terms == 0 || got == right || isinf(creal(right))) {
        return got == right;
    }
    const double sum_error =
        (precision_is_double(precision) ? DBL_EPSILON : FLT_EPSILON) * 4 * (terms + 8);
    const double store_error = precision == HONE_HALF ? 0x1p-11 * cabs(right) + 0x1p-24 : 0;
    return cabs(got - right) <= sum_error + store_error;
}

void assert_operand(operand *checked, int terms) {
    const size_t bytes = precision_bytes(checked->precision);
    unsigned char guard[sizeof(exact)];
    memset(guard, GUARD_BYTE, sizeof guard);
    char *data = malloc(checked->count * bytes);
    assert_non_null(data);
    assert_ok(
        hone_buffer_read(checked->queue, checked->vector.buffer, 0, data, checked->count * bytes));
    size_t faults = 0;
    for (size_t i = 0; i < checked->count; i++) {
        const exact got = load(type_of(checked->precision), data, i);
        const exact right = checked->whole[i];
        const bool fine = checked->owned[i] ? is_close(checked, got, right, terms)
                                            : memcmp(data + i * bytes, guard, bytes) == 0;
        if (!fine && faults++ == 0) {
            print_error(
                "%s\nprecision %d, offset %d, step %d: %s %d is %.9g%+.9gi, not %.9g%+.9gi\n",
                current_case, (int)checked->precision, (int)checked->vector.offset, checked->step,
                checked->owned[i] ? "element" : "the guard at",
                (int)((int64_t)i - checked->vector.offset), creal(got), cimag(got), creal(right),
                cimag(right));
        }
    }
    free(data);
    release_operand(checked);
    assert_int_equal(faults, 0);
}

void release_operand(operand *released) {
    hone_buffer_release(released->vector.buffer);
    free(released->allocation);
    free(released->owned);
    *released = (operand){0};
}

exact random_scalar(hone_precision precision, random_state *random) {
    const double size = (double)(1 + random_below(random, 16)) / 8;
    const double real = random_below(random, 2) ? size : -size;
    return CMPLX(real,
                 precision_is_complex(precision) ? (double)random_below(random, 17) / 8 - 1 : 0);
}
