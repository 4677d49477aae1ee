/* Problems' jobs on the CPU. A loaded machine decides the times, so nothing here depends on them.
 */
#include "support/fixture.h"

#include "batch_size/device_job.h"
#include "device/opencl/api.h"

#include <hone/hone.h>

#define CHAIN SOURCE_DIR "/examples/chain/chain.json"
#define BATCH "'Hone.Batch': {'Size': 'n', 'Upload': ['in'], 'Download': ['out']}"
#define FAST "'ConfigurationSpace.TuningParameters.0.Default': 1, " MODES("[1]")
#define PATIENT "--max-launch 1e6 --sweep-time 0.3"

static const hone_device *cpu(void) {
    const hone_device *device = NULL;
    assert_ok(hone_device_find(cpu_device_id(), &device));
    return device;
}

static int64_t units(void) {
    return (int64_t)hone_device_limit(cpu(), HONE_LIMIT_COMPUTE_UNITS);
}

static command_output batch_fixture(const char *flags) {
    return run_hone("batch p.json --json --db fixture.db --device %s %s", cpu_device_id(), flags);
}

static command_output batch_chain(const char *flags) {
    return run_hone("batch " CHAIN " --db chain.db --device %s --size rounds=300 --set GROUP=64 "
                    "--set LANES=2 --max-items 50000 " PATIENT " %s",
                    cpu_device_id(), flags);
}

static void a_job_is_tuned_swept_and_stored(void **state) {
    (void)state;
    command_output output = batch_chain("--verify --json");
    assert_int_equal(output.status, 0);
    json_t *first = json_incref(output.json);
    assert_int_equal(integer_at(first, "params.LANES"), 2);
    assert_int_equal(integer_at(first, "step"), units() * 128);
    assert_int_equal(integer_at(first, "peak") % (units() * 128), 0);
    assert_int_equal(integer_at(first, "full_load") % (units() * 3 * 128), 0);
    assert_int_equal(integer_at(first, "iterations_per_launch"), 300);
    assert_int_equal(json_array_size(json_at(first, "curve.0.stage_ms")), 5);
    assert_string_equal(string_at(first, "stages.2.kind"), "loop");
    assert_string_equal(string_at(first, "tuning.reference"), "kernel");
    assert_true(json_number_value(json_at(first, "verified.measured_per_second")) > 0);

    output = batch_chain("--stored --json");
    assert_true(json_equal(json_at(output.json, "curve"), json_at(first, "curve")));
    assert_true(json_equal(json_at(output.json, "params"), json_at(first, "params")));

    /* Any number of rounds is served by the nearest. */
    hone_db *db = NULL;
    hone_problem *problem = NULL;
    hone_batch *batch = NULL;
    assert_ok(hone_db_open("chain.db", &db));
    assert_ok(hone_problem_load(CHAIN, NULL, &problem));
    assert_ok(hone_batch_lookup(db, problem, cpu(), (int64_t[]){77, 5000}, 2, &batch));
    assert_int_equal(hone_batch_peak(batch), integer_at(first, "peak"));
    assert_string_equal(hone_config_text(hone_batch_config(batch)), "GROUP=64,LANES=2");
    hone_batch_release(batch);
    hone_problem_release(problem);
    hone_db_release(db);

    output = batch_chain("");
    assert_contains(output.out, " 0 measured");
    assert_contains(output.out, "chain_loop");
    assert_contains(output.out, "  peak\n");
    json_decref(first);
}

static void run_chain(const batch_settings *settings, const hone_config *config, uint64_t each,
                      uint32_t results[1000]) {
    pipeline line;
    double ms = 0;
    double longest = 0;
    assert_ok(pipeline_open(&line, settings, config));
    assert_ok(line.job.prepare(5000, &ms, &line));
    assert_ok(sweep_run_whole(&line.job, 1000, each, 1e6, &ms, &longest));
    for (size_t i = 0; i < 1000; i++) {
        uint32_t x = ((const uint32_t *)line.inputs[3])[i];
        for (uint32_t round = 0; round < 100; round++) {
            x = (x ^ (x >> 15U)) * 0x2c1b3c6dU + round;
            x = (x ^ (x >> 12U)) * 0x297a2d39U;
        }
        results[i] = ~x;
    }
    assert_memory_equal(line.downloads, results, 1000 * sizeof *results);
    pipeline_close(&line);
}

static void a_split_loop_computes_the_whole_job(void **state) {
    (void)state;
    hone_problem *problem = NULL;
    hone_config *config = NULL;
    uint32_t results[1000];
    assert_ok(hone_problem_load(CHAIN, NULL, &problem));
    assert_ok(hone_config_parse("GROUP=64,LANES=2", &config));
    batch_settings settings = {.problem = problem, .size = {2, {0, 100}}};
    for (size_t i = 0; i < hone_device_count(); i++) {
        settings.device = hone_device_at(i);
        if (!device_obstacle(settings.device)) {
            run_chain(&settings, config, 7, results);
            run_chain(&settings, config, 1000, results);
        }
    }
    hone_config_release(config);
    hone_problem_release(problem);
}

static __typeof__(cl.GetEventProfilingInfo) true_timer;
static cl_ulong true_start, true_end;

static cl_int slow_timer(cl_event event, cl_profiling_info which, size_t bytes, void *stamp,
                         size_t *written) {
    const cl_int error = true_timer(event, which, bytes, stamp, written);
    *(which == CL_PROFILING_COMMAND_START ? &true_start : &true_end) = *(cl_ulong *)stamp;
    *(cl_ulong *)stamp /= 42;
    return error;
}

static void a_timer_that_runs_slow_is_not_believed(void **state) {
    (void)state;
    hone_problem *problem = NULL;
    hone_config *config = NULL;
    assert_ok(hone_problem_load(CHAIN, NULL, &problem));
    assert_ok(hone_config_parse("GROUP=64,LANES=2", &config));
    const batch_settings settings = {.device = cpu(), .problem = problem, .size = {2, {0, 5000}}};
    true_timer = cl.GetEventProfilingInfo;
    cl.GetEventProfilingInfo = slow_timer;
    pipeline line;
    double ms = 0;
    assert_ok(pipeline_open(&line, &settings, config));
    assert_ok(line.job.prepare(5000, &ms, &line));
    assert_ok(line.job.run(&(hone_stage_call){5000, .stage = 2, .count = 5000}, &ms, &line));
    cl.GetEventProfilingInfo = true_timer;
    assert_int_equal(line.timer, TIMER_HOST);
    assert_true(ms >= 0.9e-6 * (double)(true_end - true_start));
    pipeline_close(&line);
    hone_config_release(config);
    hone_problem_release(problem);
}

static void a_default_that_crashes_never_runs_in_the_tuner(void **state) {
    (void)state;
    write_fixture(BATCH ", 'ConfigurationSpace.TuningParameters.0.Default': 7, " MODES("[7, 1]"));
    const command_output output = batch_fixture("--max-items 4096 " PATIENT);
    assert_int_equal(output.status, 0);
    assert_int_equal(integer_at(output.json, "params.MODE"), 1);
    assert_int_equal(integer_at(output.json, "tuning.counts.crash"), 1);
    assert_true(json_is_null(json_at(output.json, "iterations_per_launch")));
}

static void a_winner_that_is_right_at_one_size_is_not_swept(void **state) {
    (void)state;
    write_fixture(BATCH);
    write_file("fixture.cl",
               "__kernel void scale(int n, __global float *in, __global float *out) {\n"
               "    const int i = get_global_id(0);\n"
               "    for (volatile int delay = 0; delay < (MODE ? 0 : 5000); delay++) {}\n"
               "    if (i < n) out[i] = MODE == 0 || i < n / 2 * 2 ? in[i] : 0;\n"
               "}\n");
    command_output output = batch_fixture("--max-items 1024 " PATIENT);
    assert_int_equal(output.status, 0);
    assert_int_equal(integer_at(output.json, "tuning.best.params.MODE"), 1);
    assert_int_equal(integer_at(output.json, "params.MODE"), 0);
    output = batch_fixture("--no-tune --max-items 1024 " PATIENT);
    assert_int_equal(integer_at(output.json, "params.MODE"), 0);
}

static void a_size_that_cannot_be_had_ends_the_sweep(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"'KernelSpecification.Arguments.2.Size': 'n if n <= LAST else 2**50'", "memory",
         "out of memory at"},
        {"'ConfigurationSpace.Conditions': [{'Expression': 'n <= LAST'}]", "resources",
         "n <= LAST"}};
    for (size_t i = 0; i < 2; i++) {
        char *edits = string_format(
            BATCH
            ", " FAST
            ", 'KernelSpecification.ProblemSize': [16], 'Hone.Variants': {'v': {'LAST': %lld}}, %s",
            (long long)units() * 32, cases[i][0]);
        write_fixture(edits);
        free(edits);
        const command_output output =
            batch_fixture("--no-tune --max-launch 1e6 --sweep-time 30 --within 90");
        assert_int_equal(output.status, 0);
        assert_string_equal(string_at(output.json, "stopped"), cases[i][1]);
        assert_contains(string_at(output.json, "stop_reason"), cases[i][2]);
        assert_int_equal(json_array_size(json_at(output.json, "curve")), 2);
    }
}

static void an_interrupted_sweep_stores_nothing(void **state) {
    (void)state;
    static const volatile sig_atomic_t interrupted = 1;
    hone_problem *problem = NULL;
    hone_sweep *sweep = NULL;
    hone_batch *batch = NULL;
    write_fixture(BATCH ", " FAST);
    assert_ok(hone_problem_load("p.json", NULL, &problem));
    assert_ok(hone_sweep_create(problem, &sweep));
    assert_ok(hone_sweep_set_device(sweep, cpu()));
    sweep_watch(sweep, &interrupted);
    assert_fails(hone_sweep_run(sweep, NULL, &batch), HONE_ERROR_INTERRUPTED, "interrupted");
    assert_fails(hone_batch_lookup(NULL, problem, cpu(), NULL, 0, &batch), HONE_ERROR_NOT_FOUND,
                 "");
    hone_sweep_release(sweep);
    hone_problem_release(problem);
}

static void what_cannot_be_swept_is_explained(void **state) {
    (void)state;
    const struct {
        const char *edits, *flags;
        int status;
        const char *words;
    } cases[] = {
        {FAST, "", 2, "Hone.Batch is missing"},
        {BATCH, "--stored", 1, "has not been swept"},
        {BATCH, "--stored --max-launch 5", 1, "--max-launch has no effect with --stored"},
        {BATCH, "--no-tune --time 5 --within 0", 2, "--time has no effect with --no-tune"},
        {BATCH, "--max-launch 0", 2, "--max-launch"},
        {BATCH, "--no-tune --set WG=8", 2, "--no-tune"},
        {BATCH ", " FAST, "--no-tune --max-launch 1e-7", 1, "even the smallest batch is too slow"},
        {FAST ", 'Hone.Batch': {'Size': 'n', 'Loop': {'KernelName': 'scale', 'Iterations': "
              "'2**31', 'Count': 'count'}}",
         "--no-tune", 2, "do not fit the type of count"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_fixture(cases[i].edits);
        const command_output output = batch_fixture(cases[i].flags);
        assert_contains(output.err, cases[i].words);
        assert_int_equal(output.status, cases[i].status);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_job_is_tuned_swept_and_stored),
        cmocka_unit_test(a_split_loop_computes_the_whole_job),
        cmocka_unit_test(a_timer_that_runs_slow_is_not_believed),
        cmocka_unit_test(a_default_that_crashes_never_runs_in_the_tuner),
        cmocka_unit_test(a_winner_that_is_right_at_one_size_is_not_swept),
        cmocka_unit_test(a_size_that_cannot_be_had_ends_the_sweep),
        cmocka_unit_test(an_interrupted_sweep_stores_nothing),
        cmocka_unit_test(what_cannot_be_swept_is_explained),
    };
    return RUN_TESTS(tests);
}
