/* What CBLAS calls on the device read and write of the host's memory. Netlib's testers cover the
 * arithmetic. Values are small whole numbers, so results are exact. */
#include "support/support.h"

#include "base/array.h"
#include "compat/cblas/entries.h"

#include <hone/blas.h>
#include <math.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    ORDER = 6,
    THREADS = 8
};

#define assert_doubles(got, ...)                                                                   \
    for (size_t i_ = 0; i_ < COUNT_OF(((double[]){__VA_ARGS__})); i_++) {                          \
        assert_true((got)[i_] == ((double[]){__VA_ARGS__})[i_]);                                   \
    }

static double *counting(size_t count) {
    double *made = malloc(count * sizeof *made);
    assert_non_null(made);
    for (size_t i = 0; i < count; i++) {
        made[i] = (double)(i % 101);
    }
    return made;
}

/* PoCL's compiler replaces the signal stack of the thread that loads it, which ASan then frees. */
__attribute__((visibility("default"))) const char *__asan_default_options(void) {
    return "use_sigaltstack=0";
}

static pthread_barrier_t start;

/* The threads' vectors interleave, so one that wrote its gaps back would undo another's work. */
static void *add_repeatedly(void *first) {
    const double one = 1;
    pthread_barrier_wait(&start);
    for (int i = 0; i < 50; i++) {
        cblas_daxpy(12, 1, &one, 0, first, THREADS);
    }
    return NULL;
}

static void threads_make_the_first_call_together(void **state) {
    (void)state;
    double *shared = counting((size_t)12 * THREADS);
    pthread_t threads[THREADS];
    pthread_barrier_init(&start, NULL, THREADS);
    for (size_t i = 0; i < THREADS; i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, add_repeatedly, shared + i), 0);
    }
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
    for (int i = 0; i < 12 * THREADS; i++) {
        assert_true(shared[i] == i + 50);
    }
    free(shared);
}

/* ORDER pages, `stripe` elements apart, with forbidden ones around each. */
static int stripe;

static double *striped(void) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *all = mmap(NULL, (2 * ORDER + 1) * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(all != MAP_FAILED);
    for (size_t i = 0; i < ORDER; i++) {
        assert_int_equal(mprotect(all + (2 * i + 1) * page, page, PROT_READ | PROT_WRITE), 0);
    }
    stripe = (int)(2 * page / sizeof(double));
    return (double *)(all + page);
}

static void make_read_only(double *pages) {
    for (ptrdiff_t i = 0; i < ORDER; i++) {
        assert_int_equal(
            mprotect(pages + i * stripe, (size_t)stripe / 2 * sizeof *pages, PROT_READ), 0);
    }
}

static void gaps_are_not_touched_nor_inputs_written(void **state) {
    (void)state;
    double *x_pages = striped(), *y = striped();
    double *x = x_pages + stripe / 2 - 1;
    for (ptrdiff_t i = 0; i < ORDER; i++) {
        x[i * stripe] = (double)i;
    }
    make_read_only(x_pages);
    cblas_daxpy(ORDER, 2, x, -stripe, y, stripe);
    for (ptrdiff_t i = 0; i < ORDER; i++) {
        assert_true(y[i * stripe] == 2.0 * (double)(ORDER - 1 - i));
    }
}

/* The diagonal runs along the pages' edges, with the other triangle in the forbidden ones. */
static void the_other_triangle_is_not_touched(void **state) {
    (void)state;
    const double a[ORDER] = {1, 2, 3, 4, 5, 6};
    for (int variant = 0; variant < 4; variant++) {
        const bool by_rows = variant & 1, ends_at_diagonal = variant & 2;
        const unsigned layout = by_rows ? HONE_ROW_MAJOR : HONE_COLUMN_MAJOR;
        const unsigned triangle = ends_at_diagonal == by_rows ? HONE_LOWER : HONE_UPPER;
        double *c = striped();
        c += ends_at_diagonal ? stripe / 2 - 1 : 0;
        for (int beta = 0; beta < 2; beta++) {
            cblas_dsyrk(layout, triangle, HONE_NO_TRANSPOSE, ORDER, 1, 1, a, by_rows ? 1 : ORDER,
                        beta, c, stripe - 1);
        }
        for (ptrdiff_t j = 0; j < ORDER; j++) {
            for (ptrdiff_t i = ends_at_diagonal ? 0 : j; i < (ends_at_diagonal ? j + 1 : ORDER);
                 i++) {
                assert_true(c[i + j * (stripe - 1)] == 2 * a[i] * a[j]);
            }
        }
    }
}

static void band_corners_and_unit_diagonals_are_not_read(void **state) {
    (void)state;
    double *page = striped();
    for (int i = 0; i < stripe / 2; i++) {
        page[i] = 2;
    }
    double x[] = {1, 1, 1}, y[3];
    cblas_dsbmv(HONE_COLUMN_MAJOR, HONE_UPPER, 3, 1, 1, page - 1, 2, x, 1, 0, y, 1);
    assert_doubles(y, 4, 6, 4);
    cblas_dgbmv(HONE_ROW_MAJOR, HONE_NO_TRANSPOSE, 3, 2, 2, 0, 1, page - 2, 3, x, 1, 0, y, 1);
    assert_doubles(y, 2, 4, 4);
    cblas_dsbmv(HONE_ROW_MAJOR, HONE_UPPER, 3, 1, 1, page + stripe / 2 - 5, 2, x, 1, 0, y, 1);
    assert_doubles(y, 4, 6, 4);
    cblas_dtrmv(HONE_COLUMN_MAJOR, HONE_LOWER, HONE_NO_TRANSPOSE, HONE_UNIT, 3, page - 1, 3, x, 1);
    assert_doubles(x, 1, 3, 5);
}

static void what_a_zero_multiplies_is_not_read(void **state) {
    (void)state;
    const unsigned layout = HONE_COLUMN_MAJOR, plain = HONE_NO_TRANSPOSE;
    double c[] = {NAN, NAN, NAN, NAN};
    cblas_dgemm(layout, plain, plain, 2, 2, 1, 1, (double[]){1, 2}, 2, (double[]){3, 4}, 1, 0, c,
                2);
    assert_doubles(c, 3, 6, 4, 8);
    cblas_dgemm(layout, plain, plain, 2, 2, 9, 0, NULL, 2, NULL, 9, 2, c, 2);
    cblas_dgemm(layout, plain, plain, 2, 2, 0, 1, NULL, 2, NULL, 1, -1, c, 2);
    assert_doubles(c, -6, -12, -8, -16);
    c[0] = NAN;
    cblas_dtrmm(layout, HONE_LEFT, HONE_UPPER, plain, HONE_UNIT, 2, 2, 0, NULL, 2, c, 2);
    assert_doubles(c, 0, 0, 0, 0);

    cblas_dgemm(layout, plain, plain, 2, 2, 2, 0, NULL, 2, NULL, 2, 1, NULL, 2);
    cblas_dgemv(layout, plain, 2, 0, 1, NULL, 2, NULL, 1, 0, NULL, 1);
    cblas_dger(layout, 2, 2, 0, NULL, 1, NULL, 1, NULL, 2);
    cblas_daxpy(2, 0, NULL, 1, NULL, 1);
    cblas_drotm(2, NULL, 1, NULL, 1, (double[5]){-2});
}

/* Staged in several parts, sent as one run, and sent line by line. */
static void large_operands_arrive_whole(void **state) {
    (void)state;
    const int n = 600000;
    double *x = counting((size_t)n), *y = counting(2 * (size_t)n), *a = counting(2 * (size_t)n);
    cblas_daxpy(n, 3, x, 1, y, -2);
    cblas_dger(HONE_COLUMN_MAJOR, n - 1, 2, 1, x, 1, (double[]){1, 2}, 1, a, n);
    for (int i = 0; i < 2 * n; i++) {
        const int column = i / n;
        assert_true(y[i] == i % 101 + (i % 2 ? 0 : 3 * x[n - 1 - i / 2]));
        assert_true(a[i] == i % 101 + (i % n == n - 1 ? 0 : x[i % n] * (1 + column)));
    }
    free(x);
    free(y);
    free(a);
}

static void level1_takes_any_size_and_increment(void **state) {
    (void)state;
    double x[] = {1, 2, 3}, y = 10, sum[] = {NAN, NAN};
    cblas_dswap(-1, NULL, 1, NULL, 1);
    cblas_dscal(3, 2, NULL, -1);
    cblas_zdotc_sub(-2, NULL, 1, NULL, 1, sum);
    assert_doubles(sum, 0, 0);
    assert_true(cblas_dasum(3, NULL, 0) == 0 && cblas_dnrm2(0, NULL, 1) == 0);
    assert_int_equal(cblas_idamax(3, NULL, -1), 0);

    cblas_daxpy(3, 2, x, 1, &y, 0);
    assert_true(y == 22);
    cblas_dswap(3, x, -1, &y, 0);
    assert_doubles(x, 2, 3, 22);
    assert_true(y == 1);
    cblas_dcopy(3, x, -1, &y, 0);
    assert_true(y == 2);
    cblas_drot(2, &y, 0, x, 1, 2, 1);
    assert_doubles(x, 2, 0, 22);
    assert_true(y == 15);

    const double results[][2] = {
        {2 * 1 + 4 * 10, 3 * 1 + 5 * 10}, {1 + 4 * 10, 3 + 10}, {2 + 10, 49}};
    for (int flag = -1; flag <= 1; flag++) {
        double pair[] = {1, 10};
        cblas_drotm(1, pair, 0, pair + 1, 0, (double[]){flag, 2, 3, 4, 5});
        assert_doubles(pair, results[flag + 1][0], results[flag + 1][1]);
    }
    float z[] = {1, 1};
    cblas_caxpy(2, (float[]){0, 2}, (float[]){1, 2, 3, 4}, 1, z, 0);
    assert_true(z[0] == -11 && z[1] == 9);
}

static void mixed_dots_add_in_double(void **state) {
    (void)state;
    const float x[] = {0x1p30F, 1, -0x1p30F}, y[] = {2, 9, 3, 9, 2};
    assert_true(cblas_dsdot(3, x, -1, y, 2) == 3);
    assert_true(cblas_sdsdot(3, 4, x, 1, y, -2) == 7 && cblas_sdsdot(0, 4, NULL, 1, NULL, 1) == 4);
    assert_true(cblas_scabs1((float[]){-1, 2}) == 3 && cblas_dcabs1((double[]){1, -2}) == 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_make_the_first_call_together),
        cmocka_unit_test(gaps_are_not_touched_nor_inputs_written),
        cmocka_unit_test(the_other_triangle_is_not_touched),
        cmocka_unit_test(band_corners_and_unit_diagonals_are_not_read),
        cmocka_unit_test(what_a_zero_multiplies_is_not_read),
        cmocka_unit_test(large_operands_arrive_whole),
        cmocka_unit_test(level1_takes_any_size_and_increment),
        cmocka_unit_test(mixed_dots_add_in_double)};
    setenv("HONE_CBLAS_OFFLOAD", "always", 1);
    return RUN_TESTS(tests);
}
