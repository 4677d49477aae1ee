/* Shipped results on a device and driver that they were never checked on. */
#include "support/simulated.h"

#include "base/text.h"
#include "problem/problem.h"

#include <hone/hone.h>
#include <string.h>
#include <unistd.h>

#define THIS_PROGRAM "$TEST_LOADER '" BUILD_DIR "/tests/test_tune_first_use'"

/* The modes rank as listed. The fixture's faults stand for a driver's. */
static void ship(const hone_problem *problem, const int *modes, size_t count) {
    const char *sibling = getenv("SIBLING");
    text lines = {0};
    text_append(&lines, "#hone-tunings 1\n");
    for (size_t i = 0; i < count; i++) {
        text_format(
            &lines,
            "%s\t\t%s\tMaker\tgpu\t%s\topencl\t1\t1024\t%s\tcheck\twarm\tMODE=%d,WG=16\tok\t"
            "time_ms=%zu\tsamples=9\tconfirmed=1\t%s\n",
            hone_problem_name(problem), sibling ? sibling : "Elsewhere", sibling ? "SM8.0" : "",
            problem_fingerprint(problem), modes[i], i + 1,
            getenv("NO_STEP") ? "position=1" : "size_step=16");
    }
    /* The text must last as long as the process. */
    assert_ok(hone_register_tunings(lines.data, lines.length));
}

/* In a new process, as a registration lasts. Gives the mode that answers, or 99 for an error. */
static int mode_answered(const char *modes) {
    const command_output ran = run_shell(THIS_PROGRAM " %s %s", cpu_device_id(), modes);
    assert_contains(ran.out, "answered");
    return ran.status;
}

static int answer(const char *device_id, char **words, size_t count) {
    int modes[16];
    for (size_t i = 0; i < count; i++) {
        modes[i] = (int)strtol(words[i], NULL, 10);
    }
    hone_problem *problem = NULL;
    const hone_device *device = NULL;
    hone_plan *plan = NULL;
    int64_t mode = 99;
    assert_ok(hone_problem_load("p.json", NULL, &problem));
    assert_ok(hone_device_find(device_id, &device));
    ship(problem, modes, count);
    if (hone_lookup(NULL, problem, device, (int64_t[]){4096}, 1, &plan) == HONE_OK) {
        assert_ok(hone_config_integer(hone_plan_config(plan), "MODE", &mode));
    }
    puts("answered");
    fflush(stdout);
    return (int)mode;
}

#define LIBRARY_KERNEL                                                                             \
    "'ConfigurationSpace.Conditions': [{'Expression': 'n % 16 == 0'}], 'Hone.Reference': "         \
    "{'KernelName': 'scale_plain', 'GlobalSize': {'X': 'n'}, 'LocalSize': {'X': 16}}, "

static int start_afresh(void **state) {
    (void)state;
    unsetenv("HONE_FIRST_USE_CHECK");
    unsetenv("HONE_WORKER");
    unsetenv("NO_STEP");
    unsetenv("SIBLING");
    return run_shell("rm -rf .cache/hone").status;
}

static void what_fails_to_build_launch_or_agree_is_passed_over_for_good(void **state) {
    (void)state;
    write_fixture(LIBRARY_KERNEL MODES("range(13)"));
    assert_int_equal(mode_answered("2 7 3 5 1"), MODE_FAST);

    /* No worker is needed again. */
    setenv("HONE_WORKER", "/bin/false", 1);
    assert_int_equal(mode_answered("2 7 3 5 1"), MODE_FAST);
    setenv("HONE_FIRST_USE_CHECK", "0", 1);
    assert_int_equal(mode_answered("2 7 3 5 1"), MODE_NO_COMPILE);
}

static void the_default_answers_last_and_is_checked_too(void **state) {
    (void)state;
    write_fixture(LIBRARY_KERNEL MODES("[0, 3, 4]"));
    assert_int_equal(mode_answered("3 4"), MODE_SLOW);
    write_fixture(
        LIBRARY_KERNEL MODES("[3, 4]") ", 'ConfigurationSpace.TuningParameters.0.Default': 3");
    assert_int_equal(mode_answered("4"), 99);
}

static void a_failed_default_yields_to_the_next_start_before_its_neighbours(void **state) {
    (void)state;
    write_fixture(LIBRARY_KERNEL MODES("[0, 3, 4, 1]") ", 'Hone.Starts': ['MODE=3', "
                                                       "'MODE=0 if n < 0', 'MODE=1']");
    assert_int_equal(mode_answered("4"), MODE_FAST);
}

static void without_a_worker_the_process_itself_checks(void **state) {
    (void)state;
    write_fixture(LIBRARY_KERNEL MODES("[0, 1, 2, 3, 5]"));
    setenv("HONE_WORKER", "/bin/false", 1);
    assert_int_equal(mode_answered("2 5 3 1"), MODE_FAST);
}

static void a_result_without_a_step_must_pass_at_awkward_sizes(void **state) {
    (void)state;
    write_fixture(MODES("[0, 1, 2]"));
    write_file("fixture.cl",
               "__kernel void scale(int n, __global float *in, __global float *out) {\n"
               "    const int i = get_global_id(0);\n"
               "    if (i < n && (MODE < 2 || n > 3)) out[i] = in[i];\n}\n");
    assert_int_equal(mode_answered("2 1"), 2);
    setenv("NO_STEP", "", 1);
    assert_int_equal(mode_answered("2 1"), 1);
    setenv("HONE_FIRST_USE_CHECK", "0", 1);
    assert_int_equal(mode_answered("2 1"), 0);
}

static int mode_answered_if_spilled(const char *spilling) {
    return run_shell("rm -rf .cache/hone; SIMULATED_SPILLS='%s' " THIS_PROGRAM " opencl:0 3 4 1",
                     spilling)
        .status;
}

static void a_borrowed_result_that_spills_loses_to_one_that_does_not(void **state) {
    (void)state;
    write_fixture(LIBRARY_KERNEL MODES("[0, 1, 3, 4]"));
    simulate("A");
    assert_int_equal(mode_answered_if_spilled(""), 3);
    assert_int_equal(mode_answered_if_spilled("*MODE=[34]*"), 1);
    assert_int_equal(mode_answered_if_spilled("*MODE=[134]*"), 0);
    assert_int_equal(mode_answered_if_spilled("*"), 3);
    simulate(NULL);
}

/* A real sibling's time has the spills in it, but a stand-in assembled for another chip. */
static void so_does_a_stand_ins_but_not_a_real_siblings(void **state) {
    (void)state;
    write_fixture(LIBRARY_KERNEL MODES("[0, 1, 3, 4]"));
    simulate("N");
    setenv("SIBLING", "Large", 1);
    assert_int_equal(mode_answered_if_spilled("*MODE=[34]*"), 3);
    setenv("SIBLING", "Large held to SM8.0", 1);
    assert_int_equal(mode_answered_if_spilled("*MODE=[34]*"), 1);
    simulate(NULL);
}

/* Stores the line's configuration as the winner at 1024 on this device. */
static void store_here(bool imported, const char *config, const char *details) {
    const hone_device *device = NULL;
    assert_ok(hone_device_find(cpu_device_id(), &device));
    const device_identity own = device_identify(device);
    hone_problem *problem = NULL;
    assert_ok(hone_problem_load("p.json", NULL, &problem));
    text line = {0};
    text_format(&line,
                "#hone-tunings 1\nscale\t\t%s\t%s\t%s\t%s\t%s\t%s\t1024%s\t%s\t%s\twarm\t%s\tok\t"
                "time_ms=1\t%s\n",
                own.name, own.vendor, own.type, own.architecture, own.backend, own.driver,
                problem->size.rank > 1 ? "x1" : "", imported ? "" : problem_fingerprint(problem),
                imported ? "" : "check", config, details);
    write_file("results.txt", text_string(&line));
    assert_int_equal(run_hone("db import results.txt --db fixture.db").status, 0);
    text_free(&line);
    hone_problem_release(problem);
}

static command_output look_up(int size) {
    return run_hone("lookup p.json --db fixture.db --size %d --device %s", size, cpu_device_id());
}

static void write_kernel(const char *body) {
    char source[512];
    snprintf(source, sizeof source,
             "__kernel void scale(int n, __global float *in, __global float *out) {\n%s\n}\n",
             body);
    write_file("fixture.cl", source);
}

#define LOSES_ODD_TAIL(when)                                                                       \
    "int i = get_global_id(0); if (i < (" when " ? n & ~1 : n)) out[i] = in[i];"

static void an_import_answers_only_where_it_is_right(void **state) {
    (void)state;
    write_fixture("");
    write_kernel(LOSES_ODD_TAIL("MODE"));
    store_here(true, "MODE=1,WG=16", "");
    const command_output even = look_up(2000);
    assert_contains(even.out, "MODE=1");
    assert_null(strstr(even.out, "unchecked"));
    assert_contains(look_up(2001).out, "MODE=0");
}

static void a_result_of_another_source_is_checked_with_this_one(void **state) {
    (void)state;
    write_fixture("");
    store_here(false, "MODE=1,WG=16", "size_step=1");
    write_kernel(LOSES_ODD_TAIL("MODE"));
    assert_contains(look_up(2001).out, "MODE=0");
}

static void where_nothing_passed_the_default_must_pass_at_the_asked_size(void **state) {
    (void)state;
    write_fixture("");
    write_kernel(LOSES_ODD_TAIL("1"));
    store_here(false, "MODE=1,WG=16", "verified=1");
    assert_contains(look_up(2000).out, "MODE=0");
    const command_output odd = look_up(2001);
    assert_int_not_equal(odd.status, 0);
    assert_contains(odd.err, "at size 2001");
    assert_contains(odd.err, "1 values of out were not written");
}

static void a_short_index_answers_only_as_far_as_it_reaches(void **state) {
    (void)state;
    write_fixture("");
    write_kernel("int i = get_global_id(0); if (i < n) out[i] = in[MODE ? (ushort)i : i];");
    store_here(false, "MODE=1,WG=16", "size_step=1");
    assert_contains(look_up(100000).out, "MODE=0");
    assert_contains(look_up(50000).out, "MODE=1");
}

static void buffers_of_a_fixed_size_say_nothing_of_other_sizes(void **state) {
    (void)state;
    write_fixture("'KernelSpecification.Arguments.1.Size': 1024, "
                  "'KernelSpecification.Arguments.2.Size': 1024");
    write_kernel("int i = get_global_id(0); if (i < n) out[i] = in[i];");
    store_here(false, "MODE=1,WG=16", "verified=1");
    assert_contains(look_up(1000).out, "MODE=0");
    assert_contains(look_up(3000).out, "MODE=0");
}

static void an_interrupted_runs_leader_is_launched_many_times_first(void **state) {
    (void)state;
    write_fixture("'KernelSpecification.CompilerOptions': ['-cl-std=CL2.0']");
    write_file("fixture.cl",
               "__global int launches = 0;\n"
               "__kernel void scale(int n, __global float *in, __global float *out) {\n"
               "    const int i = get_global_id(0);\n"
               "    if (i < n) out[i] = MODE && i == 0 && ++launches % 50 == 0 ? 9 : in[i];\n}\n");
    need_program_variables();
    store_here(false, "MODE=0,WG=16", "position=1");
    assert_contains(look_up(1024).out, "match: device");
    assert_null(strstr(look_up(1024).out, "unchecked"));
    assert_contains(
        run_hone("lookup scale --db fixture.db --size 1024 --device %s", cpu_device_id()).out,
        "unchecked");
    assert_int_equal(remove("fixture.db"), 0);
    store_here(false, "MODE=1,WG=16", "position=1");
    assert_contains(look_up(1024).out, "MODE=0");
}

/* It waits out the limits, so it runs only on request. */
static void a_kernel_that_is_too_slow_to_check_is_not_refused(void **state) {
    (void)state;
    if (!getenv("HONE_SLOW_TESTS")) {
        skip();
    }
    write_fixture("");
    write_kernel("int i = get_global_id(0); float x = in[i % n];\n"
                 "for (long k = 0; n > 2000 && k < 1L << 40; k++) x = x * x / 4 + 0.5f;\n"
                 "if (i < n) out[i] = x;");
    store_here(false, "MODE=1,WG=16", "verified=1");
    assert_contains(look_up(3000).out, "MODE=0");
}

static void a_result_of_another_class_is_checked_in_this_one(void **state) {
    (void)state;
    write_fixture("'KernelSpecification.ProblemSize': [1024, 1], 'Hone.SizeNames': ['n', 'kind'], "
                  "'Hone.Categorical': ['kind'], 'Hone.Derived': {'KIND': 'kind'}, "
                  "'Hone.Macros': ['KIND']");
    write_kernel(LOSES_ODD_TAIL("MODE && KIND == 2"));
    store_here(false, "MODE=1,WG=16", "size_step=1x1");
    const char *device = cpu_device_id();
    assert_contains(run_hone("lookup p.json --db fixture.db --size 999x1 --device %s", device).out,
                    "MODE=1");
    assert_contains(run_hone("lookup p.json --db fixture.db --size 999x2 --device %s", device).out,
                    "MODE=0");
}

int main(int argc, char **argv) {
    if (argc > 2) {
        _exit(answer(argv[1], argv + 2, (size_t)argc - 2));
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_result_of_another_class_is_checked_in_this_one, start_afresh),
        cmocka_unit_test_setup(buffers_of_a_fixed_size_say_nothing_of_other_sizes, start_afresh),
        cmocka_unit_test_setup(a_kernel_that_is_too_slow_to_check_is_not_refused, start_afresh),
        cmocka_unit_test_setup(an_interrupted_runs_leader_is_launched_many_times_first,
                               start_afresh),
        cmocka_unit_test_setup(an_import_answers_only_where_it_is_right, start_afresh),
        cmocka_unit_test_setup(a_result_of_another_source_is_checked_with_this_one, start_afresh),
        cmocka_unit_test_setup(where_nothing_passed_the_default_must_pass_at_the_asked_size,
                               start_afresh),
        cmocka_unit_test_setup(a_short_index_answers_only_as_far_as_it_reaches, start_afresh),
        cmocka_unit_test_setup(a_result_without_a_step_must_pass_at_awkward_sizes, start_afresh),
        cmocka_unit_test_setup(what_fails_to_build_launch_or_agree_is_passed_over_for_good,
                               start_afresh),
        cmocka_unit_test_setup(a_borrowed_result_that_spills_loses_to_one_that_does_not,
                               start_afresh),
        cmocka_unit_test_setup(so_does_a_stand_ins_but_not_a_real_siblings, start_afresh),
        cmocka_unit_test_setup(the_default_answers_last_and_is_checked_too, start_afresh),
        cmocka_unit_test_setup(a_failed_default_yields_to_the_next_start_before_its_neighbours,
                               start_afresh),
        cmocka_unit_test_setup(without_a_worker_the_process_itself_checks, start_afresh)};
    return RUN_TESTS(tests);
}
