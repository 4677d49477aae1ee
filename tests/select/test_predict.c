#include "support/support.h"

#include <hone/predict.h>
#include <math.h>

enum {
    CONFIGS = 3,
    SIZES = 8,
    UNITS = 16
};

static const char *const configs[CONFIGS] = {"TILE=32", "TILE=1024", "TILE=64"};
static const int64_t tiles[CONFIGS] = {32, 1024, 64};
static const int64_t sizes[SIZES] = {100, 400, 1500, 5000, 20000, 70000, 300000, 1000000};

/* Large tiles do more for their overhead, and small ones fill the device sooner. */
static double true_time(size_t config, int64_t size) {
    const double tile = (double)tiles[config];
    return config == 2 ? INFINITY : ceil(ceil((double)size / tile) / UNITS) * (100 + tile) / 1e4;
}

static void predicts_the_winner_between_measured_sizes(void **state) {
    (void)state;
    double times[CONFIGS * SIZES];
    for (size_t i = 0; i < sizeof times / sizeof *times; i++) {
        times[i] = i == 3 ? NAN : true_time(i / SIZES, sizes[i % SIZES]);
    }
    hone_timings timings = {configs, tiles, CONFIGS, sizes, SIZES, 1, times, UNITS};
    static const int64_t unseen[] = {250, 150000};
    double predicted[CONFIGS];
    for (size_t best = 0; best < 2; best++) {
        assert_ok(hone_predict_times(&timings, &unseen[best], predicted));
        assert_true(predicted[best] < predicted[1 - best] && isinf(predicted[2]));
        assert_true(fabs(log(predicted[best] / true_time(best, unseen[best]))) < 0.3);
    }

    timings = (hone_timings){configs, tiles, 1, sizes, SIZES, 1, &times[(size_t)2 * SIZES], UNITS};
    assert_int_equal(hone_predict_times(&timings, unseen, predicted), HONE_ERROR_NOT_FOUND);
    timings.rank = 0;
    assert_int_equal(hone_predict_times(&timings, unseen, predicted), HONE_ERROR_ARGUMENT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(predicts_the_winner_between_measured_sizes),
    };
    return RUN_TESTS(tests);
}
