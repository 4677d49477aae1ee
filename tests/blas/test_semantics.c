/* What reference BLAS does at the edges, and the faults that users of other libraries have met. */
#include "cases.h"

static const hone_scalar zero = {0, 0}, one = {1, 0};
static random_state seed = {1};

static int open_trial(void **state) {
    static trial run;
    run = (trial){.precision = HONE_SINGLE, .random = &seed, .tidy = true};
    *state = &run;
    return hone_queue_create(tested_device, &run.queue) != HONE_OK ||
           hone_blas_create(run.queue, NULL, &run.blas) != HONE_OK;
}

static int close_trial(void **state) {
    trial *run = *state;
    hone_blas_release(run->blas);
    hone_queue_release(run->queue);
    return 0;
}

#define TRIAL_TEST(test) cmocka_unit_test_setup_teardown(test, open_trial, close_trial)

static operand vector_of(const trial *run, int length, exact content) {
    operand made = any_vector(run, length);
    fill_operand(&made, content);
    return made;
}

static operand matrix_of(const trial *run, int rows, int columns, exact content) {
    operand made = any_matrix(run, HONE_COLUMN_MAJOR, rows, columns);
    fill_operand(&made, content);
    return made;
}

static void assert_all(operand *checked, exact content) {
    for (size_t i = 0; i < checked->count; i++) {
        checked->whole[i] = content;
    }
    assert_operand(checked, 0);
}

static hone_status gemv(const trial *run, hone_transpose op, int m, int n, hone_scalar alpha,
                        const operand *a, const operand *x, hone_scalar beta, const operand *y) {
    return hone_blas_gemv(run->blas, run->precision, HONE_COLUMN_MAJOR, op, m, n, alpha, a->matrix,
                          x->vector, beta, y->vector, NULL);
}

/* The longer sum is split, and so finished by the second kernel. */
static void gemv_reads_nothing_that_a_zero_multiplies(void **state) {
    trial *run = *state;
    for (int i = 0; i < 4; i++) {
        const hone_transpose op = i % 2 ? HONE_TRANSPOSE : HONE_NO_TRANSPOSE;
        const int terms = i < 2 ? 5 : 40000;
        const int m = i % 2 ? terms : 3, n = i % 2 ? 3 : terms;
        operand a = matrix_of(run, m, n, 1), x = vector_of(run, terms, 2);
        operand y = vector_of(run, 3, NAN);
        describe_case("gemv %dx%d, op %d", m, n, op);
        assert_ok(gemv(run, op, m, n, one, &a, &x, zero, &y));
        assert_all(&y, 2 * terms);

        fill_operand(&a, NAN);
        fill_operand(&x, INFINITY);
        y = vector_of(run, 3, 4);
        assert_ok(gemv(run, op, m, n, zero, &a, &x, (hone_scalar){0.5, 9}, &y));
        assert_all(&y, 2);
        y = vector_of(run, 3, NAN);
        assert_ok(gemv(run, op, m, n, zero, &a, &x, zero, &y));
        assert_all(&y, 0);
        release_operand(&a);
        release_operand(&x);
    }
}

static void an_alpha_of_zero_ignores_the_input(void **state) {
    trial *run = *state;
    describe_case("alpha 0");
    operand x = vector_of(run, 9, NAN), y = vector_of(run, 9, 3), a = matrix_of(run, 9, 9, 5);
    assert_ok(hone_blas_axpy(run->blas, HONE_SINGLE, 9, zero, x.vector, y.vector, NULL));
    assert_ok(hone_blas_ger(run->blas, HONE_SINGLE, HONE_COLUMN_MAJOR, 9, 9, zero, x.vector,
                            y.vector, a.matrix, NULL));
    assert_all(&y, 3);
    y = vector_of(run, 9, 0);
    assert_ok(hone_blas_ger(run->blas, HONE_SINGLE, HONE_COLUMN_MAJOR, 9, 9, one, x.vector,
                            y.vector, a.matrix, NULL));
    assert_all(&a, 5);
    assert_ok(hone_blas_scal(run->blas, HONE_SINGLE, 9, zero, x.vector, NULL));
    assert_all(&x, NAN);
    release_operand(&y);

    a = matrix_of(run, 9, 9, NAN);
    for (hone_transpose op = HONE_NO_TRANSPOSE; op <= HONE_TRANSPOSE; op++) {
        operand b = matrix_of(run, 9, 9, NAN);
        assert_ok(hone_blas_omatcopy(run->blas, HONE_SINGLE, HONE_COLUMN_MAJOR, op, 9, 9, zero,
                                     a.matrix, b.matrix, NULL));
        assert_all(&b, 0);
    }
    release_operand(&a);
}

static void a_factor_of_one_keeps_complex_infinities(void **state) {
    trial *run = *state;
    run->precision = HONE_COMPLEX_SINGLE;
    describe_case("factor 1");
    operand a = matrix_of(run, 4, 4, CMPLX(INFINITY, 2)), b = matrix_of(run, 4, 4, 0);
    assert_ok(hone_blas_omatcopy(run->blas, run->precision, HONE_COLUMN_MAJOR,
                                 HONE_CONJUGATE_TRANSPOSE, 4, 4, one, a.matrix, b.matrix, NULL));
    assert_all(&b, CMPLX(INFINITY, -2));
    operand x = vector_of(run, 4, 1), y = vector_of(run, 4, CMPLX(INFINITY, 2));
    fill_operand(&a, I);
    assert_ok(hone_blas_scal(run->blas, run->precision, 4, one, y.vector, NULL));
    assert_ok(gemv(run, HONE_TRANSPOSE, 4, 4, one, &a, &x, one, &y));
    assert_all(&y, CMPLX(INFINITY, 6));
    release_operand(&a);
    release_operand(&x);
}

static void empty_operands_need_no_buffers(void **state) {
    trial *run = *state;
    const operand none = {.vector = {NULL, 0, 1}, .matrix = {NULL, 0, 9}};
    describe_case("size 0");
    for (size_t i = 0; i < PRECISION_COUNT; i++) {
        const hone_precision precision = run->precision = all_precisions[i];
        operand y = vector_of(run, 9, 3), result = vector_of(run, 1, NAN);
        assert_ok(hone_blas_axpy(run->blas, precision, 0, one, none.vector, y.vector, NULL));
        assert_ok(hone_blas_scal(run->blas, precision, 0, zero, y.vector, NULL));
        assert_ok(hone_blas_copy(run->blas, precision, 0, none.vector, y.vector, NULL));
        assert_ok(hone_blas_swap(run->blas, precision, 0, none.vector, y.vector, NULL));
        assert_ok(gemv(run, HONE_NO_TRANSPOSE, 9, 0, one, &none, &none, zero, &y));
        assert_ok(gemv(run, HONE_TRANSPOSE, 0, 9, one, &none, &none, zero, &y));
        assert_ok(hone_blas_geru(run->blas, precision, HONE_ROW_MAJOR, 0, 9, one, none.vector,
                                 y.vector, none.matrix, NULL));
        assert_ok(hone_blas_omatcopy(run->blas, precision, HONE_ROW_MAJOR, HONE_TRANSPOSE, 9, 0,
                                     one, none.matrix, none.matrix, NULL));
        assert_ok(hone_blas_dotu(run->blas, precision, 0, none.vector, none.vector,
                                 result.vector.buffer, result.vector.offset, NULL));
        assert_all(&y, 3);
        assert_all(&result, 0);
    }
}

static void increments_of_zero_and_below(void **state) {
    trial *run = *state;
    describe_case("increments");
    operand x = vector_of(run, 1, 2), y = vector_of(run, 50, 0), result = vector_of(run, 1, 0);
    x.vector.increment = 0;
    assert_ok(hone_blas_copy(run->blas, HONE_SINGLE, 50, x.vector, y.vector, NULL));
    assert_ok(hone_blas_axpy(run->blas, HONE_SINGLE, 50, one, x.vector, y.vector, NULL));
    assert_ok(hone_blas_scal(run->blas, HONE_SINGLE, 50, zero, x.vector, NULL));
    y.vector.increment = -1;
    assert_ok(hone_blas_scal(run->blas, HONE_SINGLE, 50, zero, y.vector, NULL));
    assert_ok(hone_blas_dot(run->blas, HONE_SINGLE, 50, x.vector, y.vector, result.vector.buffer,
                            result.vector.offset, NULL));
    assert_all(&result, 400);
    assert_all(&x, 2);
    assert_all(&y, 4);
}

static void half_precision_is_summed_in_single(void **state) {
    trial *run = *state;
    run->precision = HONE_HALF;
    describe_case("half sums");
    operand x = vector_of(run, 40000, 256), y = vector_of(run, 40000, 512);
    operand result = vector_of(run, 1, NAN);
    const uint16_t minus_512 = 0xe000;
    const size_t second_half = ((size_t)y.vector.offset + 20000) * sizeof minus_512;
    assert_ok(hone_buffer_fill(run->queue, y.vector.buffer, second_half, 20000 * sizeof minus_512,
                               &minus_512, sizeof minus_512));
    assert_ok(hone_blas_dot(run->blas, HONE_HALF, 40000, x.vector, y.vector, result.vector.buffer,
                            result.vector.offset, NULL));
    assert_all(&result, 0);
    release_operand(&x);
    release_operand(&y);
}

static void sums_repeat_bit_for_bit(void **state) {
    trial *run = *state;
    enum {
        TERMS = 100003,
        REPEATS = 20
    };
    operand x = any_vector(run, TERMS), y = any_vector(run, TERMS);
    hone_buffer *sums = filled_buffer(run->queue, (size_t)2 * REPEATS, 0);
    for (int i = 0; i < REPEATS; i++) {
        assert_ok(hone_blas_dot(run->blas, HONE_SINGLE, TERMS, x.vector, y.vector, sums, i, NULL));
        assert_ok(hone_blas_gemv(run->blas, HONE_SINGLE, HONE_COLUMN_MAJOR, HONE_NO_TRANSPOSE, 1,
                                 TERMS, one, x.matrix, y.vector, zero,
                                 (hone_vector){sums, REPEATS + i, 1}, NULL));
    }
    for (size_t i = 0; i < (size_t)2 * REPEATS; i++) {
        assert_int_not_equal(element_of(run->queue, sums, i), 0);
        assert_int_equal(element_of(run->queue, sums, i),
                         element_of(run->queue, sums, i - i % REPEATS));
    }
    hone_buffer_release(sums);
    release_operand(&x);
    release_operand(&y);
}

/* Few pages of the buffer are touched, so a CPU needs little memory for it. */
static void indices_pass_32_bits(void **state) {
    trial *run = *state;
    const int64_t far = (INT64_C(1) << 31) + 8;
    const uint16_t halves[] = {0x3c00, 0x4000}; /* 1 and 2 */
    hone_buffer *huge = NULL;
    if (hone_buffer_create(run->queue, (size_t)(far + 2) * sizeof *halves, &huge) != HONE_OK) {
        skip();
    }
    run->precision = HONE_HALF;
    describe_case("far indices");
    assert_ok(hone_buffer_write(run->queue, huge, 0, halves, sizeof halves));
    assert_ok(hone_blas_copy(run->blas, HONE_HALF, 2, (hone_vector){huge, 0, 1},
                             (hone_vector){huge, far, 1}, NULL));
    const hone_vector row = {huge, 1, far};
    assert_ok(hone_blas_scal(run->blas, HONE_HALF, 2, (hone_scalar){2, 0}, row, NULL));
    operand x = vector_of(run, 2, 1), y = vector_of(run, 2, 0), result = vector_of(run, 1, 0);
    const operand a = {.matrix = {huge, 0, far}};
    assert_ok(gemv(run, HONE_TRANSPOSE, 2, 2, one, &a, &x, zero, &y));
    assert_ok(hone_blas_dot(run->blas, HONE_HALF, 2, row, x.vector, result.vector.buffer,
                            result.vector.offset, NULL));
    assert_all(&y, 5);
    assert_all(&result, 8);

    /* A is the row (4, 4), and the second C of the batch lies far from the first. */
    const hone_matrix fours = {huge, 1, far}, c = {huge, 0, 1};
    assert_ok(hone_blas_gemm_strided(run->blas, HONE_HALF, HONE_COLUMN_MAJOR, HONE_NO_TRANSPOSE,
                                     HONE_TRANSPOSE, 1, 1, 2, one, fours, 0, fours, 0, one, c, far,
                                     2, NULL));
    uint16_t last = 0;
    assert_ok(hone_buffer_read(run->queue, huge, (size_t)far * sizeof last, &last, sizeof last));
    assert_int_equal(last, 0x5020); /* 33 */
    release_operand(&x);
    hone_buffer_release(huge);
}

int main(void) {
    need_reference();
    const struct CMUnitTest tests[] = {
        TRIAL_TEST(gemv_reads_nothing_that_a_zero_multiplies),
        TRIAL_TEST(an_alpha_of_zero_ignores_the_input),
        TRIAL_TEST(a_factor_of_one_keeps_complex_infinities),
        TRIAL_TEST(empty_operands_need_no_buffers),
        TRIAL_TEST(increments_of_zero_and_below),
        TRIAL_TEST(half_precision_is_summed_in_single),
        TRIAL_TEST(sums_repeat_bit_for_bit),
        TRIAL_TEST(indices_pass_32_bits),
    };
    return RUN_ON_EACH_DEVICE(tests);
}
