#include "support/support.h"

#include "base/array.h"
#include "expr/expr.h"

#include <string.h>

typedef struct example {
    const char *source, *expected;
} example;

/* Like Python's repr. */
static void show(const value *item, text *out) {
    if (item->kind == VALUE_BOOL) {
        text_append(out, item->integer ? "True" : "False");
    } else if (item->kind == VALUE_STRING) {
        text_format(out, "'%s'", item->string);
    } else if (item->kind == VALUE_LIST) {
        text_append(out, "[");
        for (size_t i = 0; i < item->count; i++) {
            text_append(out, i > 0 ? ", " : "");
            show(&item->items[i], out);
        }
        text_append(out, "]");
    } else {
        value_format(item, out);
    }
}

static hone_status run(const char *source, text *out) {
    static const char *const names[] = {"x", "y", "half", "big", "word", "ProblemSize"};
    const value sizes[] = {value_of_integer(4096), value_of_integer(17)};
    const value variables[] = {value_of_integer(7),
                               value_of_integer(-3),
                               value_of_real(0.5),
                               value_of_integer(INT64_MAX),
                               value_of_string("h\xC3\xA9y"),
                               value_of_list(sizes, COUNT_OF(sizes))};
    expr *compiled = NULL;
    TRY(expr_compile(source, names, COUNT_OF(names), &compiled));
    arena pool = {0};
    value result;
    const hone_status status = expr_evaluate(compiled, variables, &pool, &result);
    if (status == HONE_OK && out) {
        show(&result, out);
    }
    arena_free(&pool);
    expr_release(compiled);
    return status;
}

static void check_results(const example *examples) {
    for (; examples->source; examples++) {
        text out = {0};
        if (run(examples->source, &out) != HONE_OK) {
            fail_msg("%s: %s", examples->source, hone_error_message());
        }
        if (strcmp(text_string(&out), examples->expected) != 0) {
            fail_msg("%s is %s, not %s", examples->source, text_string(&out), examples->expected);
        }
        text_free(&out);
    }
}

static void check_errors(const example *examples) {
    for (; examples->source; examples++) {
        if (!check_status(run(examples->source, NULL), HONE_ERROR_INPUT, examples->expected)) {
            fail_msg("in %s", examples->source);
        }
    }
}

/* Here and below, the results are Python's. */
static void arithmetic(void **state) {
    (void)state;
    static const example examples[] = {
        {"1 + 2 * x - y", "18"},
        {"x - (y - (x - (y * (x + 1))))", "41"},
        {"[x / 2, 8 / 2, x // 2, x // y, -x // 2]", "[3.5, 4.0, 3, -3, -4]"},
        {"[x % y, y % x, -x % y, 6 % y]", "[-2, 4, -1, 0]"},
        {"[7.5 % -2, -7.5 // 2, 1 // 0.1, 6.0 % y]", "[-0.5, -4.0, 9.0, -0.0]"},
        {"32 % ((8 * 8) / 32)", "0.0"},
        {"x * half + 1", "4.5"},
        {"[-2 ** 2, 2 ** -1, 2 ** 3 ** 2, y ** 3, 0 ** 0]", "[-4, 0.5, 512, -27, 1]"},
        {"[(-2) ** 63, -1 << 63]", "[-9223372036854775808, -9223372036854775808]"},
        {"[(-1) ** big, 0 << big, y >> big, (-big - 1) % -1]", "[-1, 0, -1, 0]"},
        {"[1 << x | 3 & 6 ^ 1, ~x, y >> 1, 1 + 1 << 2]", "[131, -8, -2, 8]"},
        {"[True + True, True & False, True | 0, -True, +True]", "[2, False, 1, -1, 1]"},
        {"[0xFF, 0b1_01, 0o17, 1_000, 00]", "[255, 5, 15, 1000, 0]"},
        {"[1e3, .5, 2., 1_0.2_5E-1, 1e-7]", "[1000.0, 0.5, 2.0, 1.025, 1e-07]"},
        {"9007199254740993 / 3", "3002399751580331.0"},
        {" \r\n 1if x else 2\t", "1"},
        {0}};
    check_results(examples);
}

static void logic(void **state) {
    (void)state;
    static const example examples[] = {
        {"[1 < x <= 7, 1 < x < 7, x > y < 0 != 1, (1 < x) < 2]", "[True, False, True, True]"},
        {"x < 0 < 1 / 0", "False"},
        {"[0 or x, x or 1 / 0, 0 and 1 / 0, x and y, [] or '']", "[7, 7, 0, -3, '']"},
        {"[not x == 7, not x or y, not not half]", "[False, -3, True]"},
        {"1 if y > 0 else 2 if x < 0 else 3", "3"},
        {"x if x else 1 / 0", "7"},
        {"[x in [1, 7.0], x not in (7,), x in {7, 8}, 'y' in word]", "[True, False, True, True]"},
        {"[1 == 1.0, 1 == True, 1 == '1', [1, 2] < [1, 3]]", "[True, True, False, True]"},
        {"[big == 2.0 ** 63, big < 2.0 ** 63, 2 ** 53 + 1 > 2.0 ** 53]", "[False, True, True]"},
        {"[float('nan') >= 1, float('nan') != float('nan')]", "[False, True]"},
        {"[x in range(10**12), 4.0 in range(x, 0, y), x not in range(x)]", "[True, True, True]"},
        {"[half in range(2), 5 in range(1, 9, 3), word in range(1)]", "[False, False, False]"},
        {"x & 1 == 1", "True"},
        {0}};
    check_results(examples);
}

static void lists_and_strings(void **state) {
    (void)state;
    static const example examples[] = {
        {"[1, 2] + list(range(32, 97, 32))", "[1, 2, 32, 64, 96]"},
        {"[2**i for i in range(4)]", "[1, 2, 4, 8]"},
        {"[i * j for i in range(4) if i if i != 2 for j in range(i)]", "[0, 0, 3, 6]"},
        {"[[x for x in range(x)] for x in [1, 2]] + [x]", "[[0], [0, 1], 7]"},
        {"[[i + j for j in [1, 2]][1] for i in [10, 20]]", "[12, 22]"},
        {"[[0] * 2, 2 * [x], [1] * y, [] * big]", "[[0, 0], [7, 7], [], []]"},
        {"ProblemSize[0] + ProblemSize[-1]", "4113"},
        {"[ProblemSize[::-1], ProblemSize[1:], ProblemSize[-9:1]]", "[[17, 4096], [17], [4096]]"},
        {"[ProblemSize[big:], ProblemSize[::-big - 1]]", "[[], [17]]"},
        {"list(range(5, -5, y))", "[5, 2, -1, -4]"},
        {"len(range(-big, big, big))", "2"},
        {"[word[1], word[::-2], len(word), word[:0]]", "['\xC3\xA9', 'yh', 3, '']"},
        {"['float' + str(n) for n in [2, 4,]]", "['float2', 'float4']"},
        {"\"a\\\"\" * 2", "'a\"a\"'"},
        {0}};
    check_results(examples);
}

static void tuples_and_sets_are_lists(void **state) {
    (void)state;
    static const example examples[] = {{"[(), (1,), (1), (1, 2)]", "[[], [1], 1, [1, 2]]"},
                                       {"1, 2, 4", "[1, 2, 4]"},
                                       {"set([3, 1, 3.0, True])", "[1, 3]"},
                                       {"{i // 2 for i in range(5)} == {2, 1, 0}", "True"},
                                       {0}};
    check_results(examples);
}

static void functions(void **state) {
    (void)state;
    static const example examples[] = {
        {"[min(x, y), max(ProblemSize), max(1, 1.0), min(5, 4, 3, 2, 1)]", "[-3, 4096, 1, 1]"},
        {"[sum(i for i in range(x)), sum([half], 1), math.prod([x, y])]", "[21, 1.5, -21]"},
        {"[any(1 / i for i in [1, 0]), all(i and 1 / y for i in [0, 'a'])]", "[True, False]"},
        {"[any([]), all([]), bool([0]), abs(y), abs(-half)]", "[False, True, True, 3, 0.5]"},
        {"[int(-2.7), int(' 12'), int(True), float(x), float('1e2')]", "[-2, 12, 1, 7.0, 100.0]"},
        {"[round(half), round(1.5), round(2.675, 2), round(125.0, -1)]", "[0, 2, 2.67, 120.0]"},
        {"[round(25, -1), round(-35, -1), round(x, 2), round(5.0, -1)]", "[20, -40, 7, 0.0]"},
        {"[pow(2, 3), math.pow(2, 3), math.gcd(-12, 18)]", "[8, 8.0, 6]"},
        {"[math.ceil(x / 2), math.floor(-half), math.ceil(big) == big]", "[4, -1, True]"},
        {"[math.sqrt(16), math.log2(8), math.log(8, 2), math.exp(0)]", "[4.0, 3.0, 3.0, 1.0]"},
        {"[sin(0), cos(math.pi), ceil(half)]", "[0.0, -1.0, 1]"},
        {"sorted([2, 1.0, True, half])", "[0.5, 1.0, True, 2]"},
        {0}};
    check_results(examples);
}

static void syntax_errors_give_the_column_and_a_hint(void **state) {
    (void)state;
    static const example examples[] = {
        {"", "column 1: expected a value, but the expression ends"},
        {"(x + 1", "column 7: expected \")\""},
        {"x y", "column 3: expected an operator, not \"y\""},
        {"'\xC3\xA9' + \xE2\x80\x9C", "column 7: expected a value, not \"\xE2\x80\x9C\""},
        {"x > 1 && y", "column 7: write \"and\""},
        {"(x || y)", "column 4: write \"or\""},
        {"!x", "column 1: write \"not\""},
        {"x ? 1 : 2", "a if c else b"},
        {"x = 1", "write \"==\""},
        {"x if y", "expected \"else\""},
        {"x + not y", "expected a value, not \"not\""},
        {"lambda p: p", "lambda is not supported"},
        {"1.0f", "leave out C's suffix"},
        {"0x", "is not a number"},
        {"1__0", "is not a number"},
        {"010", "cannot start with 0"},
        {"'abc\\", "no closing quote"},
        {"x + problemsize[0]", "column 5: unknown name problemsize; did you mean ProblemSize?"},
        {"[true]", "did you mean True?"},
        {"[i for i in [1]] + [i]", "column 21: unknown name i"},
        {"rnage(3)", "unknown function rnage; did you mean range?"},
        {"math.len([])", "unknown function math.len"},
        {"np.arange(4)", "np.arange is not available: there is no NumPy"},
        {"word.upper()", "values have no methods"},
        {"__import__('os')", "unknown function __import__"},
        {"len()", "len() cannot take 0 arguments"},
        {"{1} <= {1, 2}", "sets cannot be ordered"},
        {0}};
    check_errors(examples);
}

static void evaluation_errors_give_the_column_and_the_cause(void **state) {
    (void)state;
    static const example examples[] = {
        {"1 + x % (y + 3)", "column 7: division by zero"},
        {"0 ** y", "division by zero"},
        {"half // 0", "division by zero"},
        {"word + 1", "column 6: \"+\" does not apply to a string and an integer"},
        {"half << 1", "\"<<\" does not apply to a float"},
        {"1 < 2 < word", "column 7: \"<\" does not apply"},
        {"sorted([1, 'a'])", "does not apply"},
        {"x in 7", "\"in\" does not apply"},
        {"~half", "\"~\" does not apply to a float"},
        {"1 << y", "shift count is negative"},
        {"y ** half", "complex"},
        {"ProblemSize[2]", "index 2 is out of range for a list of length 2"},
        {"x[0]", "expected a list, not an integer"},
        {"1 + len(range(x / 1))", "column 9: range(): expected an integer, not a float"},
        {"range(1, 2, 0)", "the step is zero"},
        {"max([])", "max(): the list is empty"},
        {"sqrt(y)", "no finite result for -3.0"},
        {"int('1.5')", "is not a 64-bit integer"},
        {0}};
    check_errors(examples);
}

static void integers_never_wrap(void **state) {
    (void)state;
    static const char *const sources[] = {"9223372036854775808",
                                          "0xFFFFFFFFFFFFFFFF",
                                          "big + 1",
                                          "-big - 2",
                                          "big * 2",
                                          "2 ** 63",
                                          "9 ** 9 ** 9",
                                          "1 << 63",
                                          "x << 64",
                                          "(-big - 1) // -1",
                                          "-(-big - 1)",
                                          "abs(-big - 1)",
                                          "int(1e19)",
                                          "sum([big, 1])",
                                          "round(big, -1)",
                                          "gcd(-big - 1, 0)"};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        assert_fails(run(sources[i], NULL), HONE_ERROR_INPUT, "does not fit in 64 bits");
    }
}

static void vast_values_are_refused(void **state) {
    (void)state;
    static const example examples[] = {
        {"range(10**12)", "more than 1048576 items"},
        {"range(-big - 1, big)", "more than 1048576 items"},
        {"[1, 2] * big", "more than 1048576 items"},
        {"word * 10**9", "more than 1048576 items"},
        {"[0 for i in range(10**4) for j in range(10**4)]", "more than 1048576 items"},
        {"[[i] * 10**6 for i in range(10**4)]", "more than 128 MiB"},
        {"[0 for i in range(10**5) for j in range(10**5) if not x]", "steps"},
        {"[[[0] * 1000] * 1000] * 1000", "steps"},
        {"0 in [[[0] * 1000] * 1000] * 1000", "steps"},
        {0}};
    check_errors(examples);
    assert_ok(run("len([i for i in range(2**20)])", NULL));
}

static hone_status run_repeated(const char *before, const char *middle, const char *after,
                                int times) {
    text source = {0};
    for (int i = 0; i < 2 * times + 1; i++) {
        text_append(&source, i < times ? before : i == times ? middle : after);
    }
    const hone_status status = run(text_string(&source), NULL);
    text_free(&source);
    return status;
}

static void deep_and_long_sources_are_refused(void **state) {
    (void)state;
    static const char *const nests[][2] = {{"(", ")"},    {"[", "]"},   {"-", ""},
                                           {"abs(", ")"}, {"", "+x"},   {"1**", ""},
                                           {"x-(", ")"},  {"not ", ""}, {"", "if x else 1 "}};
    for (size_t i = 0; i < COUNT_OF(nests); i++) {
        assert_ok(run_repeated(nests[i][0], "x ", nests[i][1], 99));
        assert_fails(run_repeated(nests[i][0], "x ", nests[i][1], 80000), HONE_ERROR_INPUT,
                     "nested more than 200 deep");
    }
    assert_ok(run_repeated("x and ", "x", "", 5000));
    assert_ok(run_repeated("123456, ", "x", "", 65534));
    assert_fails(run_repeated(" ", "x", "", EXPR_MAX_LENGTH), HONE_ERROR_INPUT, "longer than");
    assert_fails(run_repeated("[", "x", " for i in [1]]", 17), HONE_ERROR_INPUT,
                 "loops are nested");
}

static void arithmetic_allocates_nothing(void **state) {
    (void)state;
    static const char *const names[] = {"unused", "i"};
    expr *compiled = NULL;
    assert_ok(
        expr_compile("max(i % 7, 2) * 0.5 + sin(0) + [1, 2][i in (3, 4)]", names, 2, &compiled));
    assert_false(expr_uses(compiled, 0));
    assert_true(expr_uses(compiled, 1));
    const value variables[] = {value_of_integer(0), value_of_integer(3)};
    arena pool = {0};
    value result;
    assert_ok(expr_evaluate(compiled, variables, &pool, &result));
    assert_true(result.kind == VALUE_REAL && result.real == 3.5);
    assert_null(pool.newest);
    expr_release(compiled);
}

static void a_draft_compiles_in_many_scopes_and_may_then_go(void **state) {
    (void)state;
    static const char *const variable = "i", *const constant = "n";
    static const char *const expected[] = {"[7, 'few', [0, 2]]", "[9, 'many', [0, 3, 6]]"};
    const value constants[] = {value_of_integer(2), value_of_integer(3)};
    arena parsed = {0};
    const char *source =
        arena_string(&parsed, "[2 * n + i, 'few' if n < i else 'many', [k * n for k in range(n)]]");
    expr_draft draft;
    assert_ok(expr_parse(source, &parsed, &draft));
    expr *compiled[COUNT_OF(constants)];
    for (size_t i = 0; i < COUNT_OF(constants); i++) {
        const expr_scope scope = {&variable, 1, &constant, &constants[i], 1};
        assert_ok(expr_compile_draft(&draft, &scope, &compiled[i]));
    }
    arena_free(&parsed);

    for (size_t i = 0; i < COUNT_OF(constants); i++) {
        const value three = value_of_integer(3);
        arena pool = {0};
        value result;
        text out = {0};
        assert_ok(expr_evaluate(compiled[i], &three, &pool, &result));
        show(&result, &out);
        assert_string_equal(text_string(&out), expected[i]);
        text_free(&out);
        arena_free(&pool);
        expr_release(compiled[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arithmetic),
        cmocka_unit_test(logic),
        cmocka_unit_test(lists_and_strings),
        cmocka_unit_test(tuples_and_sets_are_lists),
        cmocka_unit_test(functions),
        cmocka_unit_test(syntax_errors_give_the_column_and_a_hint),
        cmocka_unit_test(evaluation_errors_give_the_column_and_the_cause),
        cmocka_unit_test(integers_never_wrap),
        cmocka_unit_test(vast_values_are_refused),
        cmocka_unit_test(deep_and_long_sources_are_refused),
        cmocka_unit_test(arithmetic_allocates_nothing),
        cmocka_unit_test(a_draft_compiles_in_many_scopes_and_may_then_go),
    };
    return RUN_TESTS(tests);
}
