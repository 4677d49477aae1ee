/* rotg against its definition in long double, and rotmg against what it must achieve. */
#include "level1.h"

typedef long double complex wide;

static void in_each_precision(hone_queue *queue, void (*check)(const trial *run)) {
    random_state random = {random_mix((uint64_t)setting("TEST_SEED", 1))};
    trial run = {.queue = queue, .random = &random, .tidy = true};
    assert_ok(hone_blas_create(queue, NULL, &run.blas));
    for (size_t i = 0; i < PRECISION_COUNT; i++) {
        run.precision = all_precisions[i];
        check(&run);
    }
    hone_blas_release(run.blas);
}

static int by_precision(const trial *run, int half, int single, int twice) {
    return run->precision == HONE_HALF           ? half
           : precision_is_double(run->precision) ? twice
                                                 : single;
}

/* Of a size up to `reach` binary orders from 1. */
static exact any_value(const trial *run, int reach) {
    return random_scalar(run->precision, run->random) * (0.5 + random_unit(run->random) / 2) *
           ldexp(1, below(run, 2 * reach + 1) - reach);
}

static void check_rotg(const trial *run, exact first, exact second) {
    operand a = vector_from(run, 1, &first), b = vector_from(run, 1, &second);
    operand c = dense_vector(run, real_precision(run->precision), 1), s = any_vector(run, 1);
    describe_case("rotg of %g%+gi and %g%+gi", creal(first), cimag(first), creal(second),
                  cimag(second));
    assert_ok(hone_blas_rotg(run->blas, run->precision, place_of(&a), place_of(&b), place_of(&c),
                             place_of(&s), NULL));
    const wide f = a.values[0], g = b.values[0];
    const bool real = !precision_is_complex(run->precision), leads = cabsl(f) > cabsl(g);
    const wide signed_as = real && !leads ? g : f;
    const wide r = (signed_as != 0 ? signed_as / cabsl(signed_as) : 1) * hypotl(cabsl(f), cabsl(g));
    const wide cosine = g != 0 ? f / r : 1, sine = g != 0 ? conjl(g / r) : 0;
    a.values[0] = (exact)r;
    b.values[0] = (exact)(!real ? g : leads || g == 0 ? sine : f != 0 ? 1 / cosine : 1);
    c.values[0] = (double)creall(cosine);
    s.values[0] = (exact)sine;
    assert_relative(&a, 1, 8);
    assert_relative(&b, 1, real ? 8 : 0);
    assert_relative(&c, 1, 8);
    assert_relative(&s, 1, 8);
}

static void try_rotg(const trial *run) {
    static const double pairs[][2] = {{0, 0}, {0, -2}, {-2, 0}, {3, -3}, {-3, 3}, {-4, 3}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        check_rotg(run, pairs[i][0], pairs[i][1]);
    }
    check_rotg(run, 0, CMPLX(3, 4));

    /* Their squares overflow or underflow, but not their ratio. */
    const int reach = by_precision(run, 3, 20, 200);
    const int shift = by_precision(run, 6, FLT_MAX_EXP - 8, DBL_MAX_EXP - 8) - reach;
    for (int i = 0; i < 3 * setting("TEST_CASES", 40); i++) {
        const double unit = ldexp(1, (i % 3 - 1) * shift);
        const exact first = unit * any_value(run, i % 2 * reach);
        check_rotg(run, first, unit * any_value(run, i % 2 * reach));
    }
}

static void rotg_follows_its_definition(void **state) {
    in_each_precision(*state, try_rotg);
}

enum {
    D1,
    D2,
    X1,
    Y1,
    FLAG,
    H11,
    H21,
    H12,
    H22,
    VALUES
};

static const double untouched = 77;

/* Rounds `given`, the first four values, and gives all of them as rotmg leaves them. */
static void rotmg(const trial *run, double *given, double *got) {
    operand all = any_vector(run, VALUES);
    hone_place at[FLAG + 1];
    fill_operand(&all, untouched);
    for (int i = 0; i < FLAG; i++) {
        set_element(&all, VALUES, i, given[i]);
        given[i] = creal(all.values[i]);
    }
    for (int i = 0; i <= FLAG; i++) {
        at[i] = (hone_place){all.vector.buffer, all.vector.offset + i};
    }
    assert_ok(
        hone_blas_rotmg(run->blas, run->precision, at[D1], at[D2], at[X1], at[Y1], at[FLAG], NULL));
    for (int i = 0; i < VALUES; i++) {
        got[i] = creal(get_element(&all, i));
        all.values[i] = i == Y1 ? given[i] : got[i];
    }
    describe_case("rotmg of %g, %g, %g and %g", given[D1], given[D2], given[X1], given[Y1]);
    assert_operand(&all, 0);
}

static void assert_sum(const trial *run, double first, double second, double right) {
    const double error = ldexp(fabs(first) + fabs(second), -by_precision(run, 8, 19, 48));
    if (!(fabs(first + second - right) <= error)) {
        fail_msg("precision %d: %g + %g is not %g", (int)run->precision, first, second, right);
    }
}

/* H takes (x1, y1) to (x1, 0), and keeps lengths as the weights measure them. */
static void check_rotmg(const trial *run, double *given) {
    double got[VALUES];
    rotmg(run, given, got);
    assert_true(got[FLAG] == -1 || got[FLAG] == 0 || got[FLAG] == 1);
    for (int i = H11; i <= H22; i++) {
        if (got[FLAG] == (i == H21 || i == H12)) {
            assert_true(got[i] == untouched);
            got[i] = i == H21 ? -1 : 1;
        }
    }
    assert_sum(run, got[H11] * given[X1], got[H12] * given[Y1], got[X1]);
    assert_sum(run, got[H21] * given[X1], got[H22] * given[Y1], 0);
    assert_sum(run, got[D1] * got[H11] * got[H11], got[D2] * got[H21] * got[H21], given[D1]);
    assert_sum(run, got[D1] * got[H12] * got[H12], got[D2] * got[H22] * got[H22], given[D2]);
    assert_true(fmin(got[D1], got[D2]) > 0x1p-24 && fmax(got[D1], got[D2]) < 0x1p24);
}

static void try_rotmg(const trial *run) {
    if (precision_is_complex(run->precision)) {
        return;
    }
    const double u = untouched;
    double known[][2][VALUES] = {{{1, 1, 4, 2}, {0.8, 0.8, 5, 2, 0, u, -0.5, 0.5, u}},
                                 {{1, 3, 2, 2}, {2.25, 0.75, 8.0 / 3, 2, 1, 1.0 / 3, u, u, 1}},
                                 {{4, -1, 2, 2}, {16.0 / 3, -4.0 / 3, 1.5, 2, 0, u, -1, -0.25, u}},
                                 {{1, 2, 3, 0}, {1, 2, 3, 0, -2, u, u, u, u}},
                                 {{-1, 2, 3, 0}, {0, 0, 0, 0, -1}},
                                 {{4, -1, 2, 4}, {0, 0, 0, 4, -1}}};
    double got[VALUES];
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        rotmg(run, known[i][0], got);
        for (int j = 0; j < VALUES; j++) {
            assert_sum(run, got[j], 0, known[i][1][j]);
        }
    }
    /* Most weights need rescaling, and many more than once. */
    for (int i = 0; i < 3 * setting("TEST_CASES", 40); i++) {
        double given[FLAG];
        for (int j = 0; j < FLAG; j++) {
            given[j] = j <= D2 ? cabs(any_value(run, i % 3 ? by_precision(run, 1, 52, 300) : 1))
                               : creal(any_value(run, 1));
        }
        check_rotmg(run, given);
    }
    /* Reference BLAS never returns from some of these. */
    for (int i = 0; i < 2 * FLAG; i++) {
        double given[FLAG] = {1, 2, 3, 4};
        given[i / 2] = i % 2 ? NAN : INFINITY;
        rotmg(run, given, got);
        assert_true(!isfinite(got[D1] + got[D2] + got[X1]));
    }
}

static void rotmg_finds_a_rotation(void **state) {
    in_each_precision(*state, try_rotmg);
}

int main(void) {
    need_reference();
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(rotg_follows_its_definition),
        DEVICE_TEST(rotmg_finds_a_rotation),
    };
    return RUN_ON_EACH_DEVICE(tests);
}
