/* Routines that take several steps return while their queue is held up, and keep their scratch. */
#include "device/each_device.h"

#include "base/array.h"
#include "support/opencl_calls.h"

#include <hone/blas.h>
#include <unistd.h>

enum {
    ROUTINES = 11,
    BITS_OF_ONE = 0x3f800000,
    PATIENCE_SECONDS = 600
};

/* Each routine has its own output. Like `ones`, they hold n by n ones. */
static void queue_routines(hone_blas *blas, int64_t n, hone_buffer *ones, hone_buffer **outputs) {
    const hone_scalar one = {1, 0}, zero = {0, 0};
    const hone_matrix a = {ones, 0, n};
    const hone_vector x = {ones, 0, 1};
    const hone_place start = {ones, 0};
    const hone_convolution shape = {n, {n, 1}, {1, 1}, {0, 0}, {1, 1}, {1, 1}, false};
#define VECTOR ((hone_vector){*outputs++, 0, 1})
#define MATRIX ((hone_matrix){*outputs++, 0, n})
#define GIVEN blas, HONE_SINGLE, HONE_COLUMN_MAJOR
#define TRIANGLE HONE_UPPER, HONE_NO_TRANSPOSE, HONE_NON_UNIT
    assert_ok(hone_blas_asum(blas, HONE_SINGLE, n * n, x, *outputs++, 0, NULL));
    assert_ok(hone_blas_axpy_batched(blas, HONE_SINGLE, n, x, VECTOR, &(hone_axpy_item){one, 0, 0},
                                     1, NULL));
    assert_ok(hone_blas_symv(GIVEN, HONE_UPPER, n, one, a, x, zero, VECTOR, NULL));
    assert_ok(hone_blas_trmv(GIVEN, TRIANGLE, n, a, VECTOR, NULL));
    assert_ok(hone_blas_tbmv(GIVEN, TRIANGLE, n, 3, a, VECTOR, NULL));
    assert_ok(hone_blas_trsv(GIVEN, TRIANGLE, n, a, VECTOR, NULL));
    assert_ok(hone_blas_symm(GIVEN, HONE_LEFT, HONE_UPPER, n, n, one, a, a, zero, MATRIX, NULL));
    assert_ok(
        hone_blas_syrk(GIVEN, HONE_UPPER, HONE_NO_TRANSPOSE, n, n, one, a, one, MATRIX, NULL));
    assert_ok(hone_blas_trmm(GIVEN, HONE_LEFT, TRIANGLE, n, n, one, a, MATRIX, NULL));
    assert_ok(hone_blas_trsm(GIVEN, HONE_LEFT, TRIANGLE, n, n, one, a, MATRIX, NULL));
    assert_ok(hone_blas_convgemm(blas, HONE_SINGLE, &shape, n, 1, start, start,
                                 (hone_place){*outputs, 0}, NULL));
}

static void assert_first_elements(hone_queue *queue, int n, hone_buffer **outputs) {
    const int expected[ROUTINES] = {n * n, 2, n, n, 4, 0, n, n + 1, n, 0, n};
    for (size_t i = 0; i < ROUTINES; i++) {
        float got = 0;
        assert_ok(hone_buffer_read(queue, outputs[i], 0, &got, sizeof got));
        assert_float_equal(got, expected[i], 0);
        hone_buffer_release(outputs[i]);
    }
}

/* The second order replaces scratch that the first has yet to use, and the handle goes too. Only
 * OpenCL has events that the host completes. */
static void no_routine_waits_for_the_device(void **state) {
    if (testing_cuda()) {
        skip();
    }
    static const int orders[] = {64, 320};
    hone_queue *queue = *state;
    hone_buffer *ones = filled_buffer(queue, (size_t)320 * 320, BITS_OF_ONE);
    hone_buffer *outputs[COUNT_OF(orders)][ROUTINES];
    for (size_t i = 0; i < COUNT_OF(orders) * ROUTINES; i++) {
        outputs[i / ROUTINES][i % ROUTINES] = filled_buffer(queue, (size_t)320 * 320, BITS_OF_ONE);
    }
    hone_blas *blas = NULL;
    hone_event *gate = NULL;
    cl_event native = OPENCL(clCreateUserEvent)(queue->context->native, NULL);
    assert_ok(hone_blas_create(queue, NULL, &blas));
    assert_ok(hone_event_adopt(queue, native, &gate));
    assert_ok(hone_queue_wait(queue, gate));

    alarm(PATIENCE_SECONDS); /* a routine that waited would do so for ever */
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        queue_routines(blas, orders[i], ones, outputs[i]);
    }
    hone_blas_release(blas);
    alarm(0);

    OPENCL(clSetUserEventStatus)(native, CL_COMPLETE);
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        assert_first_elements(queue, orders[i], outputs[i]);
    }
    OPENCL(clReleaseEvent)(native);
    hone_event_release(gate);
    hone_buffer_release(ones);
}

int main(void) {
    const struct CMUnitTest tests[] = {DEVICE_TEST(no_routine_waits_for_the_device)};
    return RUN_ON_EACH_DEVICE(tests);
}
