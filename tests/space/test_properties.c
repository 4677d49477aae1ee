/* Random small spaces against brute force. */
#include "support/support.h"

#include "base/array.h"
#include "expr/expr.h"
#include "space/independent_groups.h"

#include <string.h>

enum {
    SPACES = 2000,
    MOST_PARAMETERS = 6,
    MOST_CONDITIONS = 4,
    MOST_POINTS = 5 * 5 * 5 * 5 * 5 * 5
};

static const char *const names[MOST_PARAMETERS] = {"a", "b", "c", "d", "e", "f"};

typedef struct sample {
    hone_space *space;
    size_t width, condition_count, count;
    expr *conditions[MOST_CONDITIONS];
    value_index points[MOST_POINTS][MOST_PARAMETERS]; /* the valid ones */
} sample;

#define PICK(random, choices) ((choices)[random_below((random), COUNT_OF(choices))])

/* In a form, N is a number and C a condition. */
static void write_term(random_state *random, size_t width, char kind, int depth, text *out) {
    static const char *const numbers[] = {
        "N + N",     "N * N",          "N * N",       "(N - N)",  "N // N",
        "N % N",     "N / N",          "-N",          "(N or N)", "(N and N)",
        "min(N, N)", "max([N, N, N])", "sum([N, N])", "(C)",      "(N if C else N)"};
    static const char *const conditions[] = {"N < N",  "N <= N",  "N > N",       "N >= N",
                                             "N == N", "N != N",  "N < N <= N",  "not (C)",
                                             "C or C", "C and C", "N in [1, N]", "N"};
    static const char *const literals[] = {"0", "1", "2", "3", "8", "0.1", "2.5"};
    if (kind == 'N' && (depth <= 0 || random_below(random, 4) == 0)) {
        text_append(out, random_below(random, 4) ? names[random_below(random, width)]
                                                 : PICK(random, literals));
        return;
    }
    for (const char *at = kind == 'N' ? PICK(random, numbers) : PICK(random, conditions); *at;
         at++) {
        if (*at == 'N' || *at == 'C') {
            write_term(random, width, *at, depth - 1, out);
        } else {
            text_append_bytes(out, at, 1);
        }
    }
}

/* Evaluates whole conditions, with none of the space's machinery. */
static bool meets_conditions(const sample *made, const value_index *point) {
    value variables[MOST_PARAMETERS];
    for (size_t i = 0; i < made->width; i++) {
        variables[i] = space_parameter_at(made->space, i)->values[point[i]];
    }
    bool valid = true;
    for (size_t i = 0; i < made->condition_count && valid; i++) {
        arena pool = {0};
        value result;
        const hone_status status = expr_evaluate(made->conditions[i], variables, &pool, &result);
        if (status != HONE_OK) {
            assert_fails(status, HONE_ERROR_INPUT, "division by zero");
        }
        valid = status == HONE_OK && value_is_true(&result);
        arena_free(&pool);
    }
    return valid;
}

static void find_by_brute_force(sample *made, size_t parameter, value_index *point) {
    if (parameter == made->width) {
        bool valid = false;
        assert_ok(space_check(made->space, point, &valid, NULL));
        assert_int_equal(valid, meets_conditions(made, point));
        if (valid) {
            memcpy(made->points[made->count++], point, sizeof made->points[0]);
        }
        return;
    }
    const size_t count = space_parameter_at(made->space, parameter)->count;
    for (point[parameter] = 0; point[parameter] < count; point[parameter]++) {
        find_by_brute_force(made, parameter + 1, point);
    }
}

static void create_sample(random_state *random, sample *made) {
    static const char *const lists[] = {"[4]",          "[False, True]", "[8, 1, 2, 4]",
                                        "range(-2, 3)", "range(1, 5)",   "[0.5, 1, -1.5, 0.3]"};
    made->width = 1 + random_below(random, MOST_PARAMETERS);
    made->condition_count = random_below(random, MOST_CONDITIONS + 1);
    made->count = 0;
    assert_ok(hone_space_create(&made->space));
    for (size_t i = 0; i < made->width; i++) {
        assert_ok(hone_space_add_parameter(made->space, names[i], PICK(random, lists)));
    }
    for (size_t i = 0; i < made->condition_count; i++) {
        text source = {0};
        write_term(random, made->width, 'C', 1 + (int)random_below(random, 3), &source);
        assert_ok(hone_space_add_condition(made->space, text_string(&source)));
        assert_ok(expr_compile(text_string(&source), names, made->width, &made->conditions[i]));
        text_free(&source);
    }
    value_index point[MOST_PARAMETERS] = {0};
    find_by_brute_force(made, 0, point);
}

static void for_many_spaces(uint64_t seed, void (*check)(const sample *, random_state *)) {
    static sample made;
    random_state random = {seed};
    size_t empty = 0;
    for (int i = 0; i < SPACES; i++) {
        create_sample(&random, &made);
        check(&made, &random);
        empty += made.count == 0;
        for (size_t j = 0; j < made.condition_count; j++) {
            expr_release(made.conditions[j]);
        }
        hone_space_release(made.space);
    }
    assert_in_range(empty, SPACES / 20, SPACES / 2);
}

static void check_listing(const sample *made, random_state *random) {
    double valid = -1;
    bool exact = false;
    assert_ok(hone_space_count(made->space, NULL, &valid, &exact));
    assert_true(exact && valid == (double)made->count);
    const value_index *points = NULL;
    size_t count = 0;
    const hone_status status = space_enumerate(made->space, &points, &count);
    if (made->count == 0) {
        assert_fails(status, HONE_ERROR_INPUT, "no combination of values meets");
        return;
    }
    assert_ok(status);
    assert_int_equal(count, made->count);
    value_index point[MOST_PARAMETERS];
    bool found = false;
    for (size_t i = 0; i <= count; i++) {
        assert_ok(space_next(made->space, i == 0, point, &found));
        assert_int_equal(found, i < count);
        if (found) {
            assert_memory_equal(points + i * made->width, made->points[i],
                                made->width * sizeof *point);
            assert_memory_equal(point, made->points[i], made->width * sizeof *point);
        }
    }
    for (int i = 0; i < 10; i++) {
        assert_ok(space_sample(made->space, random, point));
        assert_true(meets_conditions(made, point));
    }
}

static void counting_listing_stepping_and_sampling_agree_with_brute_force(void **state) {
    (void)state;
    for_many_spaces(1, check_listing);
}

static size_t warnings_expected;

static void collect_warning(hone_log_level level, const char *message, void *warnings) {
    (void)level;
    text_format(warnings, "%s\n", message);
}

/* Marks the conditions that divide by zero at a point where no clause is false. */
static void find_divisions(const sample *made, size_t parameter, value *variables, bool *divides) {
    if (parameter < made->width) {
        const space_parameter *values = space_parameter_at(made->space, parameter);
        for (size_t i = 0; i < values->count; i++) {
            variables[parameter] = values->values[i];
            find_divisions(made, parameter + 1, variables, divides);
        }
        return;
    }
    bool here[MOST_CONDITIONS] = {0};
    for (size_t i = 0; i < made->condition_count; i++) {
        for (size_t j = 0; j < expr_clause_count(made->conditions[i]); j++) {
            expr_truth truth = EXPR_FALSE;
            assert_ok(expr_clause_test(expr_clause_at(made->conditions[i], j), variables,
                                       &(uint64_t){0}, &truth));
            if (truth == EXPR_FALSE) {
                return;
            }
            here[i] |= truth == EXPR_DIVIDES_BY_ZERO;
        }
    }
    for (size_t i = 0; i < made->condition_count; i++) {
        divides[i] |= here[i];
    }
}

static void check_warnings(const sample *made, random_state *random) {
    (void)random;
    text warnings = {0};
    hone_set_log_handler(collect_warning, &warnings);
    assert_ok(hone_space_count(made->space, NULL, NULL, NULL));
    hone_set_log_handler(NULL, NULL);
    value variables[MOST_PARAMETERS];
    bool divides[MOST_CONDITIONS] = {0};
    find_divisions(made, 0, variables, divides);
    size_t expected = 0, given = 0;
    for (size_t i = 0; i < made->condition_count; i++) {
        expected += divides[i];
    }
    for (const char *at = text_string(&warnings); (at = strstr(at, "divides by zero")); at++) {
        given++;
    }
    if (made->count > 0) {
        assert_int_equal(given, expected);
        warnings_expected += expected;
    }
    text_free(&warnings);
}

static void each_condition_that_loses_points_to_a_zero_divisor_is_named(void **state) {
    (void)state;
    for_many_spaces(4, check_warnings);
    assert_true(warnings_expected > 20);
}

static size_t counts_compared;

/* Small groups use backtracking, so the count table that large ones get is made here and compared.
 */
static void check_tallies(const sample *made, random_state *random) {
    space_partition *groups = NULL;
    assert_ok(partition_get(made->space, &groups));
    for (size_t i = 0; i < groups->group_count; i++) {
        const parameter_group *group = &groups->groups[i];
        count_table *counts = NULL;
        uint64_t spent = 0;
        assert_ok(count_table_create(made->space, &group->order, UINT64_MAX, &spent, &counts));
        if (counts && group->found.listed) {
            counts_compared++;
            assert_true(counts->total == group->found.count);
            assignment current;
            assignment_start(&current, made->space, NULL);
            point_table points = {.width = group->found.points.width};
            assert_ok(count_table_list(counts, &current, &points));
            assert_ok(point_table_sort(&points));
            assert_int_equal(points.count, group->found.points.count);
            for (size_t row = 0; row < points.count; row++) {
                assert_memory_equal(point_table_at(&points, row),
                                    point_table_at(&group->found.points, row),
                                    points.width * sizeof(value_index));
            }
            if (points.count > 0) {
                count_table_sample(counts, random, &current);
                assert_ok(variable_order_record(&group->order, &current, &points));
                assert_true(point_table_has(
                    &group->found.points, point_table_at(&points, points.count - 1), points.width));
            }
            point_table_free(&points);
        }
        count_table_release(counts);
    }
}

static void count_tables_agree_with_backtracking(void **state) {
    (void)state;
    for_many_spaces(3, check_tallies);
    assert_true(counts_compared > 50);
}

typedef struct sieve {
    size_t width;
    uint64_t one_in;
} sieve;

static bool sift(const value_index *point, void *context) {
    const sieve *filter = context;
    uint64_t key = 1;
    for (size_t i = 0; i < filter->width; i++) {
        key = random_mix(key + point[i]);
    }
    return key % filter->one_in == 0;
}

static int distance(const value_index *a, const value_index *b, size_t width) {
    int sum = 0;
    for (size_t i = 0; i < width; i++) {
        sum += a[i] == b[i] ? 0 : 1000 + abs(a[i] - b[i]);
    }
    return sum;
}

static void check_nearest(const sample *made, random_state *random) {
    for (sieve filter = {made->width, 1}; filter.one_in < 1000; filter.one_in *= 5) {
        value_index origin[MOST_PARAMETERS] = {0};
        value_index point[MOST_PARAMETERS] = {0};
        for (size_t i = 0; i < made->width; i++) {
            const size_t count = space_parameter_at(made->space, i)->count;
            point[i] = origin[i] = (value_index)random_below(random, count);
        }
        int least = INT32_MAX;
        for (size_t i = 0; i < made->count; i++) {
            const int away = distance(made->points[i], origin, made->width);
            least = away < least && sift(made->points[i], &filter) ? away : least;
        }
        const hone_status status =
            space_nearest(made->space, filter.one_in > 1 ? sift : NULL, &filter, point);
        if (least == INT32_MAX) {
            assert_fails(status, HONE_ERROR_INPUT, "no valid configuration");
            assert_memory_equal(point, origin, sizeof point);
        } else {
            assert_ok(status);
            assert_true(meets_conditions(made, point) && sift(point, &filter));
            assert_int_equal(distance(point, origin, made->width), least);
        }
    }
}

static void the_nearest_point_is_as_near_as_any(void **state) {
    (void)state;
    for_many_spaces(2, check_nearest);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counting_listing_stepping_and_sampling_agree_with_brute_force),
        cmocka_unit_test(each_condition_that_loses_points_to_a_zero_divisor_is_named),
        cmocka_unit_test(count_tables_agree_with_backtracking),
        cmocka_unit_test(the_nearest_point_is_as_near_as_any),
    };
    return RUN_TESTS(tests);
}
