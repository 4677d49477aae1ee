/* `hone run` and `hone batch` with kernels that crash or hang. On the CPU only. */
#include "support/fixture.h"

#include "base/text.h"

#include <hone/device.h>

#define SWEEP "--max-launch 1e6 --sweep-time 30 --within 90"

/* Past the last items, FAULT=1 crashes and FAULT=2 hangs. */
static void write_job(int fault, int last_in_steps) {
    const hone_device *cpu = NULL;
    assert_ok(hone_device_find(cpu_device_id(), &cpu));
    const int step = 8 * (int)hone_device_limit(cpu, HONE_LIMIT_COMPUTE_UNITS);
    write_file("job.cl", "__kernel void job(int n, int last, volatile __global int *y) {\n"
                         "    const size_t i = get_global_id(0);\n"
                         "    const bool fails = n > last;\n"
                         "    if (i < n) y[fails && FAULT == 1 ? i + (1UL << 45) : i] = 1;\n"
                         "    while (fails && FAULT == 2 && y[0] != 7) {}\n"
                         "}\n");
    char *problem = string_format(
        "{'ConfigurationSpace': {'TuningParameters': [{'Name': 'FAULT', 'Values': [%d]}]},"
        " 'KernelSpecification': {'Language': 'OpenCL', 'KernelFile': 'job.cl',"
        "  'KernelName': 'job', 'ProblemSize': [8], 'GlobalSize': {'X': 'n'},"
        "  'LocalSize': {'X': 8}, 'Arguments': ["
        "   {'Name': 'items', 'Type': 'int', 'MemoryType': 'Scalar', 'FillValue': 'n'},"
        "   {'Name': 'last', 'Type': 'int', 'MemoryType': 'Scalar', 'FillValue': %d},"
        "   {'Name': 'y', 'Type': 'int', 'MemoryType': 'Vector', 'AccessType': 'WriteOnly',"
        "    'Size': 'n'}]},"
        " 'Hone': {'SizeNames': ['n'], 'Batch': {'Size': 'n'}}}",
        fault, last_in_steps * step);
    assert_non_null(problem);
    for (char *at = problem; *at; at++) {
        *at = (char)(*at == '\'' ? '"' : *at);
    }
    write_file("job.json", problem);
    free(problem);
    run_shell("rm -f job.db*");
}

static command_output batch_job(const char *flags) {
    return run_hone("batch job.json --json --db job.db --device %s %s", cpu_device_id(), flags);
}

static command_output run_fixture(int mode, const char *flags) {
    return run_hone("run p.json --device %s --params MODE=%d %s", cpu_device_id(), mode, flags);
}

static void a_sweep_keeps_the_sizes_before_a_crash_or_a_hang(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"--jobs 1 " SWEEP, "crash", "job: it crashed with"},
        {"--no-tune --timeout 1 " SWEEP, "timeout", "job: a launch took more than 1 s"}};
    for (int i = 0; i < 2; i++) {
        write_job(i + 1, i == 0 ? 3 : 2);
        command_output output = batch_job(cases[i][0]);
        assert_int_equal(output.status, 0);
        assert_contains(output.err, cases[i][2]);
        assert_string_equal(string_at(output.json, "stopped"), cases[i][1]);

        output = batch_job("--stored");
        assert_string_equal(string_at(output.json, "stopped"), cases[i][1]);
        assert_contains(string_at(output.json, "stop_reason"), cases[i][2]);
        assert_int_equal(json_array_size(json_at(output.json, "curve")), 2);
        assert_true(integer_at(output.json, "peak") <= 2 * integer_at(output.json, "step"));
    }
}

static void a_crash_at_the_smallest_size_is_an_error(void **state) {
    (void)state;
    write_job(1, 0);
    const command_output output = batch_job("--no-tune " SWEEP);
    assert_int_equal(output.status, 1);
    assert_contains(output.err, "items: it crashed with");
    assert_contains(batch_job("--stored").err, "has not been swept");
}

static void run_reports_a_crash_or_a_hang(void **state) {
    (void)state;
    write_fixture("");
    command_output output = run_fixture(MODE_CRASH, "--json");
    assert_int_equal(output.status, 1);
    assert_string_equal(string_at(output.json, "status"), "crash");
    assert_contains(string_at(output.json, "error"), "it crashed with");
    assert_string_equal(string_at(output.json, "kernels.0.name"), "scale");
    assert_true(json_is_null(json_at(output.json, "time_ms")));

    output = run_fixture(MODE_ENDLESS, "--timeout 0.1 --no-check");
    assert_int_equal(output.status, 1);
    assert_contains(output.out, "status   timeout");
    assert_contains(output.out, "kernel   scale: ");
    assert_contains(output.err, "timeout: a launch took more than 0.1 s");
}

static void a_reference_that_crashes_is_named(void **state) {
    (void)state;
    write_fixture(
        "'ConfigurationSpace.TuningParameters.0.Default': 7, 'Hone.Reference': null, " MODES(
            "[7, 1]"));
    const command_output output = run_fixture(MODE_FAST, "");
    assert_int_equal(output.status, 1);
    assert_contains(output.err, "the default configuration failed: it crashed with");
}

/* The small value differs, so Hone probes with other inputs whether that is cancellation. */
static void a_crash_on_inputs_of_hones_choosing_is_not_the_kernels(void **state) {
    (void)state;
    write_fixture("'KernelSpecification.Arguments.1.FillType': 'Constant'");
    write_file("fixture.cl",
               "__kernel void scale(int n, __global float *in, __global float *out) {\n"
               "    const size_t i = get_global_id(0);\n"
               "    out[in[i] == 1 ? i : i + (1UL << 45)] = i % 4 ? 1e6f : MODE + 1;\n"
               "}\n");
    const command_output output = run_fixture(1, "--json");
    assert_string_equal(string_at(output.json, "status"), "wrong");
    assert_contains(string_at(output.json, "error"), "out[0] is 2, but should be 1");
}

/* That the command dies of the kernel's fault shows where the kernel ran. */
static void one_process_can_be_asked_for(void **state) {
    (void)state;
    write_fixture("");
    command_output output = run_fixture(MODE_FAST, "--in-process --json");
    assert_string_equal(string_at(output.json, "status"), "ok");
    output = run_fixture(MODE_CRASH, "--in-process --json");
    assert_int_not_equal(output.status, 0);
    assert_string_equal(output.out, "");
    assert_contains(run_fixture(MODE_FAST, "--in-process --timeout 1").err, "no time-out");

    write_job(1, 2);
    output = batch_job("--in-process --no-tune " SWEEP);
    assert_int_not_equal(output.status, 0);
    assert_string_equal(output.out, "");
}

/* The pipe stays open for as long as any of the command's processes lives. */
static void a_hanging_child_ends_with_its_command(void **state) {
    (void)state;
    write_job(2, 0);
    static const char *const commands[] = {"-s KILL 2 " BUILD_DIR "/hone run",
                                           "-s INT 2 " BUILD_DIR "/hone batch --no-tune"};
    for (size_t i = 0; i < 2; i++) {
        const command_output output =
            run_shell("sh -c 'timeout --foreground %s job.json --device %s --timeout 100 | "
                      "timeout 60 cat'",
                      commands[i], cpu_device_id());
        assert_int_equal(output.status, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sweep_keeps_the_sizes_before_a_crash_or_a_hang),
        cmocka_unit_test(a_crash_at_the_smallest_size_is_an_error),
        cmocka_unit_test(run_reports_a_crash_or_a_hang),
        cmocka_unit_test(a_reference_that_crashes_is_named),
        cmocka_unit_test(a_crash_on_inputs_of_hones_choosing_is_not_the_kernels),
        cmocka_unit_test(one_process_can_be_asked_for),
        cmocka_unit_test(a_hanging_child_ends_with_its_command),
    };
    return RUN_TESTS(tests);
}
