/* The search finds good points sooner than chance, and priors help or at least do no harm. Bounds
 * are on means over seeds, and leave room. */
#include "landscape.h"

#include <stdio.h>

enum {
    SEEDS = 8,
    SIDE = 8,
    POINTS = SIDE * SIDE * SIDE * SIDE
};

static const hone_config *point_number(size_t number) {
    char spelling[64];
    snprintf(spelling, sizeof spelling, "a=%zu,b=%zu,c=%zu,d=%zu", number % SIDE,
             number / SIDE % SIDE, number / SIDE / SIDE % SIDE, number / SIDE / SIDE / SIDE);
    return spelled(spelling);
}

typedef struct scenario {
    const char *strategy;
    uint64_t budget;
    size_t in_flight;
    cost_function cost, prior;
    size_t prior_stride;
} scenario;

static double mean_best(scenario plan) {
    hone_space *space = make_space(4, "range(8)", NULL);
    double sum = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        hone_search *search = make_search(space, plan.strategy, plan.budget, seed);
        for (size_t i = seed % 3; plan.prior && i < POINTS; i += plan.prior_stride) {
            const hone_config *config = point_number(i);
            assert_ok(hone_search_add_prior(search, "other", config, plan.prior(config)));
        }
        sum += run_search(search, plan.cost, plan.in_flight).best;
        hone_search_release(search);
    }
    hone_space_release(space);
    return sum / SEEDS;
}

static double noisy(const hone_config *config) {
    return valley(config) * (1 + 0.03 * scatter(config, 1));
}

static double beside_a_cliff(const hone_config *config) {
    return value_of(config, 1) + value_of(config, 3) > 10 || value_of(config, 0) < 2 ||
                   value_of(config, 2) > 5
               ? INFINITY
               : noisy(config);
}

static double flaky(const hone_config *config) {
    return valley(config) > 1 && scatter(config, 2) < 0.6 ? INFINITY : noisy(config);
}

static double similar(const hone_config *config) {
    return 40 * valley(config) * (1 + 0.15 * value_of(config, 0));
}

static double opposite(const hone_config *config) {
    return 1 / valley(config);
}

static double meaningless(const hone_config *config) {
    return 1 + scatter(config, 3);
}

static void strategies_beat_chance(void **state) {
    (void)state;
    assert_true(mean_best((scenario){"random", 50, 1, noisy, NULL, 0}) > 1.2);
    assert_true(mean_best((scenario){"model", 50, 1, noisy, NULL, 0}) < 1.06);
    assert_true(mean_best((scenario){"model", 96, 16, noisy, NULL, 0}) < 1.06);
    assert_true(mean_best((scenario){"random", 200, 1, noisy, NULL, 0}) > 1.12);
    assert_true(mean_best((scenario){"genetic", 200, 4, noisy, NULL, 0}) < 1.06);
}

static void failures_do_not_hide_the_best(void **state) {
    (void)state;
    assert_true(mean_best((scenario){"model", 100, 4, beside_a_cliff, NULL, 0}) < 1.08);
    assert_true(mean_best((scenario){"model", 100, 4, flaky, NULL, 0}) < 1.2);
    assert_true(mean_best((scenario){"random", 100, 4, flaky, NULL, 0}) > 1.3);
}

static void similar_priors_save_tries(void **state) {
    (void)state;
    assert_true(mean_best((scenario){"model", 8, 1, noisy, NULL, 0}) > 1.4);
    assert_true(mean_best((scenario){"model", 8, 1, noisy, similar, 1}) < 1.12);
    assert_true(mean_best((scenario){"model", 8, 1, noisy, similar, 37}) < 1.35);
}

static void misleading_priors_are_overcome(void **state) {
    (void)state;
    assert_true(mean_best((scenario){"model", 50, 1, noisy, opposite, 1}) < 1.08);
    assert_true(mean_best((scenario){"model", 50, 1, noisy, meaningless, 1}) < 1.08);
}

typedef struct told_elsewhere {
    const char *source, *config;
    double cost;
} told_elsewhere;

static hone_search *warm_search(const char *condition, const told_elsewhere *records) {
    hone_space *space = make_space(2, "[1, 2, 4, 8, 16]", condition);
    hone_search *search = make_search(space, "model", 0, 0);
    hone_space_release(space);
    for (; records->source; records++) {
        assert_ok(hone_search_add_prior(search, records->source, spelled(records->config),
                                        records->cost));
    }
    return search;
}

static void assert_opens_with(const char *first, const told_elsewhere *records) {
    hone_search *search = warm_search("a * b < 256", records);
    assert_asks(search, first);
    assert_int_equal(run_search(search, valley, 2).tries, 23);
    hone_search_release(search);
}

static void the_first_try_is_the_best_all_rounder(void **state) {
    (void)state;
    told_elsewhere records[] = {
        {"x", "a=1,b=1", 1},
        {"x", "a=2,b=8", 1.2},
        {"x", "a=16,b=4", 9},
        {"x", "a=4,b=4", 1.5},
        {"y", "a=1,b=1", 5000},
        {"y", "a=2,b=8", 1200},
        {"y", "a=16,b=4", 900},
        {"y", "a=4,b=4", 1200},
        {0},
        {0},
    };
    hone_search *search = warm_search(NULL, records);
    assert_asks(search, "a=2,b=8");
    assert_asks(search, "a=16,b=4");
    assert_asks(search, "a=1,b=1");
    hone_search_release(search);

    records[8] = (told_elsewhere){"z", "a=2,b=8", INFINITY};
    assert_opens_with("a=4,b=4", records);
}

static void bare_winners_give_the_most_central(void **state) {
    (void)state;
    assert_opens_with("a=4,b=4", (told_elsewhere[]){{"v", "a=1,b=16", 1},
                                                    {"w", "a=2,b=4", 1},
                                                    {"x", "a=4,b=4", 1},
                                                    {"y", "a=4,b=8", 1},
                                                    {"z", "a=8,b=2", 1},
                                                    {0}});
}

static void priors_from_another_space_are_moved_into_this_one(void **state) {
    (void)state;
    assert_opens_with("a=8,b=2", (told_elsewhere[]){{"x", "a=8,b=2,gone=7", 1}, {0}});
    assert_opens_with("a=16,b=2", (told_elsewhere[]){{"x", "a=64,b=2.1", 1}, {0}});
    assert_opens_with("a=16,b=4", (told_elsewhere[]){{"x", "a=16", 1}, {"y", "other=1", 1}, {0}});
    assert_opens_with(
        "a=1,b=8",
        (told_elsewhere[]){{"x", "a=99,b=wide", 1}, {"x", "a=1,b=8", 2}, {"y", "a=1,b=8", 2}, {0}});

    hone_search *search =
        warm_search("a * b < 256", (told_elsewhere[]){{"x", "a=16,b=16", 1}, {0}});
    hone_config *first = NULL;
    assert_ok(hone_search_ask(search, &first));
    assert_true(value_of(first, 0) * value_of(first, 1) == 128);
    hone_config_release(first);
    hone_search_release(search);
}

static void any_mix_of_priors_leaves_the_search_complete(void **state) {
    (void)state;
    static const double costs[] = {1, 1, 2, 0, -3, 1e300, 1e-300, INFINITY, NAN};
    hone_space *space = make_space(3, "[1, 2, 3, 8]", "a != b");
    for (uint64_t seed = 0; seed < 60; seed++) {
        random_state random = {seed};
        hone_search *search = make_search(space, seed % 4 ? "model" : "genetic", UINT64_MAX, seed);
        const uint64_t sources = 1 + random_below(&random, 40);
        for (uint64_t left = random_below(&random, 1U << seed % 11); left > 0; left--) {
            char source[32];
            char spelling[64];
            const uint64_t bits = random_next(&random);
            snprintf(source, sizeof source, "%d", (int)random_below(&random, sources));
            snprintf(spelling, sizeof spelling, "a=%d,b=%d,%c=%d", (int)(bits % 4),
                     (int)(bits / 4 % 4), bits / 16 % 5 ? 'c' : 'z', (int)(bits / 80 % 9));
            assert_ok(hone_search_add_prior(search, source, spelled(spelling),
                                            costs[random_below(&random, COUNT_OF(costs))]));
        }
        assert_int_equal(run_search(search, noisy, 1 + seed % 5).tries, 48);
        hone_search_release(search);
    }
    hone_space_release(space);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strategies_beat_chance),
        cmocka_unit_test(failures_do_not_hide_the_best),
        cmocka_unit_test(similar_priors_save_tries),
        cmocka_unit_test(misleading_priors_are_overcome),
        cmocka_unit_test(the_first_try_is_the_best_all_rounder),
        cmocka_unit_test(bare_winners_give_the_most_central),
        cmocka_unit_test(priors_from_another_space_are_moved_into_this_one),
        cmocka_unit_test(any_mix_of_priors_leaves_the_search_complete),
    };
    return RUN_TESTS(tests);
}
