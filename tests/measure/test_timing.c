#include "support/support.h"

#include "base/random.h"
#include "measure/timing_samples.h"

#include <math.h>

/* 2% jitter, and a first sample that cold clocks make three times too long. */
static timing sample_until_enough(random_state *random, double true_ms, double best_ms) {
    timing samples = {0};
    for (double spent = 0; !timing_is_enough(&samples, best_ms, spent);) {
        const double took =
            true_ms * (1 + 0.02 * random_unit(random)) * (samples.count == 0 ? 3 : 1);
        timing_add(&samples, took);
        spent += took / 1e3;
    }
    return samples;
}

static void contenders_get_more_samples_than_losers(void **state) {
    (void)state;
    random_state random = {5};
    for (int round = 0; round < 100; round++) {
        const timing contender = sample_until_enough(&random, 0.95, 1);
        assert_true(contender.count >= 7 && timing_median(&contender) < 1);
        assert_int_equal(sample_until_enough(&random, 1.5, 1).count, 3);
        assert_int_equal(sample_until_enough(&random, 5, 1).count, 2);
    }
}

static void median_and_spread_ignore_an_outlier(void **state) {
    (void)state;
    timing samples = {0};
    const double taken[] = {4, 1000, 1, 3, 2};
    for (size_t i = 0; i < 5; i++) {
        timing_add(&samples, taken[i]);
    }
    assert_true(timing_median(&samples) == 3 && timing_spread(&samples) == 1);
}

static void finals_go_on_while_the_lead_is_unclear(void **state) {
    (void)state;
    timing finalists[3] = {0};
    for (int i = 0; i < 20; i++) {
        timing_add(&finalists[0], 10 + i % 5);
        timing_add(&finalists[1], 20 + i % 5);
        timing_add(&finalists[2], 21 + i % 5);
    }
    assert_true(timing_has_leader(finalists, 3));
    assert_false(timing_has_leader(finalists + 1, 2));
}

static void a_timer_at_odds_with_the_host_is_distrusted(void **state) {
    (void)state;
    assert_true(timing_matches_host(48, 50));
    assert_false(timing_matches_host(1.2, 50));
    assert_false(timing_is_possible(2000, 50));
    assert_false(timing_is_possible(0, 50));
    assert_false(timing_is_possible(NAN, 50));
    assert_true(timing_repeats(0.01) > 10 && timing_repeats(5) == 1);
}

/* Launches of 1 ms, on a timer that runs at this rate. `stalls` long spans wait for a busy host. */
static bool timer_passes(double rate, int stalls) {
    timer_test test = {.launches = 1};
    for (;;) {
        const double ms = (double)test.launches;
        const double stall_ms = ms >= 50 && stalls-- > 0 ? 1000 : 0;
        if (timer_test_is_over(&test, ms * rate, ms + 3 + stall_ms)) {
            return test.passed;
        }
    }
}

static void a_timer_is_judged_over_long_spans(void **state) {
    (void)state;
    assert_true(timer_passes(1, 0));
    assert_true(timer_passes(1, 2));
    assert_false(timer_passes(1 / 41.7, 0));
    assert_false(timer_passes(0, 0));
    assert_false(timer_passes(2, 0));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(contenders_get_more_samples_than_losers),
        cmocka_unit_test(median_and_spread_ignore_an_outlier),
        cmocka_unit_test(finals_go_on_while_the_lead_is_unclear),
        cmocka_unit_test(a_timer_at_odds_with_the_host_is_distrusted),
        cmocka_unit_test(a_timer_is_judged_over_long_spans),
    };
    return RUN_TESTS(tests);
}
