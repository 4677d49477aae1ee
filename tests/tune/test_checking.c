/* References, tolerances, and what makes a stored result stale. */
#include "support/fixture.h"

#include "base/file.h"

#include <unistd.h>

#define PLAIN                                                                                      \
    "'Hone.Reference': {'KernelName': 'scale_plain', 'GlobalSize': {'X': 'n'}, 'LocalSize': "      \
    "{'X': 16}}"
#define COUNTING                                                                                   \
    "'KernelSpecification.Arguments.1.FillType': 'Generator', "                                    \
    "'KernelSpecification.Arguments.1.DataSource': 'i + 1'"
#define EXPECT(fill) "'KernelSpecification.ReferenceArguments': [{'TargetName': 'out', " fill "}]"
#define WRONG_DEFAULT MODES("[3, 1]") ", 'ConfigurationSpace.TuningParameters.0.Default': 3"

static void assert_only_the_right_one_passes(const char *reference) {
    command_output output = tune_fixture("");
    assert_string_equal(string_at(output.json, "reference"), reference);
    assert_int_equal(integer_at(output.json, "best.params.MODE"), MODE_FAST);
    assert_int_equal(integer_at(output.json, "counts.wrong"), 1);
}

static void a_reference_overrules_a_wrong_default(void **state) {
    (void)state;
    write_fixture(WRONG_DEFAULT ", " PLAIN);
    assert_only_the_right_one_passes("kernel");

    write_fixture(WRONG_DEFAULT ", " COUNTING ", " EXPECT(
        "'FillType': 'Generator', 'DataSource': '(i + 1) * 2e-7'"));
    assert_only_the_right_one_passes("data");

    float expected[1024];
    for (int i = 0; i < 1024; i++) {
        expected[i] = (float)(i + 1) * 2e-7F;
    }
    assert_ok(file_replace("out.bin", expected, sizeof expected));
    write_fixture(WRONG_DEFAULT ", " COUNTING
                                ", " EXPECT("'FillType': 'BinaryRaw', 'DataSource': 'out.bin'"));
    assert_only_the_right_one_passes("data");

    expected[1000] = 5;
    assert_ok(file_replace("out.bin", expected, sizeof expected));
    assert_int_equal(integer_at(tune_fixture("").json, "counts.wrong"), 2);
}

static void a_reference_that_proves_nothing_is_refused(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {MODES("[4]"), "out is untouched"},
        {MODES("[10]"), "out is all zero"},
        {EXPECT("'FillType': 'Constant', 'FillValue': 0"), "out is all zero"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_fixture(cases[i][0]);
        command_output output = tune_fixture("");
        assert_int_equal(output.status, 2);
        assert_contains(output.err, cases[i][1]);
        assert_int_not_equal(access("fixture.db", F_OK), 0);
    }
}

static void wrong_candidates_that_agree_name_their_parameter(void **state) {
    (void)state;
    write_fixture(MODES("[1, 3]") ", 'ConfigurationSpace.TuningParameters.0.Default': 1, "
                                  "'ConfigurationSpace.TuningParameters.1.Values': '[8, 16]'");
    for (int pass = 0; pass < 2; pass++) {
        command_output output = tune_fixture("");
        assert_int_equal(integer_at(output.json, "disagreement.candidates"), 2);
        assert_int_equal(json_array_size(json_at(output.json, "disagreement.parameters")), 1);
        assert_contains(output.err,
                        "MODE splits them: it is 3 in all of these, and 1 in all correct");
    }
}

static void every_launch_starts_from_the_same_input(void **state) {
    (void)state;
    write_fixture("'KernelSpecification.KernelName': 'bump', "
                  "'KernelSpecification.Arguments.1.AccessType': 'ReadWrite'");
    assert_int_equal(integer_at(tune_fixture("").json, "counts.ok"), 2);

    write_fixture("'KernelSpecification.KernelName': 'bump'");
    command_output output = tune_fixture("");
    assert_int_equal(integer_at(output.json, "counts.ok"), 2);
    assert_contains(output.err, "in is ReadOnly, but the kernel writes to it");
}

static void unchecked_results_never_displace_checked_ones(void **state) {
    (void)state;
    write_fixture(MODES("[0, 3]"));
    const char *lookup = "lookup p.json --json --db fixture.db --device";
    command_output output = tune_fixture("--no-check");
    assert_string_equal(string_at(output.json, "reference"), "none");
    assert_int_equal(integer_at(output.json, "best.params.MODE"), MODE_WRONG);
    assert_true(json_is_false(json_at(run_hone("%s %s", lookup, cpu_device_id()).json, "checked")));

    assert_int_equal(integer_at(tune_fixture("").json, "measured"), 2);
    assert_int_equal(tune_fixture("--no-check").status, 0);
    assert_int_equal(integer_at(run_hone("%s %s", lookup, cpu_device_id()).json, "params.MODE"),
                     MODE_SLOW);
}

static void only_what_changed_is_measured_again(void **state) {
    (void)state;
    const struct {
        const char *edits, *flags;
        int measured;
    } steps[] = {
        {MODES("[0]"), "", 1},
        {MODES("[1, 0]"), "", 1},
        {"", "--set MODE=1", 0},
        {MODES("[1]"), "", 1},
        {MODES("[0]"), "--cold-cache", 1},
        {MODES("[0]"), "--size 2048", 1},
        {MODES("[0]") ", 'Hone.Tolerance': 0.001", "", 1},
        {MODES("[0]") ", " PLAIN, "", 1},
        {MODES("[0]") ", 'KernelSpecification.CompilerOptions': ['-DEXTRA']", "", 1},
        {"", "", 0},
    };
    write_fixture("");
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        edit_fixture(steps[i].edits);
        assert_int_equal(integer_at(tune_fixture(steps[i].flags).json, "measured"),
                         steps[i].measured);
    }
}

static void narrowing_the_search_keeps_the_reference(void **state) {
    (void)state;
    write_fixture(MODES("[0, 1, 3]") ", 'ConfigurationSpace.TuningParameters.1.Values': '[16, 8]', "
                                     "'KernelSpecification.Arguments.2.Size': '64 * max(WG)'");
    command_output output = tune_fixture("--set MODE=3 --set WG=8");
    assert_int_equal(output.status, 1);
    assert_int_equal(integer_at(output.json, "measured"), 1);
    assert_int_equal(integer_at(output.json, "counts.wrong"), 1);
}

static void local_symbol_and_vector_arguments_arrive(void **state) {
    (void)state;
    write_fixture(MODES("[0]") ", " COUNTING ", " EXPECT(
        "'FillType': 'Generator', 'DataSource': '(i ^ 15) + 1 + 10 * (i % 3) + "
        "0.5'") ","
                "'KernelSpecification.Arguments.3': {'Type': 'float', "
                "'MemoryType': 'Local', 'Size': 'WG'},"
                "'KernelSpecification.Arguments.4': {'Name': 'table', 'Type': "
                "'int16', 'MemoryType': 'Symbol', 'Size': 3, 'FillType': "
                "'Generator', 'DataSource': '10 * i'},"
                "'KernelSpecification.Arguments.5': {'Type': 'double2', "
                "'MemoryType': 'Scalar', 'FillValue': '[9, 0.5]'}");
    write_file(
        "fixture.cl",
        "__kernel void scale(int n, __global float *in, __global float *out, __local float *tile,\n"
        "                    __constant short *table, double2 pair) {\n"
        "    int i = get_global_id(0);\n"
        "    tile[i % WG] = in[i];\n"
        "    barrier(CLK_LOCAL_MEM_FENCE);\n"
        "    out[i] = tile[WG - 1 - i % WG] + table[i % 3] + pair.y;\n"
        "}\n");
    assert_int_equal(integer_at(tune_fixture("").json, "counts.ok"), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reference_overrules_a_wrong_default),
        cmocka_unit_test(a_reference_that_proves_nothing_is_refused),
        cmocka_unit_test(wrong_candidates_that_agree_name_their_parameter),
        cmocka_unit_test(every_launch_starts_from_the_same_input),
        cmocka_unit_test(unchecked_results_never_displace_checked_ones),
        cmocka_unit_test(only_what_changed_is_measured_again),
        cmocka_unit_test(narrowing_the_search_keeps_the_reference),
        cmocka_unit_test(local_symbol_and_vector_arguments_arrive),
    };
    return RUN_TESTS(tests);
}
