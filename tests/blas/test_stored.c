/* Level 2 on bands and triangles against OpenBLAS. */
#include "stored_cases.h"

#include "device/load_library.h"

static struct further_reference {
    void (*trsv)(hone_layout, hone_triangle, hone_transpose, hone_diagonal, int n, const exact *a,
                 int lda, exact *x, int incx);
} further;

/* Often the largest, which has the most tiles and panels. */
static int any_order(const trial *run) {
    const int most = (int)sqrt(2.0 * run->most_elements);
    return below(run, 3) ? awkward(run, most) : most - below(run, most / 3);
}

/* From none to more than there are. */
static int any_diagonals(const trial *run, int n) {
    return awkward(run, n + 3) - 1;
}

static void try_product(const trial *run, storage kept, structure kind) {
    const int n = any_order(run);
    subject s = any_subject(run, kept, kind, n, any_diagonals(run, n));
    if (kind == GENERAL) {
        s.m = any_order(run);
        s.below = any_diagonals(run, s.m);
        s.above = any_diagonals(run, s.n);
    }
    populate(run, &s, 1);
    const bool in_place = kind == TRIANGULAR;
    const int terms = s.op == HONE_NO_TRANSPOSE ? s.n : s.m, outputs = s.m + s.n - terms;
    const exact alpha = in_place ? 1 : random_scalar(run->precision, run->random);
    const exact beta = !in_place && below(run, 4) ? random_scalar(run->precision, run->random) : 0;
    operand x = any_vector(run, terms);
    operand y = any_vector(run, outputs);
    if (beta == 0) {
        fill_operand(&y, NAN);
    }
    describe_subject(run, "product", &s);
    assert_ok(in_place ? call_triangular(run, &s, false, x.vector)
                       : call_product(run, &s, alpha, x.vector, beta, y.vector));
    for (int i = 0; beta == 0 && i < outputs; i++) {
        *entry(&y, outputs, i) = 0;
    }
    exact *full = written_out(&s);
    reference.gemv(HONE_COLUMN_MAJOR, s.op, s.m, s.n, &alpha, full, s.m, x.values, x.step, &beta,
                   y.values, y.step);
    free(full);
    if (in_place) {
        reference.copy(n, y.values, y.step, x.values, x.step);
    }
    assert_operand(in_place ? &x : &y, terms);
    release_operand(in_place ? &y : &x);
    release_operand(&s.a);
}

static void try_tiles(const trial *run) {
    const storage kept = below(run, 3) ? WHOLE : PACKED;
    try_product(run, kept, SYMMETRIC + (unsigned)below(run, 3));
}

static void try_band(const trial *run) {
    try_product(run, BAND, (structure)below(run, 4));
}

static void triangle_products_match_the_reference(void **state) {
    try_configurations(*state, "hone/blas/symv.json", try_tiles);
}

static void band_products_match_the_reference(void **state) {
    try_configurations(*state, "hone/blas/gbmv.json", try_band);
}

/* Small elements off the diagonal keep the matrix well conditioned. A solver's groups share the
 * work from its third panel of 128 rows on. */
static void try_solve(const trial *run, int least) {
    const int n = below(run, 2) ? least - 1 + any_order(run) : 257 + below(run, 200);
    const storage kept = (storage)below(run, 3);
    subject s = any_subject(run, kept, TRIANGULAR, n, any_diagonals(run, n));
    populate(run, &s, 0.3 / sqrt(s.below + s.above + 1));
    operand x = any_vector(run, n);
    describe_subject(run, "solve", &s);
    exact *full = written_out(&s);
    further.trsv(HONE_COLUMN_MAJOR, s.triangle, s.op, HONE_NON_UNIT, n, full, n, x.values, x.step);
    free(full);
    assert_ok(call_triangular(run, &s, true, x.vector));
    assert_operand(&x, n);
    assert_operand(&s.a, 0);
}

static void try_panels(const trial *run) {
    run->blas->pipeline_rows = 0;
    try_solve(run, 1);
}

static void try_pipeline(const trial *run) {
    run->blas->pipeline_rows = below(run, 2) ? 96 : 4096;
    try_solve(run, 33);
}

static void solvers_match_the_reference(void **state) {
    try_configurations(*state, "hone/blas/trsv.json", try_panels);
}

static void pipelined_solvers_match_the_reference(void **state) {
    if (!groups_may_wait(*state)) {
        skip();
    }
    try_configurations(*state, "hone/blas/trsv_pipelined.json", try_pipeline);
}

static void try_update(const trial *run) {
    const int n = any_order(run);
    const bool hermitian = below(run, 2), twice = below(run, 2);
    subject s =
        any_subject(run, below(run, 2) ? WHOLE : PACKED, hermitian ? HERMITIAN : SYMMETRIC, n, 0);
    populate(run, &s, 1);
    const exact drawn = random_scalar(run->precision, run->random);
    const exact alpha = hermitian && !twice ? creal(drawn) : drawn;
    const exact second_alpha = hermitian ? conj(alpha) : alpha;
    operand x = any_vector(run, n);
    operand y = any_vector(run, n);
    describe_subject(run, twice ? "rank 2" : "rank 1", &s);
    exact *full = written_out(&s);
    const operand *across = twice ? &y : &x;
    __typeof__(reference.geru) ger = hermitian ? reference.gerc : reference.geru;
    ger(HONE_COLUMN_MAJOR, n, n, &alpha, x.values, x.step, across->values, across->step, full, n);
    if (twice) {
        ger(HONE_COLUMN_MAJOR, n, n, &second_alpha, y.values, y.step, x.values, x.step, full, n);
    }
    EACH_STORED(&s) {
        s.a.values[position(&s, i, j)] = full[i + j * n];
    }
    free(full);
    assert_ok(call_update(run, &s, alpha, x.vector, twice ? &y.vector : NULL));
    assert_operand(&s.a, 2);
    assert_operand(&x, 0);
    assert_operand(&y, 0);
}

static void updates_match_the_reference(void **state) {
    try_configurations(*state, "hone/blas/syr.json", try_update);
}

/* An argument such as "pipelined*" picks tests. */
int main(int count, char **words) {
    cmocka_set_test_filter(count > 1 ? words[1] : NULL);
    need_reference();
    const driver_entry entries[] = {
        {"cblas_ztrsv", offsetof(struct further_reference, trsv), false}};
    assert_ok(driver_load("libopenblas.so.0", entries, COUNT_OF(entries), &further));
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(triangle_products_match_the_reference),
        DEVICE_TEST(band_products_match_the_reference),
        DEVICE_TEST(solvers_match_the_reference),
        DEVICE_TEST(updates_match_the_reference),
        DEVICE_TEST(pipelined_solvers_match_the_reference),
    };
    return RUN_ON_EACH_DEVICE(tests);
}
