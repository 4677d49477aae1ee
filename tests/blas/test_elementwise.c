/* had, rot, rotm, scal_real and axpy_batched, against plain loops. */
#include "level1.h"

static void transform(int n, operand *x, operand *y, exact h11, exact h21, exact h12, exact h22) {
    for (int i = 0; i < n; i++) {
        const exact old_x = *element(x, n, i), old_y = *element(y, n, i);
        *element(x, n, i) = h11 * old_x + h12 * old_y;
        *element(y, n, i) = h21 * old_x + h22 * old_y;
    }
}

static void try_rot(const trial *run, int n, operand *x, operand *y) {
    const double c = creal(random_scalar(run->precision, run->random));
    const exact s = random_scalar(below(run, 4) ? run->precision : HONE_DOUBLE, run->random);
    assert_ok(
        hone_blas_rot(run->blas, run->precision, n, x->vector, y->vector, c, scalar_of(s), NULL));
    transform(n, x, y, c, -conj(s), s, c);
}

/* What the flag implies is NaN in memory. */
static void try_rotm(const trial *run, int n, operand *x, operand *y) {
    if (precision_is_complex(run->precision)) {
        return;
    }
    static const double implied[4][4] = {
        {1, 0, 0, 1}, {NAN, NAN, NAN, NAN}, {1, NAN, NAN, 1}, {NAN, -1, 1, NAN}};
    const int flag = below(run, 4) - 2;
    operand parameters = dense_vector(run, run->precision, 5);
    exact h[4];
    set_element(&parameters, 5, 0, flag);
    for (int i = 0; i < 4; i++) {
        const bool stored = isnan(implied[flag + 2][i]);
        h[i] = stored ? parameters.values[i + 1] : implied[flag + 2][i];
        set_element(&parameters, 5, i + 1, stored ? h[i] : NAN);
    }
    assert_ok(hone_blas_rotm(run->blas, run->precision, n, x->vector, y->vector,
                             place_of(&parameters), NULL));
    transform(n, x, y, h[0], h[1], h[2], h[3]);
    assert_operand(&parameters, 0);
}

/* z is x itself in one case of four. What a zero multiplies is NaN. */
static void try_had(const trial *run, int n, operand *x, operand *y) {
    const int kind = below(run, 4);
    const exact alpha = kind == 0 ? 0 : random_scalar(run->precision, run->random);
    const exact beta = below(run, 2) ? below(run, 2) : random_scalar(run->precision, run->random);
    operand apart = any_vector(run, n);
    operand *z = kind == 1 ? x : &apart;
    if (alpha == 0) {
        fill_operand(x, NAN);
        fill_operand(y, NAN);
    }
    if (beta == 0) {
        fill_operand(&apart, NAN);
    }
    assert_ok(hone_blas_had(run->blas, run->precision, n, scalar_of(alpha), x->vector, y->vector,
                            scalar_of(beta), z->vector, NULL));
    for (int i = 0; i < n; i++) {
        *element(z, n, i) = (alpha != 0 ? alpha * *element(x, n, i) * *element(y, n, i) : 0) +
                            (beta != 0 ? beta * *element(z, n, i) : 0);
    }
    assert_operand(&apart, 2);
}

/* An infinite part leaves the other alone, and a negative increment the whole vector. */
static void try_scal_real(const trial *run, int n, operand *x, operand *y) {
    (void)y;
    const double alpha = creal(random_scalar(run->precision, run->random));
    set_element(x, n, below(run, n), CMPLX(INFINITY, 0.5));
    assert_ok(hone_blas_scal_real(run->blas, run->precision, n, alpha, x->vector, NULL));
    for (int i = 0; i < n && x->step > 0; i++) {
        *element(x, n, i) =
            CMPLX(alpha * creal(*element(x, n, i)), alpha * cimag(*element(x, n, i)));
    }
}

/* The items take the `count` pieces of y last first, counting back from its end, and any of x. */
static void check_batch(const trial *run, int n, int count) {
    operand x = any_vector(run, n + 8), y = any_vector(run, n * count);
    hone_axpy_item *items = calloc((size_t)count, sizeof *items);
    assert_non_null(items);
    const int64_t piece = (int64_t)n * abs(y.step);
    const int poisoned = below(run, 2); /* then only items with an alpha of 0 meet the NaN */
    if (poisoned) {
        set_element(&x, n + 8, x.step > 0 ? 0 : n + 7, NAN);
    }
    for (int i = 0; i < count; i++) {
        const int shift = below(run, 2) ? 8 : below(run, 8);
        const exact alpha = poisoned && shift == 0 ? 0 : random_scalar(run->precision, run->random);
        items[i] =
            (hone_axpy_item){scalar_of(alpha), (int64_t)shift * abs(x.step), -(i + 1) * piece};
        reference.axpy(n, &alpha, x.values + items[i].offset_x, x.step,
                       y.values + (count - 1 - i) * piece, y.step);
    }
    const hone_vector from_end = {y.vector.buffer, y.vector.offset + count * piece, y.step};
    describe_case("axpy_batched of %d times %d with %s", count, n, run->params);
    assert_ok(hone_blas_axpy_batched(run->blas, run->precision, n, x.vector, from_end, items, count,
                                     NULL));
    free(items);
    assert_operand(&x, 0);
    assert_operand(&y, 1);
}

static void try_routines(const trial *run) {
    static const struct {
        const char *name;
        void (*try_routine)(const trial *run, int n, operand *x, operand *y);
    } routines[] = {
        {"rot", try_rot}, {"rotm", try_rotm}, {"had", try_had}, {"scal_real", try_scal_real}};
    const int n = awkward(run, run->most_elements / 4);
    for (size_t i = 0; i < COUNT_OF(routines); i++) {
        operand x = any_vector(run, n), y = any_vector(run, n);
        describe_case("%s of %d with %s", routines[i].name, n, run->params);
        routines[i].try_routine(run, n, &x, &y);
        assert_operand(&x, 2);
        assert_operand(&y, 2);
    }
    check_batch(run, n, 1 + below(run, 4));

    /* Once, a batch that is too long for one launch. */
    static const hone_device *tried;
    if (tried != tested_device && run->most_elements > 80000) {
        tried = tested_device;
        check_batch(run, 1, 80000);
    }
}

static void elementwise_routines_match_plain_loops(void **state) {
    try_configurations(*state, "hone/blas/elementwise.json", try_routines);
}

int main(void) {
    need_reference();
    const struct CMUnitTest tests[] = {DEVICE_TEST(elementwise_routines_match_plain_loops)};
    return RUN_ON_EACH_DEVICE(tests);
}
