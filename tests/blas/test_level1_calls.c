/* Reductions, rotations and elementwise routines: bad arguments, sizes of 0, and events. */
#include "level1.h"

#define REFUSED(call, words) assert_fails((call), HONE_ERROR_ARGUMENT, (words))

static const hone_precision single = HONE_SINGLE, pairs = HONE_COMPLEX_SINGLE;
static const hone_scalar two = {2, 0};
static hone_blas *blas;
static hone_buffer *data;

/* `data` has 100 floats, which nothing may change. */
static void with_data(hone_queue *queue, void (*calls)(hone_vector v, hone_place p)) {
    const int one = 0x3f800000;
    data = filled_buffer(queue, 100, one);
    assert_ok(hone_blas_create(queue, NULL, &blas));
    calls((hone_vector){data, 0, 1}, (hone_place){data, 0});
    for (size_t i = 0; i < 100; i++) {
        assert_int_equal(element_of(queue, data, i), one);
    }
    hone_blas_release(blas);
    hone_buffer_release(data);
}

static void refuse_reductions(hone_vector v, hone_place p) {
    (void)p;
    REFUSED(hone_blas_nrm2(NULL, single, 1, v, data, 0, NULL), "hone_blas_nrm2: blas is NULL");
    REFUSED(hone_blas_asum(blas, single, -1, v, data, 0, NULL), "n is negative");
    REFUSED(hone_blas_sum(blas, pairs, 51, v, data, 0, NULL), "x needs 408 bytes");
    REFUSED(hone_blas_nrm2(blas, pairs, 1, v, data, 100, NULL), "result needs 404 bytes");
    REFUSED(hone_blas_nrm2(blas, HONE_HALF, 1, v, data, 200, NULL), "result needs 402 bytes");
    REFUSED(hone_blas_amax(blas, HONE_HALF, 1, v, data, 50, NULL), "result needs 408 bytes");
    REFUSED(hone_blas_amin(blas, single, 0, v, NULL, 0, NULL), "buffer of result is NULL");
    REFUSED(hone_blas_max(blas, single, 1, v, data, -1, NULL), "offset of result is negative");
    REFUSED(hone_blas_min(blas, single, INT64_MAX, v, data, 0, NULL), "x reaches past 2^63");
}

static void refuse_rotations(hone_vector v, hone_place p) {
    const hone_vector stuck = {data, 0, 0};
    const hone_place past = {data, 100}, late = {data, 96};
    REFUSED(hone_blas_rot(blas, single, 2, stuck, v, 1, two, NULL), "x.increment is 0");
    REFUSED(hone_blas_rotm(blas, single, 2, v, stuck, p, NULL), "y.increment is 0");
    REFUSED(hone_blas_rotm(blas, single, 1, v, v, late, NULL), "parameters needs 404 bytes");
    REFUSED(hone_blas_rotm(blas, pairs, 1, v, v, p, NULL), "precision is complex");
    REFUSED(hone_blas_rotg(blas, pairs, p, p, past, p, NULL), "c needs 404 bytes");
    REFUSED(hone_blas_rotg(blas, pairs, p, p, p, past, NULL), "s needs 808 bytes");
    REFUSED(hone_blas_rotmg(blas, single, p, p, p, past, p, NULL), "y1 needs 404 bytes");
    REFUSED(hone_blas_rotmg(blas, single, p, p, p, p, late, NULL), "parameters needs 404 bytes");
    REFUSED(hone_blas_rotmg(blas, pairs, p, p, p, p, p, NULL), "precision is complex");
}

static hone_status batch(hone_vector v, int64_t offset_x, int64_t offset_y, int64_t count) {
    const hone_axpy_item items[] = {{two, 0, 10}, {two, offset_x, offset_y}};
    return hone_blas_axpy_batched(blas, single, 10, v, v, items, count, NULL);
}

static void refuse_updates(hone_vector v, hone_place p) {
    (void)p;
    const hone_vector stuck = {data, 0, 0}, second = {data, 1, 1};
    REFUSED(hone_blas_scal_real(blas, pairs, 50, 2, second, NULL), "x needs 408 bytes");
    REFUSED(hone_blas_had(blas, single, 100, two, v, v, two, second, NULL), "z needs 404 bytes");
    REFUSED(hone_blas_had(blas, single, 2, two, stuck, stuck, two, stuck, NULL), "z.increment");
    REFUSED(hone_blas_axpy_batched(blas, single, 1, v, v, NULL, 1, NULL), "items is NULL");
    REFUSED(batch(v, 0, 20, -1), "count is negative");
    REFUSED(batch(stuck, 0, 20, 2), "y.increment is 0");
    REFUSED(batch(v, 0, 91, 2), "y needs 404 bytes, and its buffer has 400, in item 1");
    REFUSED(batch(second, -2, 20, 2), "the offset of x is negative (-1), in item 1");
    REFUSED(batch(second, INT64_MAX, 20, 2), "an offset exceeds 64 bits, in item 1");
}

static void bad_arguments_are_named(void **state) {
    with_data(*state, refuse_reductions);
    with_data(*state, refuse_rotations);
    with_data(*state, refuse_updates);
}

static hone_event *done;

static void assert_event(hone_status status) {
    assert_ok(status);
    assert_non_null(done);
    assert_ok(hone_event_wait(done));
    hone_event_release(done);
    done = NULL;
}

static void do_nothing(hone_vector v, hone_place p) {
    (void)p;
    const hone_sync sync = {.done = &done};
    const hone_vector none = {NULL, 0, 1};
    const hone_axpy_item idle = {{0, 0}, 0, 10}, item = {two, 0, 0};
    assert_event(hone_blas_rot(blas, single, 0, none, none, 2, two, &sync));
    assert_event(hone_blas_rotm(blas, single, 0, none, none, (hone_place){0}, &sync));
    assert_event(hone_blas_had(blas, single, 0, two, none, none, two, none, &sync));
    assert_event(hone_blas_scal_real(blas, single, 0, 2, none, &sync));
    assert_event(hone_blas_scal_real(blas, single, 9, 2, (hone_vector){data, 0, 0}, &sync));
    assert_event(hone_blas_axpy_batched(blas, single, 0, none, none, &item, 1, &sync));
    assert_event(hone_blas_axpy_batched(blas, single, 9, none, none, NULL, 0, &sync));
    assert_event(hone_blas_axpy_batched(blas, single, 9, v, v, &idle, 1, &sync));
}

static void calls_without_work_give_their_event(void **state) {
    with_data(*state, do_nothing);
}

/* Another queue reads the sum, which only the second kernel writes. */
static void an_event_covers_a_whole_reduction(void **state) {
    const float halves = 0.5F;
    hone_queue *other = NULL;
    assert_ok(hone_queue_create(tested_device, &other));
    assert_ok(hone_blas_create(*state, NULL, &blas));
    hone_buffer *x = filled_buffer(*state, 50000, 0), *result = filled_buffer(*state, 1, 0);
    assert_ok(hone_buffer_fill(*state, x, 0, 50000 * sizeof halves, &halves, sizeof halves));
    for (int n = 49990; n < 50000; n++) {
        float sum = 0;
        assert_ok(hone_blas_asum(blas, single, n, (hone_vector){x, 0, 1}, result, 0,
                                 &(hone_sync){.done = &done}));
        assert_ok(hone_queue_wait(other, done));
        assert_ok(hone_buffer_read(other, result, 0, &sum, sizeof sum));
        assert_int_equal((int)(2 * sum), n);
        hone_event_release(done);
    }
    hone_buffer_release(x);
    hone_buffer_release(result);
    hone_blas_release(blas);
    hone_queue_release(other);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(bad_arguments_are_named),
        DEVICE_TEST(calls_without_work_give_their_event),
        DEVICE_TEST(an_event_covers_a_whole_reduction),
    };
    return RUN_ON_EACH_DEVICE(tests);
}
