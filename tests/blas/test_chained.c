/* Kernels may start before their predecessors end. Calls that each use the last one's result must
 * still give the bits that they give with a wait after each. */
#include "device/each_device.h"

#include "base/random.h"

#include <hone/blas.h>
#include <math.h>

enum {
    N = 1536,
    SQUARE = N * N,
    FLOATS = 2 * SQUARE + 2 * N,
    STEPS = 11,
    ROUNDS = 4
};

static hone_status take_step(hone_blas *blas, hone_buffer *all, int step) {
    const hone_scalar one = {1, 0}, half = {0.5, 0}, tiny = {1.0 / N, 0};
    const hone_matrix a = {all, 0, N}, b = {all, SQUARE, N};
    const hone_vector whole_a = {all, 0, 1}, whole_b = {all, SQUARE, 1};
    const hone_vector x = {all, FLOATS - 2 * N, 1}, y = {all, FLOATS - N, 1};
#define GIVEN blas, HONE_SINGLE, HONE_COLUMN_MAJOR
    switch (step) {
    case 0:
        return hone_blas_omatcopy(GIVEN, HONE_TRANSPOSE, N, N, one, a, b, NULL);
    case 1:
        return hone_blas_gemv(GIVEN, HONE_NO_TRANSPOSE, N, N, one, b, x, half, y, NULL);
    case 2:
        return hone_blas_ger(GIVEN, N, N, tiny, y, x, b, NULL);
    case 3:
        return hone_blas_omatcopy(GIVEN, HONE_NO_TRANSPOSE, N, N, half, b, a, NULL);
    case 4:
        return hone_blas_gemv(GIVEN, HONE_TRANSPOSE, N, N, one, a, y, half, x, NULL);
    case 5:
        return hone_blas_symv(GIVEN, HONE_LOWER, N, one, a, x, half, y, NULL);
    case 6:
        return hone_blas_trsv(GIVEN, HONE_LOWER, HONE_NO_TRANSPOSE, HONE_UNIT, N, a, y, NULL);
    case 7:
        return hone_blas_axpy(blas, HONE_SINGLE, SQUARE, half, (hone_vector){all, SQUARE, -1},
                              whole_a, NULL);
    case 8:
        return hone_blas_had(blas, HONE_SINGLE, SQUARE, one, whole_a, whole_a, half, whole_b, NULL);
    case 9:
        return hone_blas_dot(blas, HONE_SINGLE, SQUARE, whole_a, whole_b, all, x.offset, NULL);
    default:
        return hone_blas_nrm2(blas, HONE_SINGLE, N, x, all, y.offset, NULL);
    }
}

static float *outcome(hone_queue *queue, hone_blas *blas, bool waiting) {
    float *values = malloc(FLOATS * sizeof *values);
    assert_non_null(values);
    random_state random = {1};
    for (int i = 0; i < FLOATS; i++) {
        values[i] = (float)((random_unit(&random) - 0.5) / (i < 2 * SQUARE ? N : 1));
    }
    hone_buffer *all = NULL;
    assert_ok(hone_buffer_create(queue, FLOATS * sizeof *values, &all));
    assert_ok(hone_buffer_write(queue, all, 0, values, FLOATS * sizeof *values));
    for (int step = 0; step < STEPS * ROUNDS; step++) {
        assert_ok(take_step(blas, all, step % STEPS));
        assert_ok(waiting ? hone_queue_finish(queue) : HONE_OK);
    }
    assert_ok(hone_buffer_read(queue, all, 0, values, FLOATS * sizeof *values));
    hone_buffer_release(all);
    return values;
}

static void calls_in_a_row_see_each_others_results(void **state) {
    hone_blas *blas = NULL;
    assert_ok(hone_blas_create(*state, NULL, &blas));
    float *expected = outcome(*state, blas, true);
    float *got = outcome(*state, blas, false);
    assert_true(isnormal(expected[FLOATS - N]));
    int differing = 0;
    for (int i = 0; i < FLOATS; i++) {
        differing += got[i] != expected[i];
    }
    assert_int_equal(differing, 0);
    free(expected);
    free(got);
    hone_blas_release(blas);
}

int main(void) {
    const struct CMUnitTest tests[] = {DEVICE_TEST(calls_in_a_row_see_each_others_results)};
    return RUN_ON_EACH_DEVICE(tests);
}
