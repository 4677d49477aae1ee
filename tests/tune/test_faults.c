/* Candidates that misbehave, and what a second run makes of them. */
#include "support/fixture.h"

#include "base/text.h"

#include <hone/device.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void assert_counts(const json_t *report, const int wanted[6]) {
    static const char *const paths[] = {"counts.ok",    "counts.compile", "counts.launch",
                                        "counts.wrong", "counts.timeout", "counts.crash"};
    for (size_t i = 0; i < 6; i++) {
        assert_int_equal(integer_at(report, paths[i]), wanted[i]);
    }
}

static void each_fault_is_classified_and_remembered(void **state) {
    (void)state;
    write_fixture(MODES("range(10)"));
    command_output first = tune_fixture("--strategy exhaustive --timeout 1");
    assert_int_equal(first.status, 0);
    assert_counts(first.json, (int[]){2, 1, 0, 5, 1, 1});
    assert_int_equal(integer_at(first.json, "best.params.MODE"), MODE_FAST);
    assert_contains(string_at(first.json, "failures.compile.log"), "this mode does not compile");
    assert_int_equal(integer_at(first.json, "failures.timeout.params.MODE"), MODE_ENDLESS);
    assert_int_equal(integer_at(first.json, "failures.crash.params.MODE"), MODE_CRASH);

    command_output second = tune_fixture("--strategy exhaustive --timeout 1");
    assert_int_equal(integer_at(second.json, "measured"), 0);
    assert_int_equal(integer_at(second.json, "reused"), 10);
    assert_counts(second.json, (int[]){2, 1, 0, 5, 1, 1});

    command_output patient = tune_fixture("--strategy exhaustive --timeout 1.1");
    assert_int_equal(integer_at(patient.json, "measured"), 1);
    assert_counts(patient.json, (int[]){2, 1, 0, 5, 1, 1});

    command_output answer =
        run_hone("lookup p.json --json --db fixture.db --device %s", cpu_device_id());
    assert_int_equal(integer_at(answer.json, "params.MODE"), MODE_FAST);
    assert_string_equal(string_at(answer.json, "match"), "device");
}

static void run_names_the_first_mismatch(void **state) {
    (void)state;
    const struct {
        int mode;
        const char *words;
    } cases[] = {{MODE_WRONG, "but should be"},
                 {MODE_SILENT, "out[0] was not written"},
                 {MODE_OVERRUN, "past the end of out"},
                 {MODE_UNDERRUN, "before the start of out"},
                 {MODE_WRONG_LATER, "is 0, but should be"},
                 {MODE_OVERRUN_LATER, "past the end of out"},
                 {MODE_CLOBBER, "wrote to in, which is ReadOnly"}};
    write_fixture("");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        command_output output = run_hone("run p.json --json --device %s --params MODE=%d",
                                         cpu_device_id(), cases[i].mode);
        assert_int_equal(output.status, 1);
        assert_string_equal(string_at(output.json, "status"), "wrong");
        assert_contains(string_at(output.json, "error"), cases[i].words);
    }
}

static void a_group_too_large_is_a_launch_failure(void **state) {
    (void)state;
    write_fixture(MODES("[1]"));
    command_output output = tune_fixture("--set WG=16,1000000");
    assert_counts(output.json, (int[]){1, 0, 1, 0, 0, 0});
    assert_contains(string_at(output.json, "failures.launch.log"), "limit");
}

static void when_all_fail_the_compiler_is_quoted(void **state) {
    (void)state;
    write_fixture("");
    write_file("fixture.cl", "\n\n__kernel void scale() { undeclared_thing = 1; }\n");
    command_output output = tune_fixture("");
    assert_int_equal(output.status, 1);
    assert_contains(output.err, "every candidate failed (2 compile)");
    assert_contains(output.err, "undeclared_thing");
    assert_contains(output.err, "fixture.cl:3");
    assert_true(json_is_null(json_at(output.json, "best")));
}

static void a_broken_default_gives_way_to_its_neighbour(void **state) {
    (void)state;
    write_fixture(MODES("[3, 1, 4, 7, 2]") ", 'ConfigurationSpace.TuningParameters.0.Default': 2");
    for (int pass = 0; pass < 2; pass++) {
        command_output output = tune_fixture("--strategy exhaustive --jobs 1");
        assert_int_equal(integer_at(output.json, "reference_params.MODE"), MODE_FAST);
        assert_counts(output.json, (int[]){1, 1, 0, 2, 0, 1});
    }
}

static void a_build_that_never_ends_times_out(void **state) {
    (void)state;
    write_fixture("");
    /* The limit has 20 ms of slack and runs only while the tuner waits. So the build must take far
     * longer, as these two million terms do, and not come from a driver's cache. */
    char *kernel = read_file("fixture.cl");
    char *slow = string_format("#define X8(x) x x x x x x x x\n"
                               "#define TERMS X8(X8(X8(X8(1 +))))\n"
                               "#if X8(X8(X8(TERMS))) 1\n#endif\n%s",
                               kernel);
    write_file("fixture.cl", slow);
    free(slow);
    free(kernel);
    setenv("POCL_KERNEL_CACHE", "0", 1);
    setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
    command_output output = tune_fixture("--compile-timeout 0.001 --set WG=2 --set MODE=1");
    unsetenv("POCL_KERNEL_CACHE");
    unsetenv("MESA_SHADER_CACHE_DISABLE");
    assert_int_equal(output.status, 1);
    assert_contains(output.err, "compiling took more than");
    assert_int_equal(integer_at(tune_fixture("--set WG=2 --set MODE=1").json, "counts.ok"), 1);
}

static void failures_are_retried_on_request(void **state) {
    (void)state;
    write_fixture(MODES("[0, 2, 3]"));
    assert_string_equal(string_at(tune_fixture("").json, "stopped"), "exhausted");
    assert_int_equal(integer_at(tune_fixture("--retry-failed").json, "measured"), 1);
}

static void a_misdeclared_kernel_is_bad_input(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {"'KernelSpecification.KernelName': 'scael'", "KernelSpecification.KernelName: "},
        {"'KernelSpecification.Arguments.0.Type': 'int64'", "KernelSpecification.Arguments: "}};
    for (size_t i = 0; i < 2; i++) {
        write_fixture(cases[i][0]);
        command_output output = tune_fixture("--set MODE=0,1,2");
        assert_int_equal(output.status, 2);
        assert_contains(output.err, cases[i][1]);
        assert_int_not_equal(access("fixture.db", F_OK), 0);
    }
}

static void a_missing_worker_is_explained(void **state) {
    (void)state;
    write_fixture("");
    const char *const workers[] = {"/no/such/worker", "/bin/false"};
    for (size_t i = 0; i < 2; i++) {
        setenv("HONE_WORKER", workers[i], 1);
        command_output output = tune_fixture("");
        unsetenv("HONE_WORKER");
        assert_int_equal(output.status, 1);
        assert_contains(output.err, workers[i]);
        assert_int_not_equal(access("fixture.db", F_OK), 0);
    }
}

static void a_worker_that_finds_another_device_measures_nothing(void **state) {
    (void)state;
    write_fixture("");
    const hone_device *device = NULL;
    assert_ok(hone_device_find(cpu_device_id(), &device));
    if (strncmp(hone_device_name(device), "pthread-", 8) != 0 &&
        strncmp(hone_device_name(device), "cpu-", 4) != 0) {
        skip(); /* only PoCL can be told to name its device otherwise */
    }
    write_file("other", "#!/bin/sh\nPOCL_DEVICES=basic exec '" BUILD_DIR "/hone-worker' \"$@\"\n");
    assert_int_equal(chmod("other", 0700), 0);
    setenv("HONE_WORKER", "./other", 1);
    const command_output output = tune_fixture("");
    unsetenv("HONE_WORKER");
    assert_int_equal(output.status, 1);
    assert_contains(output.err, "a driver did not load");
    assert_int_not_equal(access("fixture.db", F_OK), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_worker_that_finds_another_device_measures_nothing),
        cmocka_unit_test(each_fault_is_classified_and_remembered),
        cmocka_unit_test(run_names_the_first_mismatch),
        cmocka_unit_test(a_group_too_large_is_a_launch_failure),
        cmocka_unit_test(when_all_fail_the_compiler_is_quoted),
        cmocka_unit_test(a_broken_default_gives_way_to_its_neighbour),
        cmocka_unit_test(a_build_that_never_ends_times_out),
        cmocka_unit_test(failures_are_retried_on_request),
        cmocka_unit_test(a_misdeclared_kernel_is_bad_input),
        cmocka_unit_test(a_missing_worker_is_explained),
    };
    return RUN_TESTS(tests);
}
