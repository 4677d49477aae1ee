/* Level 1 against OpenBLAS. */
#include "cases.h"

static void try_axpy(const trial *run, int n, operand *x, operand *y) {
    const exact alpha = random_scalar(run->precision, run->random);
    assert_ok(
        hone_blas_axpy(run->blas, run->precision, n, scalar_of(alpha), x->vector, y->vector, NULL));
    reference.axpy(n, &alpha, x->values, x->step, y->values, y->step);
}

static void try_scal(const trial *run, int n, operand *y) {
    const exact alpha = random_scalar(run->precision, run->random);
    y->vector.increment = abs(y->step);
    assert_ok(hone_blas_scal(run->blas, run->precision, n, scalar_of(alpha), y->vector, NULL));
    reference.scal(n, &alpha, y->values, abs(y->step));
}

static void try_updates(const trial *run) {
    static const char *const names[] = {"copy", "swap", "axpy", "scal"};
    const int n = awkward(run, run->most_elements / 4);
    for (int routine = 0; routine < (int)COUNT_OF(names); routine++) {
        operand x = any_vector(run, n);
        operand y = any_vector(run, n);
        describe_case("%s of %d with %s", names[routine], n, run->params);
        if (routine == 0) {
            assert_ok(hone_blas_copy(run->blas, run->precision, n, x.vector, y.vector, NULL));
            reference.copy(n, x.values, x.step, y.values, y.step);
        } else if (routine == 1) {
            assert_ok(hone_blas_swap(run->blas, run->precision, n, x.vector, y.vector, NULL));
            reference.swap(n, x.values, x.step, y.values, y.step);
        } else if (routine == 2) {
            try_axpy(run, n, &x, &y);
        } else {
            try_scal(run, n, &y);
        }
        assert_operand(&x, 0);
        assert_operand(&y, routine < 2 ? 0 : 1);
    }
}

static void updates_match_the_reference(void **state) {
    try_configurations(*state, "hone/blas/axpy.json", try_updates);
}

static void try_dot(const trial *run) {
    const int n = awkward(run, run->most_elements);
    const bool conjugate = below(run, 2);
    operand x = any_vector(run, n);
    operand y = any_vector(run, n);
    operand result = any_vector(run, 1);
    describe_case("dot%c of %d with %s", conjugate ? 'c' : 'u', n, run->params);
    assert_ok((conjugate ? hone_blas_dotc : hone_blas_dotu)(run->blas, run->precision, n, x.vector,
                                                            y.vector, result.vector.buffer,
                                                            result.vector.offset, NULL));
    (conjugate ? reference.dotc : reference.dotu)(n, x.values, x.step, y.values, y.step,
                                                  result.values);
    assert_operand(&result, n);
    assert_operand(&x, 0);
    assert_operand(&y, 0);
}

static void dots_match_the_reference(void **state) {
    try_configurations(*state, "hone/blas/dot.json", try_dot);
}

int main(void) {
    need_reference();
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(updates_match_the_reference),
        DEVICE_TEST(dots_match_the_reference),
    };
    return RUN_ON_EACH_DEVICE(tests);
}
