/* nrm2, asum, sum and the searches, against plain loops. */
#include "level1.h"

#include <inttypes.h>

typedef hone_status reduction(hone_blas *, hone_precision, int64_t, hone_vector, hone_buffer *,
                              int64_t, const hone_sync *);

static const struct search {
    const char *name;
    reduction *routine;
    bool absolute;
    double sign;
} searches[] = {{"amax", hone_blas_amax, true, 1},
                {"amin", hone_blas_amin, true, -1},
                {"max", hone_blas_max, false, 1},
                {"min", hone_blas_min, false, -1}};

static operand reduced(const trial *run, reduction *routine, int n, hone_vector x) {
    operand result = dense_vector(run, real_precision(run->precision), 1);
    assert_ok(
        routine(run->blas, run->precision, n, x, result.vector.buffer, result.vector.offset, NULL));
    return result;
}

static void assert_reduces(const trial *run, reduction *routine, int n, hone_vector x,
                           double right) {
    operand result = reduced(run, routine, n, x);
    result.values[0] = run->precision == HONE_HALF && right >= 65520 ? INFINITY : right;
    assert_relative(&result, 1, 4 + sqrt(n) / 8);
}

static void assert_finds(const trial *run, reduction *routine, int n, hone_vector x,
                         int64_t right) {
    operand result = dense_vector(run, HONE_DOUBLE, 1);
    assert_ok(
        routine(run->blas, run->precision, n, x, result.vector.buffer, result.vector.offset, NULL));
    const double stored = creal(get_element(&result, 0));
    int64_t got = 0;
    memcpy(&got, &stored, sizeof got);
    if (got != right) {
        print_error("index %" PRId64 ", not %" PRId64 "\n", got, right);
    }
    memcpy(result.values, &right, sizeof right); /* the same bits, as a double */
    assert_operand(&result, 0);
}

static double key_of(const trial *run, const struct search *kind, exact x) {
    const double key = kind->absolute ? fabs(creal(x)) + fabs(cimag(x)) : creal(x);
    return kind->sign * (precision_is_double(run->precision) ? key : (float)key);
}

/* Each call takes the next kind of search. */
static void check_search(const trial *run, int n, const operand *x) {
    static size_t turn;
    const struct search *kind = &searches[turn++ % COUNT_OF(searches)];
    int best = 0;
    for (int i = 1; i < n && x->step > 0; i++) {
        if (key_of(run, kind, *element(x, n, i)) > key_of(run, kind, *element(x, n, best))) {
            best = i;
        }
    }
    describe_case("%s of %d at step %d with %s", kind->name, n, x->step, run->params);
    assert_finds(run, kind->routine, n, x->vector, best);
}

static void check_norm(const trial *run, int n, const operand *x) {
    long double norm = 0;
    for (int i = 0; i < n; i++) {
        const long double real = creal(*element(x, n, i)), imaginary = cimag(*element(x, n, i));
        norm += real * real + imaginary * imaginary;
    }
    describe_case("nrm2 of %d at step %d with %s", n, x->step, run->params);
    assert_reduces(run, hone_blas_nrm2, n, x->vector, (double)sqrtl(norm));
}

static void check_sums(const trial *run, int n, const operand *x) {
    long double magnitudes = 0, sum = 0;
    for (int i = 0; i < n && x->step > 0; i++) {
        const exact term = *element(x, n, i);
        magnitudes += fabs(creal(term)) + fabs(cimag(term));
        sum += creal(term) + cimag(term);
    }
    describe_case("sums of %d at step %d with %s", n, x->step, run->params);
    assert_reduces(run, hone_blas_asum, n, x->vector, (double)magnitudes);
    operand result = reduced(run, hone_blas_sum, n, x->vector);
    result.values[0] = (double)sum;
    assert_operand(&result, n);
}

/* Such a value at two places makes a tie. */
static exact odd_value(const trial *run) {
    const double values[] = {0, 3, -3, INFINITY, -INFINITY, NAN};
    return values[below(run, COUNT_OF(values))];
}

static void try_random_data(const trial *run, int n) {
    operand x = any_vector(run, n);
    check_norm(run, n, &x);
    check_sums(run, n, &x);
    check_search(run, n, &x);

    const exact odd = odd_value(run);
    set_element(&x, n, below(run, 4) ? below(run, n) : 0, below(run, 4) ? odd : NAN);
    set_element(&x, n, below(run, 2) ? below(run, n) : n - 1, odd);
    check_norm(run, n, &x);
    check_search(run, n, &x);
    check_search(run, n, &x);
    assert_operand(&x, 0);
}

/* Anywhere in the precision's range, with one element of a size of its own. */
static void try_extreme_norm(const trial *run) {
    const int most = run->precision == HONE_HALF           ? 8
                     : precision_is_double(run->precision) ? DBL_MAX_EXP - 10
                                                           : FLT_MAX_EXP - 10;
    const int n = awkward(run, run->most_elements / 4);
    operand x = any_vector(run, n);
    fill_operand(&x, ldexp(1, below(run, 2 * most) - most) * CMPLX(0.75, -1));
    set_element(&x, n, below(run, n), ldexp(-1.25, below(run, 2 * most) - most));
    check_norm(run, n, &x);
    release_operand(&x);
}

static void check_limits(const trial *run) {
    const bool twice = precision_is_double(run->precision);
    const double units[] = {twice ? 1e200 : 1e20, twice ? 1e-200 : 1e-30,
                            twice ? DBL_MAX / 5.001 : FLT_MAX / 5.001, twice ? DBL_MIN : FLT_MIN};
    for (size_t i = 0; i < COUNT_OF(units) && run->precision != HONE_HALF; i++) {
        operand x = vector_from(run, 2, (exact[]){3 * units[i], -4 * units[i]});
        describe_case("nrm2 of 3 and 4 times %g", units[i]);
        assert_reduces(run, hone_blas_nrm2, 2, x.vector, 5 * units[i]);
        release_operand(&x);
    }
}

static void check_known_answers(const trial *run) {
    describe_case("known answers");
    operand x = vector_from(run, 7, (exact[]){50, 60, 1, 70, 9, 80, 2});
    assert_finds(run, hone_blas_amax, 3, (hone_vector){x.vector.buffer, x.vector.offset + 2, 2}, 1);
    const hone_vector repeated = {x.vector.buffer, x.vector.offset + 4, 0};
    assert_reduces(run, hone_blas_nrm2, 400, repeated, 180);
    assert_reduces(run, hone_blas_asum, 400, repeated, 0);
    assert_finds(run, hone_blas_amin, 400, repeated, 0);
    assert_reduces(run, hone_blas_nrm2, 0, (hone_vector){NULL, 0, 1}, 0);
    assert_finds(run, hone_blas_amax, 0, (hone_vector){NULL, 0, 1}, 0);

    /* In the second pair the first element is the longer. */
    const bool has_parts = precision_is_complex(run->precision);
    const exact pairs[][2] = {{2, CMPLX(1, 9)}, {5, CMPLX(-3, 3)}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        set_element(&x, 2, 0, pairs[i][0]);
        set_element(&x, 2, 1, pairs[i][1]);
        assert_finds(run, hone_blas_amax, 2, x.vector, has_parts);
    }
    const double everywhere[] = {0, -INFINITY, INFINITY, NAN};
    for (size_t i = 0; i < COUNT_OF(everywhere); i++) {
        fill_operand(&x, everywhere[i]);
        check_search(run, 7, &x);
        check_norm(run, 7, &x);
        check_search(run, 7, &x);
    }
    release_operand(&x);
}

static void try_reductions(const trial *run) {
    static hone_precision latest;
    const bool first = run->precision != latest && run->tidy; /* once a configuration */
    try_random_data(run, first ? run->most_elements - 1 : awkward(run, run->most_elements));
    try_extreme_norm(run);
    if (first) {
        latest = run->precision;
        check_limits(run);
        check_known_answers(run);
    }
}

static void reductions_match_plain_loops(void **state) {
    try_configurations(*state, "hone/blas/reduce.json", try_reductions);
}

int main(void) {
    need_reference();
    const struct CMUnitTest tests[] = {DEVICE_TEST(reductions_match_plain_loops)};
    return RUN_ON_EACH_DEVICE(tests);
}
