/* gemv, ger and omatcopy against OpenBLAS. */
#include "cases.h"

static hone_transpose any_transposition(const trial *run) {
    return below(run, 2) ? HONE_TRANSPOSE : HONE_CONJUGATE_TRANSPOSE;
}

/* Row-major turns the direction that the kernel sees. */
static void try_gemv(const trial *run, bool kernel_transposes) {
    const hone_layout layout = any_layout(run);
    const bool transposes = kernel_transposes == (layout == HONE_COLUMN_MAJOR);
    const hone_transpose op = transposes ? any_transposition(run) : HONE_NO_TRANSPOSE;
    const exact alpha = random_scalar(run->precision, run->random);
    const exact beta = below(run, 4) ? random_scalar(run->precision, run->random) : 0;
    int m = 0, n = 0;
    any_shape(run, &m, &n);
    operand a = any_matrix(run, layout, m, n);
    operand x = any_vector(run, transposes ? m : n);
    operand y = any_vector(run, transposes ? n : m);
    describe_case("gemv %dx%d, layout %d, op %d with %s", m, n, layout, op, run->params);
    reference.gemv(layout, op, m, n, &alpha, a.values, a.step, x.values, x.step, &beta, y.values,
                   y.step);
    assert_ok(hone_blas_gemv(run->blas, run->precision, layout, op, m, n, scalar_of(alpha),
                             a.matrix, x.vector, scalar_of(beta), y.vector, NULL));
    assert_operand(&y, transposes ? m : n);
    assert_operand(&x, 0);
    assert_operand(&a, 0);
}

static void try_gemv_n(const trial *run) {
    try_gemv(run, false);
}

static void try_gemv_t(const trial *run) {
    try_gemv(run, true);
}

static void gemv_matches_the_reference(void **state) {
    try_configurations(*state, "hone/blas/gemv_n.json", try_gemv_n);
    try_configurations(*state, "hone/blas/gemv_t.json", try_gemv_t);
}

static void try_ger(const trial *run) {
    const hone_layout layout = any_layout(run);
    const bool conjugate = below(run, 2);
    const exact alpha = random_scalar(run->precision, run->random);
    int m = 0, n = 0;
    any_shape(run, &m, &n);
    operand a = any_matrix(run, layout, m, n);
    operand x = any_vector(run, m);
    operand y = any_vector(run, n);
    describe_case("ger%c %dx%d, layout %d with %s", conjugate ? 'c' : 'u', m, n, layout,
                  run->params);
    (conjugate ? reference.gerc : reference.geru)(layout, m, n, &alpha, x.values, x.step, y.values,
                                                  y.step, a.values, a.step);
    assert_ok((conjugate ? hone_blas_gerc : hone_blas_geru)(run->blas, run->precision, layout, m, n,
                                                            scalar_of(alpha), x.vector, y.vector,
                                                            a.matrix, NULL));
    assert_operand(&a, 1);
    assert_operand(&x, 0);
    assert_operand(&y, 0);
}

static void ger_matches_the_reference(void **state) {
    try_configurations(*state, "hone/blas/ger.json", try_ger);
}

static void try_omatcopy(const trial *run, hone_transpose op) {
    const hone_layout layout = any_layout(run);
    const exact alpha = below(run, 2) ? random_scalar(run->precision, run->random) : 1;
    int m = 0, n = 0;
    any_shape(run, &m, &n);
    trial target = *run;
    target.tidy = below(run, 4) ? run->tidy : !run->tidy;
    operand a = any_matrix(run, layout, m, n);
    operand b = op == HONE_NO_TRANSPOSE ? any_matrix(&target, layout, m, n)
                                        : any_matrix(&target, layout, n, m);
    describe_case("omatcopy %dx%d, layout %d, op %d with %s", m, n, layout, op, run->params);
    reference.omatcopy(layout, op, m, n, &alpha, a.values, a.step, b.values, b.step);
    assert_ok(hone_blas_omatcopy(run->blas, run->precision, layout, op, m, n, scalar_of(alpha),
                                 a.matrix, b.matrix, NULL));
    assert_operand(&b, alpha == 1 ? 0 : 1);
    assert_operand(&a, 0);
}

static void try_copy(const trial *run) {
    try_omatcopy(run, HONE_NO_TRANSPOSE);
}

static void try_transpose(const trial *run) {
    try_omatcopy(run, any_transposition(run));
}

static void omatcopy_matches_the_reference(void **state) {
    try_configurations(*state, "hone/blas/omatcopy_n.json", try_copy);
    try_configurations(*state, "hone/blas/omatcopy_t.json", try_transpose);
}

/* After a barrier that may be skipped, PoCL tests a guard for the first work-item only. */
static void a_ragged_tile_stays_within_its_matrix(void **state) {
    if (strcmp(hone_device_type(tested_device), "cpu") != 0) {
        skip();
    }
    random_state random = {1};
    forced_blas forced = force_config(*state, "hone/blas/omatcopy_t.json", HONE_DOUBLE, (shape){0},
                                      "ACROSS=8,DOWN=2,GROUP=64", &random);
    const trial run = {*state, forced.blas, HONE_DOUBLE, .random = &random, .tidy = true};
    operand a = any_matrix(&run, HONE_COLUMN_MAJOR, 31, 64);
    operand b = any_matrix(&run, HONE_COLUMN_MAJOR, 64, 32);
    describe_case("31 of 32 columns");
    reference.omatcopy(HONE_COLUMN_MAJOR, HONE_TRANSPOSE, 31, 64, &(exact){1}, a.values, a.step,
                       b.values, b.step);
    assert_ok(hone_blas_omatcopy(run.blas, HONE_DOUBLE, HONE_COLUMN_MAJOR, HONE_TRANSPOSE, 31, 64,
                                 scalar_of(1), a.matrix, b.matrix, NULL));
    assert_true(forced_was_used(&forced));
    assert_operand(&b, 0);
    release_operand(&a);
    release_forced(&forced);
}

int main(void) {
    need_reference();
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(gemv_matches_the_reference),
        DEVICE_TEST(ger_matches_the_reference),
        DEVICE_TEST(omatcopy_matches_the_reference),
        DEVICE_TEST(a_ragged_tile_stays_within_its_matrix),
    };
    return RUN_ON_EACH_DEVICE(tests);
}
