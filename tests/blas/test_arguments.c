/* A bad argument is named, and nothing is written. */
#include "device/each_device.h"

#include "blas/handle.h"
#include "device/backend.h"

#define REFUSED(call, words) assert_fails((call), HONE_ERROR_ARGUMENT, (words))

enum {
    FLOATS = 100,
    MARK = 0x3f800000
};

static const hone_scalar two = {2, 0};
static const hone_precision single = HONE_SINGLE;
static const hone_layout columns = HONE_COLUMN_MAJOR, rows = HONE_ROW_MAJOR;
static const hone_transpose plain = HONE_NO_TRANSPOSE, turned = HONE_TRANSPOSE;
static hone_blas *blas;
static hone_buffer *data;
static hone_vector v;
static hone_matrix a;

static int open_all(void **state) {
    if (open_queue(state) != 0) {
        return 1;
    }
    data = filled_buffer(*state, FLOATS, MARK);
    v = (hone_vector){data, 0, 1};
    a = (hone_matrix){data, 0, 10};
    return hone_blas_create(*state, NULL, &blas) != HONE_OK;
}

static int check_and_close(void **state) {
    int written = 0;
    for (size_t i = 0; i < FLOATS; i++) {
        written += element_of(*state, data, i) != MARK;
    }
    hone_blas_release(blas);
    hone_buffer_release(data);
    return close_queue(state) + written;
}

static hone_vector at(int64_t offset, int64_t increment) {
    return (hone_vector){data, offset, increment};
}

static void of_every_routine(void **state) {
    hone_blas *none = blas;
    REFUSED(hone_blas_create(NULL, NULL, &none), "queue");
    assert_null(none);
    hone_blas_release(NULL);
    REFUSED(hone_blas_axpy(NULL, single, 1, two, v, v, NULL), "hone_blas_axpy: blas is NULL");
    REFUSED(hone_blas_scal(blas, (hone_precision)8, 1, two, v, NULL), "precision is 8");

    hone_event *event = NULL;
    assert_ok(hone_event_record(*state, &event));
    hone_event *done = event;
    const hone_sync sync = {(hone_event *[]){event, NULL}, 2, &done};
    REFUSED(hone_blas_scal(blas, single, 1, two, v, &sync), "sync.wait lacks event 1 of 2");
    assert_null(done);
    REFUSED(hone_blas_scal(blas, single, 1, two, v, &(hone_sync){NULL, 1, NULL}), "sync.wait");
    hone_event_release(event);
}

static void of_level_1(void **state) {
    (void)state;
    REFUSED(hone_blas_axpy(blas, single, -1, two, v, v, NULL), "n is negative (-1)");
    REFUSED(hone_blas_scal(blas, single, -1, two, v, NULL), "n is negative");
    REFUSED(hone_blas_axpy(blas, single, 2, two, at(-1, 1), v, NULL), "offset of x is negative");
    REFUSED(hone_blas_axpy(blas, single, 2, two, v, at(0, 0), NULL), "y.increment is 0");
    REFUSED(hone_blas_swap(blas, single, 2, at(0, 0), v, NULL), "x.increment is 0");
    REFUSED(hone_blas_copy(blas, single, 1, (hone_vector){0}, v, NULL), "buffer of x is NULL");
    REFUSED(hone_blas_copy(blas, single, 100, v, at(1, 1), NULL),
            "hone_blas_copy: y needs 404 bytes, and its buffer has 400");
    REFUSED(hone_blas_scal(blas, HONE_COMPLEX_DOUBLE, 26, two, v, NULL), "x needs 416 bytes");
    REFUSED(hone_blas_scal(blas, HONE_HALF, 201, two, v, NULL), "x needs 402 bytes");
    REFUSED(hone_blas_swap(blas, single, 35, at(0, -3), v, NULL), "x needs 412 bytes");
    REFUSED(hone_blas_dot(blas, single, 9, v, v, data, 100, NULL), "result needs 404 bytes");
    REFUSED(hone_blas_dotc(blas, single, 0, v, v, NULL, 0, NULL), "buffer of result is NULL");
    REFUSED(hone_blas_dotu(blas, single, 51, v, at(0, 2), data, 0, NULL), "y needs 404 bytes");
    REFUSED(hone_blas_dot(blas, HONE_COMPLEX_SINGLE, 1, v, v, data, 0, NULL), "hone_blas_dotc");
}

static void of_level_2(void **state) {
    (void)state;
    REFUSED(hone_blas_gemv(blas, single, (hone_layout)0, plain, 1, 1, two, a, v, two, v, NULL),
            "layout is 0");
    REFUSED(hone_blas_gemv(blas, single, rows, (hone_transpose)'N', 1, 1, two, a, v, two, v, NULL),
            "op_a is 78");
    REFUSED(hone_blas_gemv(blas, single, rows, plain, -1, 1, two, a, v, two, v, NULL), "m is neg");
    REFUSED(hone_blas_gemv(blas, single, columns, turned, 11, 1, two, a, v, two, v, NULL),
            "a.leading is 10, and must be at least 11");
    REFUSED(hone_blas_gemv(blas, single, rows, plain, 11, 1, two, a, v, two, v, NULL),
            "a needs 404 bytes");
    REFUSED(hone_blas_gemv(blas, single, rows, plain, 2, 9, two, a, at(92, 1), two, v, NULL),
            "x needs 404 bytes");
    REFUSED(hone_blas_gemv(blas, single, rows, turned, 2, 9, two, a, v, two, at(92, 1), NULL),
            "y needs 404 bytes");
    REFUSED(hone_blas_gemv(blas, single, rows, plain, 1, 1, two, a, at(0, 0), two, v, NULL),
            "x.increment is 0");
    REFUSED(hone_blas_ger(blas, single, rows, 1, -2, two, v, v, a, NULL), "n is negative");
    REFUSED(hone_blas_ger(blas, single, rows, 1, 11, two, v, v, a, NULL), "at least 11");
    REFUSED(hone_blas_geru(blas, single, rows, 9, 2, two, at(92, 1), v, a, NULL), "x needs 404");
    REFUSED(hone_blas_gerc(blas, single, rows, 2, 2, two, v, at(0, 0), a, NULL), "y.increment");
    REFUSED(hone_blas_ger(blas, HONE_COMPLEX_DOUBLE, rows, 1, 1, two, v, v, a, NULL), "complex");
    const hone_matrix narrow = {data, 50, 2}, flat = {data, 0, 0};
    REFUSED(hone_blas_omatcopy(blas, single, columns, turned, 2, 3, two, a, narrow, NULL),
            "b.leading is 2, and must be at least 3");
    REFUSED(hone_blas_omatcopy(blas, single, columns, plain, 0, 0, two, flat, a, NULL),
            "a.leading is 0, and must be at least 1");
}

static void of_level_3(void **state) {
    (void)state;
    const hone_side left = HONE_LEFT, right = HONE_RIGHT;
    const hone_triangle upper = HONE_UPPER;
    const hone_diagonal unit = HONE_UNIT;
    const hone_matrix late = {data, 95, 10}, none = {NULL, 0, 10};
    const hone_precision pair = HONE_COMPLEX_SINGLE;
    REFUSED(
        hone_blas_symm(blas, single, rows, (hone_side)'L', upper, 1, 1, two, a, a, two, a, NULL),
        "side is 76");
    REFUSED(
        hone_blas_hemm(blas, single, rows, left, (hone_triangle)0, 1, 1, two, a, a, two, a, NULL),
        "triangle is 0");
    REFUSED(hone_blas_symm(blas, single, columns, right, upper, 1, 11, two, a, a, two, a, NULL),
            "a.leading is 10, and must be at least 11");
    REFUSED(hone_blas_symm(blas, single, rows, left, upper, 1, 6, two, a, a, two, late, NULL),
            "c needs 404 bytes");
    REFUSED(hone_blas_trmm(blas, single, rows, left, upper, plain, (hone_diagonal)1, 1, 1, two, a,
                           a, NULL),
            "diagonal is 1");
    REFUSED(hone_blas_trsm(blas, single, rows, left, upper, plain, unit, 1, -1, two, a, a, NULL),
            "hone_blas_trsm: n is negative");
    REFUSED(
        hone_blas_trsm(blas, single, columns, left, upper, turned, unit, 6, 1, two, a, late, NULL),
        "b needs 404 bytes");
    REFUSED(hone_blas_syrk(blas, pair, rows, upper, HONE_CONJUGATE_TRANSPOSE, 1, 1, two, a, two, a,
                           NULL),
            "would not give a symmetric product");
    REFUSED(hone_blas_herk(blas, pair, rows, upper, turned, 1, 1, 2, a, 2, a, NULL),
            "would not give a Hermitian product");
    REFUSED(hone_blas_syr2k(blas, single, rows, upper, plain, 1, 6, two, a, late, two, a, NULL),
            "b needs 404 bytes");
    REFUSED(hone_blas_her2k(blas, single, rows, upper, plain, 2, 1, two, a, a, 2, late, NULL),
            "c needs 428 bytes");

    /* These have nothing to do. */
    assert_ok(
        hone_blas_trsm(blas, single, rows, left, upper, plain, unit, 9, 0, two, none, none, NULL));
    assert_ok(
        hone_blas_symm(blas, single, rows, left, upper, 0, 9, two, none, none, two, none, NULL));
    assert_ok(hone_blas_syrk(blas, single, rows, upper, plain, 0, 9, two, none, two, none, NULL));
    assert_ok(hone_blas_herk(blas, pair, rows, upper, plain, 2, 0, 2, none, 1, a, NULL));
}

static void that_overflow(void **state) {
    (void)state;
    const char *const words = "x reaches past 2^63 bytes";
    const int64_t wraps = INT64_C(1) << 62;
    REFUSED(hone_blas_scal(blas, single, INT64_MAX, two, v, NULL), words);
    REFUSED(hone_blas_scal(blas, single, 5, two, at(0, wraps), NULL), words);
    REFUSED(hone_blas_scal(blas, single, 1, two, at(wraps, 1), NULL), words);
    REFUSED(hone_blas_scal(blas, single, 2, two, at(INT64_MAX, INT64_MAX), NULL), words);
    REFUSED(hone_blas_axpy(blas, single, 3, two, at(0, INT64_MIN), v, NULL), words);
    REFUSED(hone_blas_ger(blas, single, rows, 5, 1, two, v, v, (hone_matrix){data, 0, wraps}, NULL),
            "a reaches past");
}

static hone_status product(int64_t m, int64_t n, int64_t k) {
    return hone_blas_gemm(blas, single, columns, plain, plain, m, n, k, two, a, a, two, a, NULL);
}

static void that_gemm_cannot_count(void **state) {
    (void)state;
    const int64_t most = INT64_C(1) << 34;
    REFUSED(product(1, 1, most + 1), "k is 17179869185, and must be at most 2^34");
    REFUSED(product(1, most + 1, 1), "m and n are 1 and 17179869185");
    REFUSED(product(INT64_MAX, INT64_MAX, 1), "at most 2^30 tiles");
    REFUSED(product(1, 1, most), "a needs");
    REFUSED(product(1, most, 1), "b needs");
    assert_ok(product(0, INT64_MAX, 1));
}

/* Such as a CUDA pointer to C's complex numbers, which are aligned only as their parts are. */
static void that_are_misaligned(void **state) {
    (void)state;
    hone_buffer shifted = {.address = 4096 + 8, .bytes = 32};
    const hone_vector x = {&shifted, 0, 1};
    REFUSED(hone_blas_scal(blas, HONE_COMPLEX_DOUBLE, 1, two, x, NULL),
            "the address of the buffer of x is not a multiple of 16");
    assert_ok(hone_blas_scal(blas, HONE_DOUBLE, 1, (hone_scalar){1, 0}, x, NULL));
}

#define ARGUMENT_TEST(test) cmocka_unit_test_setup_teardown(test, open_all, check_and_close)

int main(void) {
    const struct CMUnitTest tests[] = {
        ARGUMENT_TEST(of_every_routine),    ARGUMENT_TEST(of_level_1),
        ARGUMENT_TEST(of_level_2),          ARGUMENT_TEST(of_level_3),
        ARGUMENT_TEST(that_overflow),       ARGUMENT_TEST(that_gemm_cannot_count),
        ARGUMENT_TEST(that_are_misaligned),
    };
    return RUN_ON_EACH_DEVICE(tests);
}
