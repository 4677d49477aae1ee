/* hone space. */
#include "support/support.h"

#include "base/array.h"
#include "base/text.h"

/* Its kernel file does not exist. */
static void write_problem(const char *condition) {
    char *problem = string_format(
        "{\"ConfigurationSpace\": {\"TuningParameters\": ["
        "   {\"Name\": \"WG\", \"Values\": \"[2**i for i in range(5, 11)]\"},"
        "   {\"Name\": \"A\", \"Values\": [1, 2, 4]}, {\"Name\": \"B\", \"Values\": [1]},"
        "   {\"Name\": \"C\", \"Values\": [1]}, {\"Name\": \"D\", \"Values\": [1]}],"
        "  \"Conditions\": [{\"Expression\": \"%s\"}]},"
        " \"KernelSpecification\": {\"Language\": \"OpenCL\", \"KernelFile\": \"absent.cl\","
        "  \"KernelName\": \"k\", \"ProblemSize\": [256], \"LocalSize\": {\"X\": \"WG\"},"
        "  \"GlobalSize\": {\"X\": \"n\"}},"
        " \"Hone\": {\"SizeNames\": [\"n\"],"
        "  \"Variants\": {\"32\": {\"WORDS\": 1}, \"64\": {\"WORDS\": 2}}}}",
        condition);
    assert_non_null(problem);
    write_file("p.json", problem);
    free(problem);
}

static command_output check_counts(const char *words, json_int_t cartesian, json_int_t valid) {
    const command_output output = run_hone("space --json %s", words);
    assert_int_equal(output.status, 0);
    assert_int_equal(integer_at(output.json, "cartesian"), cartesian);
    assert_true(json_is_integer(json_at(output.json, "valid")));
    assert_int_equal(integer_at(output.json, "valid"), valid);
    assert_true(json_is_true(json_at(output.json, "exact")));
    return output;
}

static void real_problems_have_their_published_counts(void **state) {
    (void)state;
    if (!have_shared_data()) {
        skip();
    }
    check_counts("'" SHARED_DATA "/t1/gemm_milo.json'", 663552, 116928);
    check_counts("'" SHARED_DATA "/t1/hotspot_milo.json'", 4440000, 82984);
    check_counts("'" SHARED_DATA "/t1/dedispersion_milo.json'", 22272, 11130);
    check_counts("'" SHARED_DATA "/t1/convolution_milo.json'", 10240, 4362);
}

static void sizes_variants_and_values_change_the_counts(void **state) {
    (void)state;
    write_problem("WG * A * WORDS <= n");
    check_counts("p.json", 18, 9);
    check_counts("p.json --size n=64", 18, 3);
    check_counts("p.json --variant 64", 18, 6);
    check_counts("p.json --set WG=8,512 --set 'B=range(5)'", 30, 15);
    const command_output output = run_hone("space p.json --set 'B=range(100)'");
    assert_contains(output.out, "WG  32, 64, 128, 256, 512, 1024\n");
    assert_contains(output.out, "B   0, 1, 2, 3, 4, 5, ..., 99 (100 values)\n");
    assert_contains(output.out, "valid configurations: 900 of 1800\n");
}

#define VAST "--set 'B=range(59999)' --set 'C=range(59999)' --set 'D=range(59999)'"

static void large_counts_keep_their_digits_or_say_that_they_do_not(void **state) {
    (void)state;
    write_problem("WG < 1024");
    check_counts("p.json --set 'A=range(999)' " VAST, 1294639265878914006, 1078866054899095005);
    command_output output = run_hone("space p.json --json --set 'A=range(59999)' " VAST);
    assert_true(json_real_value(json_at(output.json, "valid")) > 6.4e19);
    assert_true(json_is_false(json_at(output.json, "exact")));

    write_problem("(B + C + D) % 2 == 0");
    output = run_hone("space p.json --json " VAST);
    assert_in_range(integer_at(output.json, "valid"), 1.9e15, 2.0e15);
    assert_true(json_is_false(json_at(output.json, "exact")));
}

static void an_empty_space_is_counted_and_explained(void **state) {
    (void)state;
    write_problem("WG < A");
    assert_contains(check_counts("p.json", 18, 0).err,
                    "warning: no valid configuration: no combination of values meets \"WG < A\"");
}

static void bad_input_exits_with_2(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"WG > 1 && A", "", "write \"and\""},
        {"[1][A]", "", "p.json: condition \"[1][A]\" at A=1"},
        {"A", "--set WG", "--set needs NAME=VALUES"},
        {"A", "--set wg=1", "did you mean WG?"},
        {"A", "--set 'WG=range(10**12)'", "more than 1048576 items"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_problem(cases[i][0]);
        const command_output output = run_hone("space p.json --json %s", cases[i][1]);
        assert_int_equal(output.status, 2);
        assert_string_equal(output.out, "");
        assert_contains(output.err, cases[i][2]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(real_problems_have_their_published_counts),
        cmocka_unit_test(sizes_variants_and_values_change_the_counts),
        cmocka_unit_test(large_counts_keep_their_digits_or_say_that_they_do_not),
        cmocka_unit_test(an_empty_space_is_counted_and_explained),
        cmocka_unit_test(bad_input_exits_with_2),
    };
    return RUN_TESTS(tests);
}
