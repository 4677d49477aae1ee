/* Every primitive of <hone/integer.h>, in every form, width and count, against plain C. */
#include "base/random.h"
#include "device/each_device.h"
#include "primitives/probe.h"

#include <inttypes.h>
#include <string.h>

/* For the carries: first each mix of all ones and random words, then sums of about 0. */
static operands sample(size_t index, unsigned bits, unsigned lanes, unsigned n) {
    random_state random = {index};
    uint64_t words[3];
    for (size_t i = 0; i < 3; i++) {
        words[i] = (index < 8 && index >> i & 1 ? UINT64_MAX : random_next(&random)) >> (64 - bits);
    }
    if (index >= 8 && index < 14) {
        words[1] =
            (index % 3 - 1 - (words[0] + words[2]) * (index % 2 + 1)) << (64 - bits) >> (64 - bits);
    }
    return (operands){words[0], words[1], words[2], n, bits, lanes};
}

static void compare_row(const char *row, trial shape, unsigned bits, size_t index) {
    const size_t primitive = index % shape.primitives;
    const unsigned n = (unsigned)(index / shape.primitives % shape.counts);
    for (size_t i = 0; i < SAMPLES; i++) {
        const operands x = sample(i, bits, shape.lanes, n);
        uint64_t got = 0, wanted = 0;
        memcpy(&got, row + i * bits / 8, bits / 8);
        for (unsigned bit = 0; bit < bits; bit++) {
            wanted |= (primitives[primitive].bit(x, bit) & 1) << bit;
        }
        if (got != wanted) {
            fail_msg("%s, %u lanes of %u bits, form %zu, n %u, a %" PRIx64 ": %" PRIx64
                     ", not %" PRIx64,
                     primitives[primitive].call, shape.lanes, bits,
                     index / shape.primitives / shape.counts, n, x.a, got, wanted);
        }
    }
}

static void check_kernel(hone_queue *queue, hone_kernel *kernel, trial shape, unsigned bits) {
    const size_t row_bytes = (size_t)SAMPLES * bits / 8;
    const size_t form_rows = (size_t)shape.counts * shape.primitives, rows = FORMS * form_rows;
    char *data = calloc(rows, row_bytes);
    assert_non_null(data);
    for (size_t i = 0; i < SAMPLES; i++) {
        const operands x = sample(i, bits, shape.lanes, 0);
        memcpy(data + i * bits / 8, &x.a, bits / 8);
        memcpy(data + i * bits / 8 + row_bytes, &x.b, bits / 8);
        memcpy(data + i * bits / 8 + 2 * row_bytes, &x.c, bits / 8);
    }
    hone_buffer *buffer = NULL;
    assert_ok(hone_buffer_create(queue, rows * row_bytes, &buffer));
    assert_ok(hone_buffer_write(queue, buffer, 0, data, rows * row_bytes));
    const hone_geometry geometry = {{SAMPLES / shape.lanes, 1, 1}, {1, 1, 1}, 0};
    assert_ok(hone_launch(queue, kernel, &geometry, &(hone_argument){.buffer = buffer}, 1));
    assert_ok(hone_buffer_read(queue, buffer, 0, data, rows * row_bytes));
    for (size_t i = 0; i < rows; i++) {
        /* A row that equals the first form's, which has been compared, is right too. */
        const char *row = data + i * row_bytes;
        if (i < form_rows || memcmp(row, data + i % form_rows * row_bytes, row_bytes) != 0) {
            compare_row(row, shape, bits, i);
        }
    }
    hone_buffer_release(buffer);
    free(data);
}

static bool testing_cpu(void) {
    return strcmp(hone_device_type(tested_device), "cpu") == 0;
}

static void check(hone_queue *queue, trial shape) {
    /* PoCL would spend half a minute on optimising all forms of the wide vectors. */
    const char *options = testing_cpu() && shape.lanes > 2 ? "-cl-opt-disable" : NULL;
    char *source = source_of(shape);
    hone_program *program = NULL;
    assert_ok(hone_program_build(queue, source, options, probes, 2, &program));
    check_kernel(queue, hone_program_kernel(program, 0), shape, 32);
    check_kernel(queue, hone_program_kernel(program, 1), shape, 64);
    hone_program_release(program);
    free(source);
}

static void every_form_width_and_count_is_right(void **state) {
    for (unsigned lanes = 1; lanes <= 16; lanes *= 2) {
        check(*state, with_variables(lanes));
    }
}

static void so_are_counts_that_the_compiler_sees(void **state) {
    const unsigned counts = testing_cpu() ? 9 : CONSTANT_COUNTS;
    check(*state, (trial){1, counts, CONSTANT_PRIMITIVES, "unroll"});
}

/* Else the tests above would have checked only the instructions' stand-ins. */
static void ptx_is_used_on_exactly_nvidias_gpus(void **state) {
    hone_program *program = NULL;
    const char *source = "#include <hone/integer.h>\n"
                         "KERNEL void probe32(GLOBAL int *out) { *out = HONE_HAS_PTX; }";
    assert_ok(hone_program_build(*state, source, NULL, probes, 1, &program));
    hone_buffer *out = filled_buffer(*state, 1, -1);
    const hone_geometry geometry = {{1, 1, 1}, {1, 1, 1}, 0};
    assert_ok(hone_launch(*state, hone_program_kernel(program, 0), &geometry,
                          &(hone_argument){.buffer = out}, 1));
    assert_int_equal(element_of(*state, out, 0),
                     strstr(hone_device_vendor(tested_device), "NVIDIA") != NULL);
    hone_buffer_release(out);
    hone_program_release(program);
    assert_fails(hone_program_build(*state, source, "-DHONE_LANES=3", probes, 1, &program),
                 HONE_ERROR_COMPILE, "HONE_LANES must be");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(ptx_is_used_on_exactly_nvidias_gpus),
        DEVICE_TEST(every_form_width_and_count_is_right),
        DEVICE_TEST(so_are_counts_that_the_compiler_sees),
    };
    return RUN_ON_EACH_DEVICE(tests);
}
