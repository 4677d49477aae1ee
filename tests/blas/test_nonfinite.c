/* Plants infinities and NaNs, and compares each part of each result with plain loops. Like those of
 * reference BLAS, the loops visit stored elements only. */
#include "stored_cases.h"

#include "blas/handle.h"

static bool in_complex, with_zeros;

/* C's own complex product would turn some NaNs back into infinities. */
static exact times(exact x, exact y) {
    const double a = creal(x), b = cimag(x), c = creal(y), d = cimag(y);
    return in_complex ? CMPLX(a * c - b * d, a * d + b * c) : CMPLX(a * c, 0);
}

static exact weighted(exact factor, exact x) {
    return in_complex && cimag(factor) == 0
               ? CMPLX(creal(factor) * creal(x), creal(factor) * cimag(x))
               : times(factor, x);
}

static exact divided(exact x, exact by) {
    const double size = creal(by) * creal(by) + cimag(by) * cimag(by);
    return times(x, CMPLX(creal(by) / size, -cimag(by) / size));
}

static exact blended(exact alpha, exact sum, exact beta, exact old) {
    return weighted(alpha, sum) + (beta == 0 ? 0 : weighted(beta, old));
}

static exact any_factor(const trial *run) {
    const exact drawn = random_scalar(run->precision, run->random);
    return (exact[]){1, 1, creal(drawn), drawn}[below(run, 4)];
}

static exact any_beta(const trial *run) {
    return below(run, 5) ? any_factor(run) : 0;
}

/* In half of the operands, up to three parts. */
static void plant(const trial *run, operand *target) {
    for (size_t i = 0; with_zeros && i < target->count; i++) {
        target->whole[i] = target->owned[i] && below(run, 2) ? 0 : target->whole[i];
    }
    for (int left = below(run, 2) * (1 + below(run, 3)); left > 0;) {
        const int at = below(run, (int)target->count);
        const double odd = (double[]){INFINITY, -INFINITY, NAN}[below(run, 3)];
        const exact old = target->whole[at];
        if (target->owned[at]) {
            target->whole[at] =
                in_complex && below(run, 2) ? CMPLX(creal(old), odd) : CMPLX(odd, cimag(old));
            left--;
        }
    }
    target->by_parts = true;
    upload_operand(target);
}

static operand planted_vector(const trial *run, int length) {
    operand made = any_vector(run, length);
    plant(run, &made);
    return made;
}

static operand planted_matrix(const trial *run, hone_layout layout, int rows, int columns) {
    operand made = any_matrix(run, layout, rows, columns);
    plant(run, &made);
    return made;
}

/* A solver's diagonal stays finite and not 0, since compilers differ in how they divide by those.
 */
static void plant_stored(const trial *run, subject *s, bool solves) {
    populate(run, s, solves ? 1.0 / s->n : 1);
    plant(run, &s->a);
    for (int i = 0; solves && is_stored(s, i, i) && i < s->n; i++) {
        exact *pivot = &s->a.values[position(s, i, i)];
        *pivot = isfinite(creal(*pivot)) && isfinite(cimag(*pivot)) && *pivot != 0 ? *pivot
                                                                                   : CMPLX(1, 0.5);
    }
    upload_operand(&s->a);
}

static exact *at(const operand *matrix, hone_layout layout, int i, int j) {
    return matrix->values +
           (layout == HONE_COLUMN_MAJOR ? i + j * matrix->step : j + i * matrix->step);
}

static exact op_at(const operand *matrix, hone_layout layout, hone_transpose op, int i, int j) {
    const exact value =
        op == HONE_NO_TRANSPOSE ? *at(matrix, layout, i, j) : *at(matrix, layout, j, i);
    return op == HONE_CONJUGATE_TRANSPOSE ? conj(value) : value;
}

static hone_transpose any_op(const trial *run) {
    return (hone_transpose)(HONE_NO_TRANSPOSE + below(run, 3));
}

enum {
    MOST_ORDER = 300
};

/* The term of x at (i, j) of op(A), or of its transpose. 0 if no element is there. */
static exact term(const subject *s, bool turned, int i, int j, exact x) {
    const bool swaps = turned != (s->op != HONE_NO_TRANSPOSE);
    const int row = swaps ? j : i, column = swaps ? i : j;
    const bool mirrors = s->kind == SYMMETRIC || s->kind == HERMITIAN;
    if (!is_stored(s, row, column) && !(mirrors && is_stored(s, column, row))) {
        return i == j ? x : 0;
    }
    const exact value = element_at(s, row, column);
    return times(s->op == HONE_CONJUGATE_TRANSPOSE ? conj(value) : value, x);
}

static void multiply(const subject *s, bool turned, int outputs, int terms, const exact *x,
                     exact *sums) {
    for (int i = 0; i < outputs; i++) {
        sums[i] = 0;
        for (int j = 0; j < terms; j++) {
            sums[i] += term(s, turned, i, j, x[j]);
        }
    }
}

static void substitute(const subject *s, bool turned, exact *x) {
    const bool lower = (s->triangle == HONE_LOWER) != (turned != (s->op != HONE_NO_TRANSPOSE));
    for (int step = 0; step < s->n; step++) {
        const int i = lower ? step : s->n - 1 - step;
        for (int j = lower ? 0 : i + 1; j < (lower ? i : s->n); j++) {
            x[i] -= term(s, turned, i, j, x[j]);
        }
        x[i] = s->diagonal == HONE_UNIT ? x[i] : divided(x[i], term(s, turned, i, i, 1));
    }
}

static int any_order(const trial *run, bool solves) {
    return awkward(run, solves ? MOST_ORDER : 70);
}

static void try_vectors(const trial *run) {
    const int n = awkward(run, 3000);
    const exact alpha = any_factor(run);
    operand x = planted_vector(run, n), y = planted_vector(run, n), dot = planted_vector(run, 1);
    describe_case("dotc and axpy %d", n);
    *dot.values = 0;
    for (int i = 0; i < n; i++) {
        *dot.values += times(conj(*entry(&x, n, i)), *entry(&y, n, i));
        *entry(&y, n, i) += times(alpha, *entry(&x, n, i));
    }
    assert_ok(hone_blas_dotc(run->blas, run->precision, n, x.vector, y.vector, dot.vector.buffer,
                             dot.vector.offset, NULL));
    assert_ok(
        hone_blas_axpy(run->blas, run->precision, n, scalar_of(alpha), x.vector, y.vector, NULL));
    assert_operand(&dot, n);
    assert_operand(&y, 1);
    release_operand(&x);
}

static void try_gemv(const trial *run) {
    const hone_layout layout = any_layout(run);
    const hone_transpose op = any_op(run);
    const int m = awkward(run, 150), n = awkward(run, 150);
    const int outputs = op == HONE_NO_TRANSPOSE ? m : n, terms = m + n - outputs;
    const exact alpha = any_factor(run), beta = any_beta(run);
    operand a = planted_matrix(run, layout, m, n);
    operand x = planted_vector(run, terms), y = planted_vector(run, outputs);
    describe_case("gemv %dx%d, layout %d, op %d", m, n, layout, op);
    for (int i = 0; i < outputs; i++) {
        exact sum = 0;
        for (int j = 0; j < terms; j++) {
            sum += times(op_at(&a, layout, op, i, j), *entry(&x, terms, j));
        }
        *entry(&y, outputs, i) = blended(alpha, sum, beta, *entry(&y, outputs, i));
    }
    assert_ok(hone_blas_gemv(run->blas, run->precision, layout, op, m, n, scalar_of(alpha),
                             a.matrix, x.vector, scalar_of(beta), y.vector, NULL));
    assert_operand(&y, terms);
    release_operand(&a);
    release_operand(&x);
}

static void try_stored_product(const trial *run) {
    const structure kind = (structure)below(run, 4);
    const bool solves = kind == TRIANGULAR && below(run, 2);
    const int n = any_order(run, solves);
    subject s =
        any_subject(run, kind == GENERAL ? BAND : (storage)below(run, 3), kind, n, awkward(run, n));
    run->blas->pipeline_rows = below(run, 2) && groups_may_wait(run->queue) ? 4096 : 0;
    plant_stored(run, &s, solves);
    const exact alpha = any_factor(run), beta = any_beta(run);
    operand x = planted_vector(run, n), y = planted_vector(run, n);
    describe_subject(run, solves ? "solve" : "product", &s);
    exact given[MOST_ORDER], sums[MOST_ORDER];
    for (int i = 0; i < n; i++) {
        given[i] = sums[i] = *entry(&x, n, i);
    }
    if (solves) {
        substitute(&s, false, sums);
    } else {
        multiply(&s, false, n, n, given, sums);
    }
    for (int i = 0; i < n; i++) {
        exact *result = entry(kind == TRIANGULAR ? &x : &y, n, i);
        *result = kind == TRIANGULAR ? sums[i] : blended(alpha, sums[i], beta, *result);
    }
    assert_ok(kind == TRIANGULAR ? call_triangular(run, &s, solves, x.vector)
                                 : call_product(run, &s, alpha, x.vector, beta, y.vector));
    assert_operand(&x, n);
    assert_operand(&y, n);
    release_operand(&s.a);
}

static exact conjugate_if(bool wanted, exact x) {
    return wanted ? conj(x) : x;
}

static void try_stored_update(const trial *run) {
    const bool hermitian = below(run, 2), twice = below(run, 2);
    const int n = any_order(run, false);
    subject s =
        any_subject(run, below(run, 2) ? WHOLE : PACKED, hermitian ? HERMITIAN : SYMMETRIC, n, 0);
    plant_stored(run, &s, false);
    const exact alpha = hermitian && !twice ? creal(any_factor(run)) : any_factor(run);
    operand x = planted_vector(run, n), y = planted_vector(run, n);
    describe_subject(run, "update", &s);
    const bool by_rows = s.layout == HONE_ROW_MAJOR;
    EACH_STORED(&s) {
        const int along = by_rows ? j : i, line = by_rows ? i : j;
        const exact second = conjugate_if(hermitian, *entry(twice ? &y : &x, n, line));
        exact change = times(*entry(&x, n, along), weighted(alpha, second));
        if (twice) {
            change += times(*entry(&y, n, along),
                            conjugate_if(hermitian, weighted(alpha, *entry(&x, n, line))));
        }
        exact *result = &s.a.values[position(&s, i, j)];
        *result += conjugate_if(hermitian && by_rows, change);
        *result = hermitian && i == j ? creal(*result) : *result;
    }
    assert_ok(call_update(run, &s, alpha, x.vector, twice ? &y.vector : NULL));
    assert_operand(&s.a, 2);
    release_operand(&x);
    release_operand(&y);
}

static exact row_by_column(const operand *a, hone_transpose op_a, const operand *b,
                           hone_transpose op_b, hone_layout layout, int i, int j, int k) {
    exact sum = 0;
    for (int p = 0; p < k; p++) {
        sum += times(op_at(a, layout, op_a, i, p), op_at(b, layout, op_b, p, j));
    }
    return sum;
}

static operand planted_factor(const trial *run, hone_layout layout, hone_transpose op, int rows,
                              int columns) {
    const bool plain = op == HONE_NO_TRANSPOSE;
    return planted_matrix(run, layout, plain ? rows : columns, plain ? columns : rows);
}

static void try_product(const trial *run, hone_transpose op_a, hone_transpose op_b, int m, int n,
                        int k) {
    const hone_layout layout = any_layout(run);
    const exact alpha = any_factor(run), beta = any_beta(run);
    operand a = planted_factor(run, layout, op_a, m, k),
            b = planted_factor(run, layout, op_b, k, n);
    operand c = planted_matrix(run, layout, m, n);
    describe_case("gemm %dx%dx%d, layout %d, ops %d and %d with %s", m, n, k, layout, op_a, op_b,
                  run->params);
    for (int i = 0; i < m; i++) {
        for (int j = 0; j < n; j++) {
            exact *result = at(&c, layout, i, j);
            *result =
                blended(alpha, row_by_column(&a, op_a, &b, op_b, layout, i, j, k), beta, *result);
        }
    }
    assert_ok(hone_blas_gemm(run->blas, run->precision, layout, op_a, op_b, m, n, k,
                             scalar_of(alpha), a.matrix, b.matrix, scalar_of(beta), c.matrix,
                             NULL));
    assert_operand(&c, k);
    release_operand(&a);
    release_operand(&b);
}

/* A deep product is split along k. */
static void try_gemm(const trial *run) {
    const hone_transpose op = any_op(run);
    const bool deep = below(run, 4) == 0;
    const int m = awkward(run, deep ? 8 : 70), n = awkward(run, deep ? 8 : 70);
    try_product(run, op, op, m, n, awkward(run, deep ? 3000 : 70));
}

/* GEMV's kernels compute these, unless the vector is conjugated. */
static void try_row_or_column(const trial *run) {
    const bool row = below(run, 2);
    const int length = 1 + awkward(run, 70), k = 63 + awkward(run, 200);
    const hone_transpose op = any_op(run);
    const hone_transpose of_vector = !in_complex     ? any_op(run)
                                     : below(run, 2) ? HONE_TRANSPOSE
                                                     : HONE_NO_TRANSPOSE;
    run->blas->gemm_only = false;
    try_product(run, row ? of_vector : op, row ? op : of_vector, row ? 1 : length, row ? length : 1,
                k);
    assert_contains(hone_plan_kernel_name(run->blas->latest, 0), "gemv");
    try_product(run, of_vector, HONE_NO_TRANSPOSE, 1, 1, k);
    try_product(run, HONE_CONJUGATE_TRANSPOSE, HONE_CONJUGATE_TRANSPOSE, row ? 1 : length,
                row ? length : 1, k);
}

static hone_status call_sided(const trial *run, const subject *s, bool solves, bool right,
                              int other, exact alpha, hone_matrix b, exact beta, hone_matrix c) {
    const hone_side side = right ? HONE_RIGHT : HONE_LEFT;
    const int m = right ? other : s->n, n = right ? s->n : other;
    if (s->kind == TRIANGULAR) {
        return (solves ? hone_blas_trsm : hone_blas_trmm)(
            run->blas, run->precision, s->layout, side, s->triangle, s->op, s->diagonal, m, n,
            scalar_of(alpha), s->a.matrix, b, NULL);
    }
    return (s->kind == HERMITIAN ? hone_blas_hemm : hone_blas_symm)(
        run->blas, run->precision, s->layout, side, s->triangle, m, n, scalar_of(alpha),
        s->a.matrix, b, scalar_of(beta), c, NULL);
}

static void try_sided(const trial *run) {
    const structure kind =
        (structure[]){SYMMETRIC, HERMITIAN, TRIANGULAR, TRIANGULAR, TRIANGULAR}[below(run, 5)];
    const bool solves = kind == TRIANGULAR && (with_zeros || below(run, 2)), right = below(run, 2);

    /* trmm writes a tall panel back in several turns. */
    const bool tall = kind == TRIANGULAR && below(run, 4) == 0;
    const int n = tall ? MOST_ORDER - below(run, 100) : any_order(run, solves);
    const int other = tall ? 20 : awkward(run, 20);
    run->blas->block = tall ? 256 : run->blas->block;
    subject s = any_subject(run, WHOLE, kind, n, n);
    s.is_square = true;
    plant_stored(run, &s, solves);
    const exact alpha = any_factor(run), beta = any_beta(run);
    operand b = planted_matrix(run, s.layout, right ? other : n, right ? n : other);
    operand c = planted_matrix(run, s.layout, right ? other : n, right ? n : other);
    describe_subject(run, solves ? "trsm" : "trmm or symm", &s);

    /* The right side is the left side of the transposes. */
    const hone_layout seen =
        right == (s.layout == HONE_ROW_MAJOR) ? HONE_COLUMN_MAJOR : HONE_ROW_MAJOR;
    for (int j = 0; j < other; j++) {
        exact given[MOST_ORDER], sums[MOST_ORDER];
        for (int i = 0; i < n; i++) {
            given[i] = *at(&b, seen, i, j);
            sums[i] = weighted(alpha, given[i]);
        }
        if (solves) {
            substitute(&s, right, sums);
        } else {
            multiply(&s, right, n, n, given, sums);
        }
        for (int i = 0; i < n; i++) {
            exact *result = at(kind == TRIANGULAR ? &b : &c, seen, i, j);
            *result =
                solves ? sums[i] : blended(alpha, sums[i], kind == TRIANGULAR ? 0 : beta, *result);
        }
    }
    assert_ok(call_sided(run, &s, solves, right, other, alpha, b.matrix, beta, c.matrix));
    assert_operand(&b, n);
    assert_operand(&c, n);
    release_operand(&s.a);
}

static hone_status call_rank_k(const trial *run, const subject *c, hone_transpose op, int k,
                               hone_scalar alpha, hone_matrix a, const hone_matrix *b,
                               hone_scalar beta) {
#define OPENING run->blas, run->precision, c->layout, c->triangle, op, c->n, k
    if (c->kind == HERMITIAN) {
        return b ? hone_blas_her2k(OPENING, alpha, a, *b, beta.real, c->a.matrix, NULL)
                 : hone_blas_herk(OPENING, alpha.real, a, beta.real, c->a.matrix, NULL);
    }
    return b ? hone_blas_syr2k(OPENING, alpha, a, *b, beta, c->a.matrix, NULL)
             : hone_blas_syrk(OPENING, alpha, a, beta, c->a.matrix, NULL);
}

static void try_rank_k(const trial *run) {
    const bool hermitian = below(run, 2), twice = below(run, 2), plain = below(run, 2);
    const int n = any_order(run, false), k = awkward(run, 20);
    subject c = any_subject(run, WHOLE, hermitian ? HERMITIAN : SYMMETRIC, n, 0);
    plant_stored(run, &c, false);
    const hone_transpose turned = hermitian ? HONE_CONJUGATE_TRANSPOSE : HONE_TRANSPOSE;
    const hone_transpose op = plain ? HONE_NO_TRANSPOSE : turned;
    const hone_transpose back = plain ? turned : HONE_NO_TRANSPOSE;
    const exact alpha = hermitian && !twice ? creal(any_factor(run)) : any_factor(run);
    const exact beta = hermitian ? creal(any_beta(run)) : any_beta(run);
    operand a = planted_factor(run, c.layout, op, n, k),
            b = planted_factor(run, c.layout, op, n, k);
    describe_subject(run, twice ? "syr2k" : "syrk", &c);
    EACH_STORED(&c) {
        const exact sum = row_by_column(&a, op, twice ? &b : &a, back, c.layout, i, j, k);
        exact result = blended(alpha, sum, beta, element_at(&c, i, j));
        if (twice) {
            result += weighted(conjugate_if(hermitian, alpha),
                               row_by_column(&b, op, &a, back, c.layout, i, j, k));
        }
        c.a.values[position(&c, i, j)] = hermitian && i == j ? creal(result) : result;
    }
    assert_ok(call_rank_k(run, &c, op, k, scalar_of(alpha), a.matrix, twice ? &b.matrix : NULL,
                          scalar_of(beta)));
    assert_operand(&c.a, 2 * k);
    release_operand(&a);
    release_operand(&b);
}

/* A CPU compiles slowly and a simulator runs slowly, so by default they take GEMM's cheapest
 * method, aligned operands and two precisions. */
static void try_precisions(hone_queue *queue, void (*try_case)(const trial *run)) {
    const bool cpu = device_is_cpu(tested_device), tiny = getenv("TEST_TINY");
    const bool sparing = !getenv("TEST_ROUNDS") && (cpu || tiny);
    const char *cheapest = cpu ? "METHOD=DIRECT,TILE_M=16,TILE_N=16,OCCUPANCY=0"
                               : "METHOD=DIRECT,TILE_M=16,TILE_N=16,OCCUPANCY=16";
    random_state random = {random_mix((uint64_t)setting("TEST_SEED", 1))};
    for (int round = 0; round < setting("TEST_ROUNDS", 1) * PRECISION_COUNT; round++) {
        const hone_precision precision = all_precisions[round % PRECISION_COUNT];
        if (sparing && precision != HONE_HALF && precision != HONE_COMPLEX_SINGLE) {
            continue;
        }
        in_complex = precision_is_complex(precision);
        const bool draws = try_case == try_gemm && !sparing && !tiny;
        forced_blas forced = force_config(queue, "hone/blas/gemm.json", precision, (shape){0},
                                          draws ? NULL : cheapest, &random);
        trial run = {queue,   forced.blas, precision, hone_config_text(forced.config),
                     &random, .tidy = true};
        for (int i = 0; i < setting("TEST_CASES", 150); i++) {
            run.tidy = sparing || i % 2 == 0;
            run.blas->block = 8 << below(&run, 3);
            run.blas->panel_bytes = 1 << (10 + below(&run, 10));
            try_case(&run);
        }
        release_forced(&forced);
    }
}

static void in_level_1(void **state) {
    try_precisions(*state, try_vectors);
}

static void in_level_2(void **state) {
    try_precisions(*state, try_gemv);
    try_precisions(*state, try_stored_product);
    try_precisions(*state, try_stored_update);
}

static void in_gemm(void **state) {
    try_precisions(*state, try_gemm);
    try_precisions(*state, try_row_or_column);
}

static void in_symm_trmm_and_trsm(void **state) {
    try_precisions(*state, try_sided);
}

static void in_rank_k_updates(void **state) {
    try_precisions(*state, try_rank_k);
}

/* Half of each operand is 0, which the loops here multiply like any number. */
static void through_the_zeros_of_trmv_solvers_and_rank_k_updates(void **state) {
    with_zeros = true;
    try_precisions(*state, try_stored_product);
    try_precisions(*state, try_sided);
    try_precisions(*state, try_rank_k);
    with_zeros = false;
}

/* Reference BLAS 3.12 skips the zeros of A on the right, and those of B on the left. So the
 * identity keeps an infinity in its place, and an infinity in A leaves a B of zeros alone. */
static void try_zeros(const trial *run) {
    const bool right = below(run, 2);
    const int n = any_order(run, false), odd = below(run, n);
    const hone_layout layout = any_layout(run);
    operand a = any_matrix(run, layout, n, n), b = any_matrix(run, layout, n, n);
    fill_operand(&a, 0);
    if (!right) {
        fill_operand(&b, 0);
    }
    for (int i = 0; i < n; i++) {
        *at(&a, layout, i, i) = right ? 1 : INFINITY;
    }
    *at(right ? &b : &a, layout, odd, below(run, n)) = INFINITY;
    upload_operand(&a);
    upload_operand(&b);
    describe_case("trmm of order %d, layout %d, %s", n, layout, right ? "right" : "left");

    /* CBLAS gives a row-major call the other side. */
    const hone_side side = right == (layout == HONE_COLUMN_MAJOR) ? HONE_RIGHT : HONE_LEFT;
    assert_ok(hone_blas_trmm(run->blas, run->precision, layout, side,
                             below(run, 2) ? HONE_LOWER : HONE_UPPER, HONE_NO_TRANSPOSE,
                             right ? HONE_UNIT : HONE_NON_UNIT, n, n, scalar_of(1), a.matrix,
                             b.matrix, NULL));
    assert_operand(&b, 0);
    release_operand(&a);
}

static void not_through_the_zeros_that_trmm_skips(void **state) {
    try_precisions(*state, try_zeros);
}

int main(void) {
    need_reference();
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(in_level_1),
        DEVICE_TEST(in_level_2),
        DEVICE_TEST(in_gemm),
        DEVICE_TEST(in_symm_trmm_and_trsm),
        DEVICE_TEST(in_rank_k_updates),
        DEVICE_TEST(not_through_the_zeros_that_trmm_skips),
        DEVICE_TEST(through_the_zeros_of_trmv_solvers_and_rank_k_updates)};
    return RUN_ON_EACH_DEVICE(tests);
}
