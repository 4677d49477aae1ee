#include "support/support.h"

#include "base/array.h"
#include "space/internal.h"

#include <math.h>
#include <stdio.h>

/* Parameters p0, p1 and so on, all with these values. The condition may be NULL. */
static hone_space *create_space(size_t width, const char *values, const char *condition) {
    hone_space *space = NULL;
    assert_ok(hone_space_create(&space));
    for (size_t i = 0; i < width; i++) {
        char name[24];
        snprintf(name, sizeof name, "p%zu", i);
        assert_ok(hone_space_add_parameter(space, name, values));
    }
    if (condition) {
        assert_ok(hone_space_add_condition(space, condition));
    }
    return space;
}

static double exact_count(hone_space *space) {
    double valid = -1;
    bool exact = false;
    assert_ok(hone_space_count(space, NULL, &valid, &exact));
    assert_true(exact);
    return valid;
}

static bool is_valid(hone_space *space, const value_index *point) {
    bool valid = false;
    assert_ok(space_check(space, point, &valid, NULL));
    return valid;
}

static hone_status enumerate(hone_space *space) {
    const value_index *points = NULL;
    size_t count = 0;
    return space_enumerate(space, &points, &count);
}

static void no_parameters_make_one_empty_configuration(void **state) {
    (void)state;
    hone_space *space = create_space(0, NULL, "1 < 2");
    const value_index *points = NULL;
    size_t count = 0;
    assert_ok(space_enumerate(space, &points, &count));
    assert_true(points && count == 1 && exact_count(space) == 1);
    value_index point[1];
    bool found = false;
    assert_ok(space_next(space, true, point, &found));
    assert_true(found);
    assert_ok(space_next(space, false, point, &found));
    assert_false(found);
    assert_ok(space_sample(space, &(random_state){1}, point));
    assert_ok(space_nearest(space, NULL, NULL, point));
    hone_config *config = NULL;
    assert_ok(space_config(space, point, &config));
    assert_string_equal(hone_config_text(config), "");
    hone_config_release(config);
    hone_space_release(space);
}

static void bad_parameters_are_refused_and_leave_no_trace(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"2x", "[1]", "is not a name"},
        {"in", "[1]", "is a keyword"},
        {"p0", "[1]", "already a parameter named p0"},
        {"n", "[1]", "already a size or constant named n"},
        {"x", "[]", "x has no values"},
        {"x", "4", "values of x: expected a list"},
        {"x", "[[1]]", "not a list"},
        {"x", "[1e999]", "finite"},
        {"x", "[1, 2", "values of x: column 6"},
        {"x", "[p0]", "unknown name p0"},
        {"x", "range(65536)", "the limit is 65535"},
    };
    hone_space *space = create_space(1, "[1, 2]", NULL);
    const value size = value_of_integer(3);
    assert_ok(space_add_constant(space, "n", &size));
    assert_fails(space_add_constant(space, "p0", &size), HONE_ERROR_INPUT, "already a parameter");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_fails(hone_space_add_parameter(space, cases[i][0], cases[i][1]), HONE_ERROR_INPUT,
                     cases[i][2]);
    }
    assert_fails(hone_space_add_condition(space, "p0 < x"), HONE_ERROR_INPUT,
                 "condition \"p0 < x\": column 6: unknown name x");
    assert_fails(hone_space_add_parameter(space, "x", NULL), HONE_ERROR_ARGUMENT, "values");
    assert_ok(hone_space_add_parameter(space, "x", "range(n)"));
    assert_ok(hone_space_add_condition(space, "p0 + x <= n"));
    assert_true(exact_count(space) == 5);
    assert_fails(hone_space_add_condition(space, "x"), HONE_ERROR_ARGUMENT, "cannot change");
    hone_space_release(space);

    space = create_space(SPACE_MAX_PARAMETERS, "[0, 1]", NULL);
    assert_fails(hone_space_add_parameter(space, "x", "[1]"), HONE_ERROR_INPUT, "more than 128");
    assert_true(exact_count(space) == 0x1p128);
    hone_space_release(space);
}

static void points_and_configurations_convert_both_ways(void **state) {
    (void)state;
    hone_space *space = create_space(2, "[4, True, 0.5, 'a,b', 4.0, '4', 1, 'a,b']", NULL);
    const space_parameter *parameter = space_parameter_at(space, 0);
    assert_int_equal(parameter->count, 4);
    assert_int_equal(space_value_index(parameter, "4.0"), 0);
    assert_int_equal(space_value_index(parameter, "True"), 1);
    assert_int_equal(space_value_index(parameter, "5e-1"), 2);
    assert_int_equal(space_value_index(parameter, "5"), -1);

    hone_config *config = NULL;
    value_index point[2] = {0};
    assert_ok(space_config(space, (value_index[]){3, 1}, &config));
    assert_string_equal(hone_config_text(config), "p0=a%2Cb,p1=1");
    assert_true(space_point(space, config, point) && point[0] == 3 && point[1] == 1);
    hone_config_release(config);
    static const char *const strangers[] = {"p0=4", "p0=4,p1=5", "p0=4,p2=4", "p0=4,p1=4,p2=4"};
    for (size_t i = 0; i < COUNT_OF(strangers); i++) {
        assert_ok(hone_config_parse(strangers[i], &config));
        assert_false(space_point(space, config, point));
        hone_config_release(config);
    }
    hone_space_release(space);
}

static void a_fault_counts_only_where_nothing_else_rules_the_point_out(void **state) {
    (void)state;
    hone_space *space = create_space(2, "range(4)", "[1, 0][p0] and 4 % p1 == 0");
    assert_fails(enumerate(space), HONE_ERROR_INPUT,
                 "condition \"[1, 0][p0] and 4 % p1 == 0\" at p0=2: column 7: index 2");
    bool valid = true;
    assert_fails(space_check(space, (value_index[]){3, 1}, &valid, NULL), HONE_ERROR_INPUT, "p0=3");
    assert_ok(hone_space_add_condition(space, "p0 + p1 * 0 < 2"));
    assert_true(exact_count(space) == 2);
    const char *broken = NULL;
    assert_ok(space_check(space, (value_index[]){3, 1}, &valid, &broken));
    assert_false(valid);
    assert_string_equal(broken, "p0 + p1 * 0 < 2");
    hone_space_release(space);

    space = create_space(2, "range(4)", "p0 << -1 and p1 - p1");
    assert_true(exact_count(space) == 0);
    hone_space_release(space);
}

static void an_empty_space_blames_only_the_guilty(void **state) {
    (void)state;
    static const char *const conditions[] = {"p0 < p1", "p3 != p0",     "p1 < p2",
                                             "p4 > 1",  "p3 <= 2 * p2", "p2 < p0"};
    hone_space *space = create_space(5, "range(8)", NULL);
    for (size_t i = 0; i < COUNT_OF(conditions); i++) {
        assert_ok(hone_space_add_condition(space, conditions[i]));
    }
    assert_true(exact_count(space) == 0);
    assert_fails(enumerate(space), HONE_ERROR_INPUT,
                 "meets \"p0 < p1\" and \"p1 < p2\" and \"p2 < p0\" together");
    hone_space_release(space);

    space = create_space(1, "[1]", "p0 > 1");
    assert_fails(space_sample(space, &(random_state){1}, (value_index[1]){0}), HONE_ERROR_INPUT,
                 "no valid configuration: no combination of values meets \"p0 > 1\"");
    hone_space_release(space);
}

static void a_restricted_space_has_only_its_points(void **state) {
    (void)state;
    static const value_index given[] = {2, 0, 0, 1, 1, 1, 2, 0, 0, 2};
    static const value_index expected[] = {0, 1, 0, 2, 2, 0};
    hone_space *space = create_space(2, "[10, 20, 30]", "p0 != p1");
    assert_fails(space_restrict(space, (value_index[]){0, 3}, 1), HONE_ERROR_ARGUMENT, "p1");
    assert_ok(space_restrict(space, given, COUNT_OF(given) / 2));
    assert_true(is_valid(space, (value_index[]){2, 0}));
    assert_false(is_valid(space, (value_index[]){1, 0}));
    const value_index *points = NULL;
    size_t count = 0;
    assert_ok(space_enumerate(space, &points, &count));
    assert_int_equal(count, 3);
    assert_memory_equal(points, expected, sizeof expected);
    value_index point[] = {1, 0};
    assert_ok(space_nearest(space, NULL, NULL, point));
    assert_true(point[0] == 2 && point[1] == 0);
    bool found = false;
    assert_ok(space_next(space, true, point, &found));
    assert_true(found && point[0] == 0 && point[1] == 1);
    hone_space_release(space);
}

static void checks_and_near_repairs_build_nothing(void **state) {
    (void)state;
    hone_space *space = create_space(40, "range(1, 11)", "p0 * p39 <= 20 and p7 != p8");
    value_index point[40] = {[0] = 4, [39] = 4};
    assert_false(is_valid(space, point));
    assert_ok(space_nearest(space, NULL, NULL, point));
    assert_true(point[0] + point[39] == 7 && point[7] + point[8] == 1);
    assert_null(space->partition);
    hone_space_release(space);
}

static void two_million_points_are_held(void **state) {
    (void)state;
    hone_space *space = create_space(3, "range(128)", "p0 + p1 + p2 > 0");
    const value_index *points = NULL;
    size_t count = 0;
    assert_ok(space_enumerate(space, &points, &count));
    assert_int_equal(count, SPACE_MAX_POINTS - 1);
    hone_space_release(space);
}

/* The space is too large to list, but can be sampled, stepped through and searched. */
static void check_vast(hone_space *space) {
    const size_t bytes = space_parameter_count(space) * sizeof(value_index);
    const value_index *points = NULL;
    size_t count = 0;
    assert_ok(space_enumerate(space, &points, &count));
    assert_null(points);
    random_state random = {1};
    value_index point[SPACE_MAX_PARAMETERS] = {0};
    value_index previous[SPACE_MAX_PARAMETERS] = {0};
    for (int i = 0; i < 10; i++) {
        bool found = false;
        if (i < 5) {
            assert_ok(space_sample(space, &random, point));
        } else {
            assert_ok(space_next(space, i == 5, point, &found));
            assert_true(found);
        }
        assert_true(is_valid(space, point));
        assert_memory_not_equal(point, previous, bytes);
        memcpy(previous, point, bytes);
    }
    for (size_t i = 0; i < space_parameter_count(space); i++) {
        point[i] = (value_index)(9 - i % 3);
    }
    assert_ok(space_nearest(space, NULL, NULL, point));
    assert_true(is_valid(space, point));
}

static void check_estimate(hone_space *space, double truth) {
    double valid = 0;
    bool exact = true;
    assert_ok(hone_space_count(space, NULL, &valid, &exact));
    assert_false(exact);
    assert_true(fabs(valid / truth - 1) < 0.35);
}

static void independent_groups_are_counted_exactly(void **state) {
    (void)state;
    hone_space *space =
        create_space(15, "range(10)", "p0 == p14 and p1 == p13 and p2 == p12 and p3 == p11");
    assert_true(exact_count(space) == 1e11);
    check_vast(space);
    hone_space_release(space);
}

static void one_rare_condition_over_everything_is_sampled(void **state) {
    (void)state;
    hone_space *space = create_space(15, "range(10)",
                                     "(p0 + p1 + p2 + p3 + p4 + p5 + p6 + p7 + p8 + p9 + p10 + "
                                     "1000 * p11 + 100 * p12 + 10 * p13 + p14) % 10000 == 1234");
    check_vast(space);
    check_estimate(space, 1e11);
    hone_space_release(space);
}

/* One point in 50 million is valid, so sampling needs the intervals. */
static void a_tight_limit_on_a_sum_is_sampled(void **state) {
    (void)state;
    hone_space *space =
        create_space(15, "range(10)",
                     "sum([p0, p1, p2, p3, p4, p5, p6, p7, p8, p9, p10, p11, p12, p13, p14]) < 13");
    check_vast(space);
    check_estimate(space, 17383860 - 15 * 136);
    hone_space_release(space);
}

static hone_space *create_chain(size_t width, const char *values) {
    hone_space *space = create_space(width, values, NULL);
    for (size_t i = 1; i < width; i++) {
        char condition[64];
        snprintf(condition, sizeof condition, "p%zu < p%zu", i - 1, i);
        assert_ok(hone_space_add_condition(space, condition));
    }
    return space;
}

/* The counts are binomial coefficients. */
static void chains_are_counted_exactly_and_sampled_uniformly(void **state) {
    (void)state;
    hone_space *space = create_chain(30, "range(40)");
    assert_true(exact_count(space) == 847660528);
    check_vast(space);
    random_state random = {1};
    value_index point[30];
    int lowest = 0;
    for (int i = 0; i < 2000; i++) {
        assert_ok(space_sample(space, &random, point));
        lowest += point[0] == 0;
    }
    assert_in_range(lowest, 1440, 1560);
    hone_space_release(space);

    space = create_chain(30, "range(32)");
    const value_index *points = NULL;
    size_t count = 0;
    assert_ok(space_enumerate(space, &points, &count));
    assert_int_equal(count, 496);
    assert_true(points[29] == 29 && points[495 * 30UL] == 2);
    hone_space_release(space);

    space = create_chain(30, "range(29)");
    assert_fails(enumerate(space), HONE_ERROR_INPUT, "no combination of values meets");
    hone_space_release(space);
}

static void an_impossible_vast_space_gives_up(void **state) {
    (void)state;
    hone_space *space =
        create_space(12, "range(0, 20, 2)",
                     "(p0 + p1 + p2 + p3 + p4 + p5 + p6 + p7 + p8 + p9 + p10 + p11) % 2 == 1");
    assert_fails(space_sample(space, &(random_state){1}, (value_index[12]){0}), HONE_ERROR_INPUT,
                 "too few combinations, if any, meet \"(p0 + p1");
    hone_space_release(space);
}

static void samples_are_uniform(void **state) {
    (void)state;
    hone_space *space = create_space(2, "range(4)", "p1 <= p0");
    int seen[4][4] = {{0}};
    random_state random = {1};
    for (int i = 0; i < 10000; i++) {
        value_index point[2];
        assert_ok(space_sample(space, &random, point));
        seen[point[0]][point[1]]++;
    }
    for (int i = 0; i < 4; i++) {
        for (int j = 0; j <= i; j++) {
            assert_in_range(seen[i][j], 880, 1120);
        }
    }
    hone_space_release(space);
}

static void *list_points(void *space) {
    const value_index *points = NULL;
    size_t count = 0;
    return space_enumerate(space, &points, &count) == HONE_OK && count == 4060 ? (void *)points
                                                                               : NULL;
}

static void threads_share_the_first_enumeration(void **state) {
    (void)state;
    hone_space *space = create_space(3, "range(30)", "p0 < p1 < p2");
    pthread_t threads[8];
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, list_points, space), 0);
    }
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        void *points = NULL;
        pthread_join(threads[i], &points);
        assert_true(points && points == list_points(space));
    }
    hone_space_release(space);
}

static void keep_warning(hone_log_level level, const char *message, void *warnings) {
    (void)level;
    text_append(warnings, message);
}

static void a_division_by_zero_is_reported_unless_it_is_guarded(void **state) {
    (void)state;
    static const struct {
        size_t width;
        const char *condition, *warning;
    } cases[] = {{2, "p0 % p1 == 0", "\"p0 % p1 == 0\" divides by zero at p0=0,p1=0, so"},
                 {1, "1 // 0", "divides by zero, so"},
                 {1, "log(8, p0 + 1) > 0", "at p0=0"},
                 {1, "all([8 % i == 0 for i in [1, p0]])", "at p0=0"},
                 {12, "(p0+p1+p2+p3+p4+p5+p6+p7+p8+p9+p10) % (p11 - 7) == 1", "p11=7"},
                 {2, "p1 == 0 or p0 % p1 == 0", ""},
                 {2, "p0 % p1 == 0 and p1 > 0", ""}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        text warnings = {0};
        hone_space *space = create_space(cases[i].width, "range(10)", cases[i].condition);
        hone_set_log_handler(keep_warning, &warnings);
        assert_ok(space_count_exactly(space, &(int64_t){0}, &(int64_t){0}));
        hone_set_log_handler(NULL, NULL);
        assert_contains(text_string(&warnings), cases[i].warning);
        assert_int_equal(warnings.length > 0, *cases[i].warning != '\0');
        text_free(&warnings);
        hone_space_release(space);
    }
}

static void equal_lists_are_held_once(void **state) {
    (void)state;
    hone_space *space = create_space(3, "range(65535, 0, -1)", NULL);
    assert_ok(hone_space_add_parameter(space, "real", "[float(i) for i in range(65535, 0, -1)]"));
    const space_parameter *last = space_parameter_at(space, 2);
    assert_ptr_equal(last->values, space_parameter_at(space, 0)->values);
    assert_string_equal(last->name, "p2");
    assert_string_equal(space_parameter_at(space, 3)->texts[0], "65535.0");
    for (size_t i = 0; i < last->count; i++) {
        assert_int_equal(space_value_index(last, last->texts[i]), i);
    }
    assert_int_equal(space_value_index(last, "0"), -1);
    hone_space_release(space);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_parameters_make_one_empty_configuration),
        cmocka_unit_test(bad_parameters_are_refused_and_leave_no_trace),
        cmocka_unit_test(points_and_configurations_convert_both_ways),
        cmocka_unit_test(a_fault_counts_only_where_nothing_else_rules_the_point_out),
        cmocka_unit_test(an_empty_space_blames_only_the_guilty),
        cmocka_unit_test(a_restricted_space_has_only_its_points),
        cmocka_unit_test(checks_and_near_repairs_build_nothing),
        cmocka_unit_test(two_million_points_are_held),
        cmocka_unit_test(independent_groups_are_counted_exactly),
        cmocka_unit_test(one_rare_condition_over_everything_is_sampled),
        cmocka_unit_test(a_tight_limit_on_a_sum_is_sampled),
        cmocka_unit_test(chains_are_counted_exactly_and_sampled_uniformly),
        cmocka_unit_test(an_impossible_vast_space_gives_up),
        cmocka_unit_test(samples_are_uniform),
        cmocka_unit_test(threads_share_the_first_enumeration),
        cmocka_unit_test(a_division_by_zero_is_reported_unless_it_is_guarded),
        cmocka_unit_test(equal_lists_are_held_once),
    };
    return RUN_TESTS(tests);
}
