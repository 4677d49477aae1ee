/* Shipped results on a device and driver that they were never checked on. */
#include "support/fixture.h"

#include "base/text.h"
#include "problem/instance.h"

#include <hone/hone.h>
#include <string.h>
#include <unistd.h>

/* The modes rank as listed. The fixture's faults stand for a driver's. */
static void ship(const hone_problem *problem, const int *modes, size_t count) {
    text lines = {0};
    text_append(&lines, "#hone-tunings 1\n");
    for (size_t i = 0; i < count; i++) {
        text_format(
            &lines,
            "%s\t\tElsewhere\tMaker\tgpu\t\topencl\t1\t1024\t%s\tcheck\twarm\tMODE=%d,WG=16\tok\t"
            "time_ms=%zu\tsamples=9\tconfirmed=1\t%s\n",
            hone_problem_name(problem), problem_fingerprint(problem), modes[i], i + 1,
            getenv("NO_STEP") ? "position=1" : "size_step=16");
    }
    /* The text must last as long as the process. */
    assert_ok(hone_register_tunings(lines.data, lines.length));
}

/* In a new process, as a registration lasts. Gives the mode that answers, or 99 for an error. */
static int mode_answered(const char *modes) {
    const command_output ran =
        run_shell("/proc/%d/exe %s %s", (int)getpid(), cpu_device_id(), modes);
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

static void a_check_that_cannot_run_stops_nothing_and_is_tried_again(void **state) {
    (void)state;
    write_fixture(LIBRARY_KERNEL MODES("[0, 1, 3]"));
    setenv("HONE_WORKER", "/bin/false", 1);
    assert_int_equal(mode_answered("3 1"), MODE_WRONG);
    unsetenv("HONE_WORKER");
    assert_int_equal(mode_answered("3 1"), MODE_FAST);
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
    setenv("HONE_WORKER", "/bin/false", 1);
    assert_int_equal(mode_answered("2 1"), 0);
    unsetenv("HONE_WORKER");
    assert_int_equal(mode_answered("2 1"), 1);
    setenv("HONE_FIRST_USE_CHECK", "0", 1);
    assert_int_equal(mode_answered("2 1"), 0);
}

int main(int argc, char **argv) {
    if (argc > 2) {
        _exit(answer(argv[1], argv + 2, (size_t)argc - 2));
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_result_without_a_step_must_pass_at_awkward_sizes, start_afresh),
        cmocka_unit_test_setup(what_fails_to_build_launch_or_agree_is_passed_over_for_good,
                               start_afresh),
        cmocka_unit_test_setup(the_default_answers_last_and_is_checked_too, start_afresh),
        cmocka_unit_test_setup(a_check_that_cannot_run_stops_nothing_and_is_tried_again,
                               start_afresh)};
    return RUN_TESTS(tests);
}
