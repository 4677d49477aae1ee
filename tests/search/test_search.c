/* The contract of hone/search.h, for every strategy. */
#include "landscape.h"

#include "base/array.h"
#include "search/stopping.h"
#include "search/strategy.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

static double always_fails(const hone_config *config) {
    return scatter(config, 0) < 0.5 ? INFINITY : NAN;
}

static double flat(const hone_config *config) {
    (void)config;
    return 3;
}

static double wild(const hone_config *config) {
    return (scatter(config, 0) - 0.5) * pow(10, 600 * scatter(config, 1) - 300);
}

static void assert_exhausts(hone_space *space, size_t count, cost_function cost, size_t in_flight) {
    for (const char *const *strategy = search_strategy_names; *strategy; strategy++) {
        hone_search *search = make_search(space, *strategy, UINT64_MAX, 5);
        assert_int_equal(search_tries_left(search), count);
        assert_int_equal(run_search(search, cost, in_flight).tries, count);
        assert_contains(hone_search_stop_reason(search), "every valid configuration");
        assert_int_equal(search_tries_left(search), 0);
        hone_search_release(search);
    }
    hone_space_release(space);
}

static void every_strategy_tries_each_point_once(void **state) {
    (void)state;
    assert_exhausts(make_space(0, "", NULL), 1, flat, 1);
    assert_exhausts(make_space(2, "[7]", NULL), 1, valley, 4);
    assert_exhausts(make_space(2, "range(9)", "a == 3 and b == 4"), 1, valley, 1);
    assert_exhausts(make_space(2, "['row', 'column', 3, 0.5]", NULL), 16, wild, 1);
    assert_exhausts(make_space(3, "[4, -1, 0, 2.5, 1e300]", NULL), 125, wild, 3);
    assert_exhausts(make_space(3, "range(8)", "(a + b + c) % 8 == 0"), 64, always_fails, 2);
    assert_exhausts(make_space(2, "range(10)", NULL), 100, flat, 1000);
    assert_exhausts(make_space(1, "range(1100)", NULL), 1100, valley, 7);
}

static void spaces_too_large_to_list_are_searched(void **state) {
    (void)state;
    hone_space *space = make_space(15, "range(10)", "a != b and (c + d) % 2 == 1");
    for (const char *const *strategy = search_strategy_names; *strategy; strategy++) {
        hone_search *search = make_search(space, *strategy, 60, 1);
        assert_int_equal(run_search(search, valley, 4).tries, 60);
        assert_string_equal(hone_search_stop_reason(search), "the budget of 60 tries is spent");
        hone_search_release(search);
    }
    hone_space_release(space);
}

/* A space that really is too large to list would take too long, so a small one poses as such. */
static void an_unlisted_space_is_exhausted_too(void **state) {
    (void)state;
    hone_space *space = make_space(3, "range(8)", "(a + b + c) % 2 == 0");
#define ADDRESS(name, strategy) &(strategy),
    const search_strategy *const strategies[] = {SEARCH_STRATEGIES(ADDRESS, ADDRESS, ADDRESS)};
    for (size_t i = 0; i < COUNT_OF(strategies); i++) {
        search_domain domain;
        observations past = {.points.width = 3};
        const prior_set none = {0};
        prior_ensemble ensemble;
        strategy_context context = {.domain = &domain, .past = &past, .ensemble = &ensemble};
        assert_ok(domain_open(&domain, space));
        domain.points = NULL;
        assert_ok(ensemble_create(&domain, &none, &ensemble));
        for (size_t tries = 0; tries <= 256; tries++) {
            value_index point[3];
            bool found = false;
            assert_ok(strategies[i]->choose(&context, point, &found));
            assert_int_equal(found, tries < 256);
            if (found) {
                assert_true(domain_valid(&domain, point) && !observations_has(&past, point));
                assert_ok(observations_tell(&past, point, 1 + point[0]));
            }
        }
        ensemble_free(&ensemble);
        observations_free(&past);
        domain_close(&domain);
    }
    hone_space_release(space);
}

static void messages_name_every_strategy(void **state) {
    (void)state;
    hone_space *space = make_space(1, "range(2)", NULL);
    hone_search *search = make_search(space, search_strategy_names[0], 0, 0);
    for (const char *const *name = search_strategy_names; *name; name++) {
        assert_fails(hone_search_set_strategy(search, "?"), HONE_ERROR_ARGUMENT, *name);
        assert_non_null(strstr(SEARCH_STRATEGY_HELP, *name));
    }
    hone_search_release(search);
    hone_space_release(space);
}

static void the_seed_decides_the_search(void **state) {
    (void)state;
    hone_space *space = make_space(4, "range(8)", NULL);
    for (size_t strategy = 0; strategy < 3; strategy++) {
        uint64_t trails[3];
        for (size_t run = 0; run < 3; run++) {
            hone_search *search = make_search(space, search_strategy_names[strategy], 40, run / 2);
            trails[run] = run_search(search, valley, 3).trail;
            hone_search_release(search);
        }
        assert_int_equal(trails[0], trails[1]);
        assert_int_not_equal(trails[0], trails[2]);
    }
    hone_space_release(space);
}

static void suggestions_come_first_unless_tried(void **state) {
    (void)state;
    hone_space *space = make_space(2, "range(8)", "a < b");
    hone_search *search = make_search(space, "model", 3, 0);
    assert_fails(hone_search_suggest(search, spelled("a=2,b=1")), HONE_ERROR_ARGUMENT, "a < b");
    assert_fails(hone_search_suggest(search, spelled("a=2,b=9")), HONE_ERROR_ARGUMENT, "not in");
    assert_fails(hone_search_tell(search, spelled("a=2"), 1), HONE_ERROR_ARGUMENT, "not in");
    assert_ok(hone_search_tell(search, spelled("a=0,b=1"), 1));
    const char *const suggested[] = {"a=0,b=1", "a=3,b=4", "a=3,b=4", "a=1,b=7", "a=5,b=6"};
    for (size_t i = 0; i < COUNT_OF(suggested); i++) {
        assert_ok(hone_search_suggest(search, spelled(suggested[i])));
    }
    assert_asks(search, "a=3,b=4");
    assert_asks(search, "a=1,b=7");
    assert_asks(search, NULL);
    hone_search_release(search);
    hone_space_release(space);
}

static void unasked_results_count_towards_the_budget(void **state) {
    (void)state;
    hone_space *space = make_space(2, "range(60)", NULL);
    const size_t told[] = {30, 1010, 3000, 3000};
    const size_t budgets[] = {50, 1040, 3020, 10};
    for (size_t run = 0; run < COUNT_OF(told); run++) {
        hone_search *search = make_search(space, "model", budgets[run], 0);
        for (size_t i = 0; i < told[run]; i++) {
            char spelling[64];
            snprintf(spelling, sizeof spelling, "a=%zu,b=%zu", i % 60, i / 60);
            const hone_config *config = spelled(spelling);
            assert_ok(hone_search_tell(search, config, valley(config)));
        }
        const size_t left = budgets[run] > told[run] ? budgets[run] - told[run] : 0;
        assert_int_equal(search_tries_left(search), left);
        assert_int_equal(run_search(search, valley, 2).tries, left);
        hone_search_release(search);
    }
    hone_space_release(space);
}

static void assert_best(hone_search *search, const char *spelling, double wanted) {
    hone_config *best = NULL;
    double cost = 0;
    assert_ok(hone_search_best(search, &best, &cost));
    assert_string_equal(hone_config_text(best), spelling);
    assert_true(cost == wanted);
    hone_config_release(best);
}

static void a_corrected_cost_replaces_the_first(void **state) {
    (void)state;
    hone_space *space = make_space(1, "range(8)", NULL);
    hone_search *search = make_search(space, "model", 5, 0);
    hone_config *best = NULL;
    assert_ok(hone_search_tell(search, spelled("a=0"), NAN));
    assert_fails(hone_search_best(search, &best, NULL), HONE_ERROR_NO_RESULT, "");
    assert_ok(hone_search_tell(search, spelled("a=1"), 2));
    assert_ok(hone_search_tell(search, spelled("a=2"), 1));
    assert_best(search, "a=2", 1);
    assert_ok(hone_search_tell(search, spelled("a=2"), INFINITY));
    assert_best(search, "a=1", 2);
    assert_ok(hone_search_tell(search, spelled("a=0"), 0.5));
    assert_best(search, "a=0", 0.5);
    assert_int_equal(search_tries_left(search), 2);
    hone_search_release(search);
    hone_space_release(space);
}

static void more_effort_searches_longer(void **state) {
    (void)state;
    hone_space *space = make_space(4, "range(8)", NULL);
    size_t previous = 0;
    for (hone_effort effort = HONE_EFFORT_QUICK; effort <= HONE_EFFORT_THOROUGH; effort++) {
        hone_search *search = make_search(space, "model", 0, 0);
        assert_ok(hone_search_set_effort(search, effort));
        const outcome seen = run_search(search, valley, 1);
        assert_true(seen.tries > previous && seen.tries < 1000 && seen.best < 1.2);
        assert_contains(hone_search_stop_reason(search), "gained less than 1%");
        previous = seen.tries;
        hone_search_release(search);
    }
    hone_search *search = make_search(space, "model", 0, 0);
    assert_true(run_search(search, always_fails, 1).tries < 1000);
    assert_contains(hone_search_stop_reason(search), "none of");
    hone_search_release(search);
    hone_space_release(space);
}

static void a_resumed_search_tries_added_values(void **state) {
    (void)state;
    const struct {
        const char *a, *b, *c, *condition, *asked;
    } cases[] = {
        {"range(3)", "range(40)", "[0]", "a >= 0", NULL},
        {"[0, 1, 1.5, 2]", "range(40)", "[0]", "a >= 0", "a=1.5,b=0,c=0,d=0"},
        {"range(3)", "range(50)", "[0]", "a >= 0", "a=0,b=49,c=0,d=0"},
        {"range(3)", "range(40)", "[0, 1]", "c == 0 or b == 7", "a=0,b=7,c=1,d=0"},
        {"range(3)", "range(40)", "[0, 1]", "c == 0", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        hone_space *space = make_space(1, cases[i].a, NULL);
        assert_ok(hone_space_add_parameter(space, "b", cases[i].b));
        assert_ok(hone_space_add_parameter(space, "c", cases[i].c));
        assert_ok(hone_space_add_parameter(space, "d", "range(2)"));
        assert_ok(hone_space_add_condition(space, cases[i].condition));
        hone_search *search = make_search(space, "model", 0, 0);
        for (size_t n = 0; n < 120; n++) {
            char spelling[64];
            snprintf(spelling, sizeof spelling, "a=%zu,b=%zu,c=0,d=%zu", n % 3, n / 3, n % 2);
            assert_ok(hone_search_tell(search, spelled(spelling), 1));
        }
        assert_asks(search, cases[i].asked);
        assert_asks(search, NULL);
        hone_search_release(search);
        hone_space_release(space);
    }
}

static void an_unlisted_space_has_loose_ends_too(void **state) {
    (void)state;
    hone_space *space = make_space(2, "range(3)", "b < 2 or a == 1");
    search_domain domain;
    observations past = {.points.width = 2};
    assert_ok(domain_open(&domain, space));
    domain.points = NULL;
    assert_ok(observations_tell(&past, (value_index[]){0, 0}, 1));
    assert_ok(observations_tell(&past, (value_index[]){2, 1}, 2));
    assert_ok(observations_tell(&past, (value_index[]){1, 1}, 3));
    value_index point[2];
    assert_true(untried_values_find(&domain, &past, point));
    assert_true(point[0] == 1 && point[1] == 2);
    assert_ok(observations_ask(&past, point));
    assert_false(untried_values_find(&domain, &past, point));
    observations_free(&past);
    domain_close(&domain);
    hone_space_release(space);
}

static void a_search_that_persists_outlasts_its_effort(void **state) {
    (void)state;
    hone_space *space = make_space(3, "range(8)", NULL);
    hone_search *search = make_search(space, "random", 0, 0);
    const size_t patient = run_search(search, flat, 1).tries;
    assert_true(patient < 512);
    search_persist(search, true);
    assert_int_equal(patient + run_search(search, flat, 1).tries, 512);
    hone_search_release(search);
    hone_space_release(space);
}

static void only_a_real_gain_reopens_an_ended_search(void **state) {
    (void)state;
    hone_space *space = make_space(4, "range(8)", NULL);
    hone_search *search = make_search(space, "random", 0, 0);
    hone_config *late[2] = {NULL};
    assert_ok(hone_search_ask(search, &late[0]));
    assert_ok(hone_search_ask(search, &late[1]));
    run_search(search, flat, 1);
    assert_ok(hone_search_tell(search, late[0], 2.99));
    assert_asks(search, NULL);
    assert_ok(hone_search_tell(search, late[1], 2.9));
    const uint64_t left = search_tries_left(search);
    assert_true(left > 0);
    assert_int_equal(run_search(search, flat, 1).tries, left);
    hone_config_release(late[0]);
    hone_config_release(late[1]);
    hone_search_release(search);

    search = make_search(space, "exhaustive", 0, 0);
    assert_int_equal(search_tries_left(search), 4096);
    assert_asks(search, "a=0,b=0,c=0,d=0");
    assert_asks(search, "a=0,b=0,c=0,d=1");
    assert_string_equal(hone_search_stop_reason(search), "");
    hone_search_release(search);
    hone_space_release(space);
}

static void misuse_is_refused(void **state) {
    (void)state;
    hone_space *space = make_space(2, "range(4)", "a + b > 9");
    hone_search *search = NULL;
    assert_fails(hone_search_create(space, &search), HONE_ERROR_INPUT, "a + b > 9");
    assert_null(search);
    hone_space_release(space);

    space = make_space(2, "range(4)", NULL);
    search = make_search(space, "model", 0, 0);
    hone_space_release(space);
    assert_fails(hone_search_set_strategy(search, "annealing"), HONE_ERROR_ARGUMENT, "genetic");
    assert_fails(hone_search_set_effort(search, (hone_effort)3), HONE_ERROR_ARGUMENT, "effort");
    assert_ok(hone_search_tell(search, spelled("a=1,b=1"), 1));
    assert_fails(hone_search_set_seed(search, 1), HONE_ERROR_ARGUMENT, "before the first");
    assert_fails(hone_search_add_prior(search, "other", spelled("a=1,b=1"), 1), HONE_ERROR_ARGUMENT,
                 "before the first");
    hone_search_release(search);
    hone_search_release(NULL);
}

static atomic_size_t answered;

static void *ask_and_tell(void *search) {
    hone_config *config = NULL;
    while (hone_search_ask(search, &config) == HONE_OK && config) {
        answered += hone_search_tell(search, config, scatter(config, 0)) == HONE_OK;
        hone_config_release(config);
    }
    return NULL;
}

static void threads_share_a_search(void **state) {
    (void)state;
    hone_space *space = make_space(3, "range(5)", NULL);
    hone_search *search = make_search(space, "model", UINT64_MAX, 0);
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, ask_and_tell, search), 0);
    }
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        pthread_join(threads[i], NULL);
    }
    assert_int_equal(answered, 125);
    hone_search_release(search);
    hone_space_release(space);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_strategy_tries_each_point_once),
        cmocka_unit_test(spaces_too_large_to_list_are_searched),
        cmocka_unit_test(an_unlisted_space_is_exhausted_too),
        cmocka_unit_test(messages_name_every_strategy),
        cmocka_unit_test(the_seed_decides_the_search),
        cmocka_unit_test(suggestions_come_first_unless_tried),
        cmocka_unit_test(unasked_results_count_towards_the_budget),
        cmocka_unit_test(a_corrected_cost_replaces_the_first),
        cmocka_unit_test(more_effort_searches_longer),
        cmocka_unit_test(a_resumed_search_tries_added_values),
        cmocka_unit_test(an_unlisted_space_has_loose_ends_too),
        cmocka_unit_test(a_search_that_persists_outlasts_its_effort),
        cmocka_unit_test(only_a_real_gain_reopens_an_ended_search),
        cmocka_unit_test(misuse_is_refused),
        cmocka_unit_test(threads_share_a_search),
    };
    return RUN_TESTS(tests);
}
