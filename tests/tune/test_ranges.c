/* `hone tune --sizes`, on a kernel whose modes are fast at different sizes, or wrong at some. */
#include "support/simulated.h"

#include "base/clock.h"
#include "tune/result.h"

#include <hone/hone.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* 1 is best for few elements, and 2 for many. The later ones are right at the size where candidates
 * are checked, and wrong elsewhere; 10 is a little off everywhere. A turn takes rusticl some seven
 * times as long as PoCL. */
static const char source[] =
    "#ifdef HONE_RUSTICL\n#define SLOWNESS 8\n#else\n#define SLOWNESS 1\n#endif\n"
    "__kernel void scale(const int count, __global float *in, __global float *out) {\n"
    "    const int i = get_global_id(0);\n"
    "    const int turns[11] = {3000000, 30 * count, 1000000, 0, 0, 0, count == 9000 ? 0 : "
    "2000000};\n"
    "    for (volatile int delay = i ? 0 : turns[MODE] / SLOWNESS; delay &&" READS_IN
    "; delay--) {\n"
    "    }\n"
    "    if (i >= count || (MODE == 3 && i > 700000) || (MODE == 4 && count < 3)) return;\n"
    "    if (MODE == 5 && count > 700000) *(volatile __global float *)(size_t)(count < 0) = 0;\n"
    "    if (MODE == 6 && count == 9000) return;\n"
    "    if ((MODE == 7 && count % WG == 0) || (MODE == 8 && count == 2200001)) return;\n"
    "#if MODE == 9 && KIND\n"
    "    return;\n"
    "#endif\n"
    "#ifdef SORTED\n"
    "    if (in[count - 1] != count) *(volatile __global float *)(size_t)(count < 0) = 0;\n"
    "#endif\n"
    "    out[i] = (MODE == 10 ? 2.002f : 2) * in[i];\n"
    "}\n";

#define PROBLEM(modes, more)                                                                       \
    MODES(modes)                                                                                   \
    ", 'KernelSpecification.KernelFile': 'modes.cl', "                                             \
    "'ConfigurationSpace.TuningParameters.1': {'Name': 'WG', 'Values': [256]}" more

/* Few sizes, and no limit on the search that a busy machine could reach. */
#define BRIEF " --effort quick --budget 9"

static void write_problem(const char *edits) {
    write_file("modes.cl", source);
    write_fixture(edits);
}

static int64_t mode_at(const char *size) {
    const command_output found = run_hone(
        "lookup p.json --db fixture.db --size %s --device %s --json", size, cpu_device_id());
    assert_int_equal(found.status, 0);
    return integer_at(found.json, "params.MODE");
}

static void the_rule_chooses_and_no_wrong_member_is_stored(void **state) {
    (void)state;
    write_problem(PROBLEM("range(6)", ""));
    command_output run = tune_fixture("--sizes 100..1000000 --seed 1" BRIEF);
    assert_int_equal(run.status, 0);
    const json_t *members = json_at(run.json, "portfolio");
    for (size_t i = 0; i < json_array_size(members); i++) {
        assert_in_range(integer_at(json_array_get(members, i), "params.MODE"), 0, 2);
    }
    assert_int_equal(integer_at(run.json, "counts.wrong"), 2);
    assert_int_equal(integer_at(run.json, "counts.crash"), 1);
    assert_in_range(integer_at(run.json, "held_out.sizes"), 1, 9);
    assert_true(json_real_value(json_at(run.json, "held_out.mean_loss")) <=
                json_real_value(json_at(run.json, "held_out.worst_loss")));
    assert_int_equal(mode_at("777"), 1);
    assert_int_not_equal(mode_at("800001"), 1);

    run = tune_fixture("--sizes 100..1000000 --seed 1" BRIEF);
    assert_int_equal(run.status, 0);
    assert_int_equal(integer_at(run.json, "reused"), 3);
    assert_int_equal(integer_at(run.json, "counts.wrong") + integer_at(run.json, "counts.crash"),
                     0);

    /* A narrower range does not lose the rest, where the time allows for those sizes. */
    run = tune_fixture("--sizes 100,200,300 --time 200" BRIEF);
    assert_string_equal(string_at(run.json, "range"), "100..1000000");
    assert_int_not_equal(mode_at("800001"), 1);
}

/* As with shipped portfolios, the earlier timings are not here. Its corner would be far larger than
 * any size that meets the condition. */
static void tuning_a_range_again_keeps_to_its_condition(void **state) {
    (void)state;
#define FLAT "--sizes 1..9000x1..9000 --where 'n * w <= 9000'" BRIEF
    write_problem(PROBLEM(
        "[1]", ", 'KernelSpecification.ProblemSize': [1024, 1], 'Hone.SizeNames': ['n', 'w']"));
    assert_int_equal(tune_fixture(FLAT " --seed 1").status, 0);
    assert_int_equal(run_hone("db export --db fixture.db --winners -o earlier.txt").status, 0);
    assert_int_equal(run_hone("db import earlier.txt --db again.db").status, 0);
    assert_int_equal(
        run_hone("tune p.json --db again.db --device %s --seed 2 " FLAT, cpu_device_id()).status,
        0);
    size_t count = 0;
    const char *line = run_hone("db export --db again.db").out;
    for (; (line = strstr(line, ":sizes\t")); count++) {
        for (int field = 0; field < 8; field++) {
            line = strchr(line, '\t') + 1;
        }
        char *rest = NULL;
        const long n = strtol(line, &rest, 10);
        assert_in_range(n * strtol(rest + 1, NULL, 10), 1, 9000);
    }
    assert_true(count > 10);
}

static void one_that_skips_its_work_at_one_size_is_caught_there(void **state) {
    (void)state;
    write_problem(PROBLEM("[0, 6]", ""));
    const command_output run = tune_fixture("--sizes 100,9000,100001" BRIEF);
    assert_contains(string_at(run.json, "failures.wrong.log"), "at size 9000");
    assert_int_equal(mode_at("9000"), 0);
}

/* The default is the reference without being a candidate, so that no lead points to the fault. */
static void expect_caught(const char *edits, const char *flags, const char *where) {
    write_problem(edits);
    const command_output run = tune_fixture(flags);
    assert_contains(run.err, "no candidate passed at all the sizes checked");
    assert_contains(run.err, where);
}

static void a_path_for_whole_tiles_is_checked(void **state) {
    (void)state;
    expect_caught(PROBLEM("[0, 7]", ""), "--set MODE=7 --sizes 1001,3001" BRIEF, "at size 4096");
}

static void a_large_listed_size_is_checked(void **state) {
    (void)state;
    expect_caught(PROBLEM("[0, 8]", ""), "--set MODE=8 --sizes 100001,2200001,2300001" BRIEF,
                  "at size 2200001");
}

static void a_macro_of_the_size_makes_programs_that_are_checked(void **state) {
    (void)state;
    expect_caught(PROBLEM("[0, 9]", ", 'Hone.Derived': {'KIND': 'int(20000 < n < 30000)'}, "
                                    "'Hone.Macros': ['KIND']"),
                  "--set MODE=9 --sizes 10000..200000" BRIEF, "at size 2");
}

static void a_member_answers_once_its_tolerance_is_loosened(void **state) {
    (void)state;
    write_problem(PROBLEM("[0, 10]", ""));
    assert_int_equal(integer_at(tune_fixture("--sizes 1001" BRIEF).json, "counts.wrong"), 1);
    edit_fixture(PROBLEM("[0, 10]", ", 'Hone.Tolerance': 0.01"));
    assert_int_equal(tune_fixture("--sizes 2001" BRIEF).status, 0);
    assert_int_equal(mode_at("1001") + mode_at("2001") + mode_at("777"), 30);
}

#define TUNE_RANGE "tune p.json --json --db fixture.db --no-check --effort quick --sizes "

/* Stores a copy of the timing at that size, as a later failure of the kernel `name`. */
static void fail_at(const char *size, const char *name, const char *failure) {
    assert_int_equal(run_hone("db export --db fixture.db --kernel scale:sizes -o t.txt").status, 0);
    assert_int_equal(run_shell("sed -n -i '1p; /\\t%s\\t/ { s/^scale:sizes/%s/; "
                               "s/\\tok\\t.*/\\t%s\\tmeasured_at=%" PRId64 "/p }' t.txt",
                               size, name, failure, clock_unix_ms())
                         .status,
                     0);
    assert_int_equal(run_hone("db import t.txt --db fixture.db").status, 0);
}

static void a_stored_failure_holds_until_there_is_a_reason_to_retry(void **state) {
    (void)state;
    write_fixture(MODES("[0]"));
    simulate("A");
    assert_int_equal(run_hone(TUNE_RANGE "100,9000").status, 0);
    assert_int_equal(run_hone("db prune --db fixture.db --kernel scale:portfolio").status, 0);
    fail_at("9000", "scale:sizes", "timeout\\tlimit_s=5");
    assert_contains(run_hone(TUNE_RANGE "9999 --timeout 5").err, "failed in an earlier run");
    assert_int_equal(run_hone(TUNE_RANGE "200 --timeout 5").status, 0);

    fail_at("200", "scale:sizes", "timeout\\tlimit_s=5");
    assert_int_equal(run_hone(TUNE_RANGE "300 --timeout 6").status, 0);

    fail_at("300", "scale:sizes", "crash");
    assert_contains(run_hone(TUNE_RANGE "10").err, "With MODE=0,WG=16 (crash)");
    assert_int_equal(run_hone(TUNE_RANGE "400 --retry-failed").status, 0);
    assert_int_equal(run_hone(TUNE_RANGE "400").status, 0);

    fail_at("400", "scale", "compile");
    assert_int_equal(run_hone(TUNE_RANGE "500 --retry-failed").status, 0);
    assert_contains(run_hone("lookup p.json --db fixture.db --size 450").out, "portfolio");
    simulate(NULL);
}

/* From the stored rule. */
static int64_t count_learnt_sizes(void) {
    const char *rule = run_hone("db export --db fixture.db --kernel scale:portfolio").out;
    assert_contains(rule, " sizes=");
    return strtoll(strstr(rule, " sizes=") + strlen(" sizes="), NULL, 10);
}

static void every_listed_size_is_learnt_from_in_later_runs_too(void **state) {
    (void)state;
    write_fixture("");
    simulate("A");
    assert_int_equal(integer_at(run_hone(TUNE_RANGE "100,5000,9000").json, "held_out.sizes"), 1);
    assert_int_equal(count_learnt_sizes(), 3);
    assert_int_equal(integer_at(run_hone(TUNE_RANGE "256..1024:256").json, "sizes"), 7);
    assert_int_equal(count_learnt_sizes(), 7);
    simulate(NULL);
}

static void runs_add_to_one_table_of_times_which_can_be_exported(void **state) {
    (void)state;
    write_fixture("");
    simulate("A");
    int64_t timings = 0, sizes = 0;
    for (int seed = 1; seed <= 2; seed++) {
        const command_output run = run_hone(TUNE_RANGE "100..999999 --time 1 --seed %d", seed);
        timings += integer_at(run.json, "timings");
        assert_true(integer_at(run.json, "sizes") > sizes);
        sizes = integer_at(run.json, "sizes");
    }
    const char *table = run_hone("db export --db fixture.db --kernel scale:sizes --format csv").out;
    assert_contains(table, "MODE=1;WG=16,ok,0.00");
    for (; (table = strstr(table, "\nscale:sizes,")); table++) {
        timings--;
    }
    assert_int_equal(timings, 0);
    simulate(NULL);
}

static void each_class_gets_a_portfolio_within_the_conditions(void **state) {
    (void)state;
    write_problem(
        PROBLEM("[0, 1, 2]",
                ", 'KernelSpecification.ProblemSize': [1024, 0], 'Hone.SizeNames': ['n', 'kind'],"
                "'Hone.Categorical': ['kind'], 'ConfigurationSpace.Conditions': ['n % 2 == 0', "
                "'MODE != 1 or (kind == 1 and n < 999)']"));
    write_file("sizes.txt", "100x0\n300x0 2\n301x0\n100x1 5\n200x1\n500000x1\n");
    const command_output run = tune_fixture("--sizes sizes.txt" BRIEF);
    assert_int_equal(run.status, 0);
    assert_contains(run.err, "some sizes are left out: at 301x0");
    assert_string_equal(string_at(run.json, "classes.0.range"), "100..500000x1");
    assert_string_equal(string_at(run.json, "classes.1.range"), "100..300x0");
    assert_int_equal(mode_at("100x1"), 1);
    assert_int_not_equal(mode_at("500000x1"), 1);
    assert_int_not_equal(mode_at("100x0"), 1);
}

static bool stop_after_timings(const hone_result *so_far, void *unused) {
    (void)unused;
    return so_far->timings == 0;
}

/* The kernel crashes unless it gets the inputs of the very size. */
static void generated_inputs_are_made_for_each_size_and_an_interrupt_loses_nothing(void **state) {
    (void)state;
    write_problem(PROBLEM("[0]", ", 'KernelSpecification.CompilerOptions': ['-DSORTED'],"
                                 "'KernelSpecification.Arguments.1.FillType': 'Generator', "
                                 "'KernelSpecification.Arguments.1.DataSource': 'i + 1'"));
    hone_problem *problem = NULL;
    hone_tuner *tuner = NULL;
    hone_result *result = NULL;
    const hone_device *device = NULL;
    assert_ok(hone_device_find(cpu_device_id(), &device));
    assert_ok(hone_problem_load("p.json", NULL, &problem));
    assert_ok(hone_tuner_create(problem, &tuner));
    assert_ok(hone_tuner_set_device(tuner, device));
    assert_ok(hone_tuner_add_sizes(tuner, "10..40", "n != 20"));
    assert_ok(hone_tuner_set_progress(tuner, stop_after_timings, NULL));
    assert_fails(hone_tune(tuner, NULL, &result), HONE_ERROR_INTERRUPTED, "resumes");
    assert_null(hone_result_member(result, 0));
    hone_result_release(result);

    assert_ok(hone_tuner_set_progress(tuner, NULL, NULL));
    assert_ok(hone_tune(tuner, NULL, &result));
    assert_int_equal(hone_result_reused(result), 1);
    assert_int_equal(hone_result_count(result, HONE_OUTCOME_CRASH), 0);
    assert_string_equal(hone_config_value(hone_result_member(result, 0), "MODE"), "0");
    double worst = 1;
    assert_int_equal(hone_result_held_out(result, NULL, &worst), 6);
    assert_true(worst == 0);
    hone_result_release(result);
    hone_tuner_release(tuner);
    hone_problem_release(problem);
}

static void given_outputs_are_compared_at_the_size_that_they_fit(void **state) {
    (void)state;
    write_problem(PROBLEM("[1]",
                          ", 'ConfigurationSpace.TuningParameters.0.Default': 1, "
                          "'KernelSpecification.ProblemSize': [1],"
                          "'KernelSpecification.ReferenceArguments': [{'Name': 'r', 'TargetName': "
                          "'out', 'FillType': 'BinaryRaw', 'DataSource': 'four.bin'}]"));
    write_file("four.bin", "AAAA");
    assert_contains(tune_fixture("--sizes 10,20" BRIEF).err, "but should be 12.07");
}

static void wanted_sizes_are_tuned_together(void **state) {
    (void)state;
    write_problem(PROBLEM("[0, 1]", ""));
    assert_contains(tune_fixture("--sizes wanted").err, "no size is wanted");
    setenv("HONE_RECORD_WANTED", "1", 1);
    assert_int_equal(mode_at("50") + mode_at("700") + mode_at("9000"), 0);
    unsetenv("HONE_RECORD_WANTED");
    const command_output run = run_hone("tune --db fixture.db --sizes wanted --json");
    assert_int_equal(json_array_size(run.json), 1);
    assert_string_equal(string_at(run.json, "0.range"), "50..9000");
    assert_int_equal(mode_at("700"), 1);
    assert_contains(run_hone("tune --db fixture.db --wanted").err, "nothing to tune");
}

static void a_gpu_times_while_others_compile(void **state) {
    (void)state;
    write_fixture(COPIES(
        "24") ", 'KernelSpecification.ProblemSize': [1024, 0], 'Hone.SizeNames': ['n', 'kind'],"
              "'Hone.Categorical': ['kind'], 'Hone.Ranges': {'all': 'n=100..100000,kind=0,1'}");
    simulate("A");
    setenv("SIMULATED_BUILD_MS", "40", 1);
    setenv("SIMULATED_TIME_MS", "1", 1);
    const command_output run =
        run_hone("tune p.json --json --no-check --sizes all --jobs 4 --time 3");
    assert_int_equal(run.status, 0);
    assert_int_equal(json_array_size(json_at(run.json, "classes")), 2);
    assert_true(integer_at(run.json, "timings") > integer_at(run.json, "measured"));
    assert_true(count_overlaps("sizes *", "build *") > 0);
    assert_int_equal(count_overlaps("sizes *", "[st]i*"), 0);
    simulate(NULL);
}

static void classes_are_spread_out_and_those_not_reached_borrow(void **state) {
    (void)state;
    write_fixture("'KernelSpecification.ProblemSize': [1024, 0], 'Hone.SizeNames': ['n', 'kind'],"
                  "'Hone.Categorical': ['kind'], 'Hone.Ranges': {'all': 'n=100..999,kind=0..4'}");
    simulate("A");
    command_output run =
        run_hone("tune p.json --json --db all.db --no-check --sizes declared --budget 1");
    assert_string_equal(string_at(run.json, "classes.0.range"), "100..999x0");
    assert_string_equal(string_at(run.json, "classes.1.range"), "100..999x4");
    assert_string_equal(string_at(run.json, "classes.2.range"), "100..999x2");
    assert_int_equal(json_array_size(json_at(run.json, "classes")), 5);

    run = run_hone("tune p.json --db brief.db --no-check --sizes declared --time 0.01");
    assert_int_equal(run.status, 0);
    assert_contains(run.err, "only 1 of 5 classes");
    assert_contains(run_hone("lookup p.json --db brief.db --size 500x3 --explain").out,
                    "(the nearest class)");
    run = run_hone("tune p.json --json --db brief.db --no-check --sizes declared --time 0.01");
    assert_string_equal(string_at(run.json, "range"), "100..999x4");
    simulate(NULL);
}

static void without_a_search_only_seeds_and_free_neighbours_are_tried(void **state) {
    (void)state;
    write_fixture("'ConfigurationSpace.TuningParameters.2': {'Name': 'SPLIT', 'Values': [1, 2, 3, "
                  "4], 'Default': 1},"
                  "'KernelSpecification.GlobalSize.X': 'n * SPLIT'");
    simulate("A");
    const command_output run = run_hone("tune p.json --json --db fixture.db --no-check --sizes "
                                        "100..9999 --no-search --effort quick");
    assert_string_equal(string_at(run.json, "stopped"), "seeds");
    assert_int_equal(integer_at(run.json, "measured"), 2);
    assert_int_equal(count_logged("build *"), 1);
    simulate(NULL);
}

static void a_gpu_waits_for_starts_that_are_slow_to_build(void **state) {
    (void)state;
    write_fixture(MODES("range(9)") ", 'Hone.Starts': ['MODE=3', 'MODE=5', 'MODE=7', 'MODE=8']");
    simulate("A");
    setenv("SIMULATED_BUILD_MS", "300", 1);
    const command_output run = run_hone("tune p.json --json --db slow.db --no-check --no-search "
                                        "--sizes 100..9999 --jobs 1 --time 0.05");
    unsetenv("SIMULATED_BUILD_MS");
    assert_int_equal(integer_at(run.json, "measured"), 4);
    assert_null(strstr(run.err, "too short"));
    simulate(NULL);
}

/* No size allows both modes. */
static void a_member_that_is_invalid_at_the_base_size_has_neighbours_too(void **state) {
    (void)state;
    write_fixture(MODES(
        "[0, 1]") ", 'ConfigurationSpace.TuningParameters.1.Values': [16], "
                  "'ConfigurationSpace.TuningParameters.2': {'Name': 'SPLIT', 'Values': [1, 2], "
                  "'Default': 1}, 'KernelSpecification.GlobalSize.X': 'n * SPLIT', "
                  "'ConfigurationSpace.Conditions': ['MODE == (n > 1000000)'], "
                  "'Hone.Starts': ['MODE=0', 'MODE=1']");
    simulate("A");
    const command_output run = run_hone("tune p.json --json --db far.db --no-check --sizes "
                                        "10000..9000000 --no-search --effort quick");
    assert_int_equal(integer_at(run.json, "measured"), 4);
    simulate(NULL);
}

static void a_parameter_of_formulas_alone_is_no_macro(void **state) {
    (void)state;
    write_problem(PROBLEM("[0]", ""));
    hone_problem *problem = NULL;
    hone_plan *plan = NULL;
    const hone_device *device = NULL;
    assert_ok(hone_device_find(cpu_device_id(), &device));
    write_file("pasted.cl", "#define OF(axis) TILE_##axis\n__kernel void scale(int n, __global "
                            "float *a, __global float *b) { b[MODE] = OF(X); }");
    edit_fixture("'KernelSpecification.KernelFile': 'pasted.cl', "
                 "'KernelSpecification.GlobalSize.X': 'n * TILE_X * SPLIT',"
                 "'ConfigurationSpace.TuningParameters.2': {'Name': 'TILE_X', 'Values': [1]},"
                 "'ConfigurationSpace.TuningParameters.3': {'Name': 'SPLIT', 'Values': [1]}");
    assert_ok(hone_problem_load("p.json", NULL, &problem));
    assert_ok(hone_lookup(NULL, problem, device, NULL, 0, &plan));
    assert_string_equal(hone_plan_build_options(plan), "-DMODE=0 -DWG=16 -DTILE_X=1");
    hone_plan_release(plan);
    hone_problem_release(problem);
}

static void bad_requests_are_refused(void **state) {
    (void)state;
    write_problem(PROBLEM("[0]", ", 'ConfigurationSpace.Conditions': ['n > 100']"));
    assert_contains(tune_fixture("--sizes 1..9 --size 5").err, "neither --size");
    assert_contains(tune_fixture("--where True").err, "--where narrows");
    assert_contains(tune_fixture("--sizes 1..9 --where 'n > 9'").err, "none of the sizes meets");
    assert_contains(tune_fixture("--sizes 1..9").err, "n > 100");
    assert_contains(tune_fixture("--sizes declared").err, "Hone.Ranges has none");
    assert_contains(run_hone("tune p.json --sizes 200..900 --device all").err, "one device");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_rule_chooses_and_no_wrong_member_is_stored),
        cmocka_unit_test(tuning_a_range_again_keeps_to_its_condition),
        cmocka_unit_test(one_that_skips_its_work_at_one_size_is_caught_there),
        cmocka_unit_test(a_path_for_whole_tiles_is_checked),
        cmocka_unit_test(a_large_listed_size_is_checked),
        cmocka_unit_test(a_macro_of_the_size_makes_programs_that_are_checked),
        cmocka_unit_test(a_member_answers_once_its_tolerance_is_loosened),
        cmocka_unit_test(a_stored_failure_holds_until_there_is_a_reason_to_retry),
        cmocka_unit_test(every_listed_size_is_learnt_from_in_later_runs_too),
        cmocka_unit_test(runs_add_to_one_table_of_times_which_can_be_exported),
        cmocka_unit_test(each_class_gets_a_portfolio_within_the_conditions),
        cmocka_unit_test(generated_inputs_are_made_for_each_size_and_an_interrupt_loses_nothing),
        cmocka_unit_test(given_outputs_are_compared_at_the_size_that_they_fit),
        cmocka_unit_test(wanted_sizes_are_tuned_together),
        cmocka_unit_test(a_gpu_times_while_others_compile),
        cmocka_unit_test(classes_are_spread_out_and_those_not_reached_borrow),
        cmocka_unit_test(without_a_search_only_seeds_and_free_neighbours_are_tried),
        cmocka_unit_test(a_gpu_waits_for_starts_that_are_slow_to_build),
        cmocka_unit_test(a_member_that_is_invalid_at_the_base_size_has_neighbours_too),
        cmocka_unit_test(a_parameter_of_formulas_alone_is_no_macro),
        cmocka_unit_test(bad_requests_are_refused)};
    cmocka_set_test_filter(getenv("TEST_ONLY"));
    return RUN_TESTS(tests);
}
