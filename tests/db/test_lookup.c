/* The public API and the commands, on a real device. */
#include "db/fixtures.h"

#include "db/wanted_sizes.h"
#include "device/backend.h"
#include "problem/instance.h"

#include <CL/cl.h>
#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

static const hone_device *device;

static hone_problem *load_problem(void) {
    write_file("scale.cl", "__kernel void scale(__global int *y) { y[get_global_id(0)] = WG; }\n");
    write_file(
        "scale.json",
        "{\"ConfigurationSpace\": {\"TuningParameters\": [{\"Name\": \"WG\", \"Type\": \"int\","
        " \"Values\": \"list(range(1, 65)) + [2**30]\", \"Default\": 2}],"
        " \"Conditions\": [{\"Expression\": \"n % WG == 0\"}]},"
        "\"KernelSpecification\": {\"Language\": \"OpenCL\", \"KernelFile\": \"scale.cl\","
        " \"KernelName\": \"scale\", \"ProblemSize\": [64], \"GlobalSize\": {\"X\": \"n\"},"
        " \"LocalSize\": {\"X\": \"WG\"}, \"Arguments\": [{\"Name\": \"y\", \"Type\": \"int\","
        " \"MemoryType\": \"Vector\", \"Size\": \"n\", \"AccessType\": \"WriteOnly\"}]},"
        "\"Hone\": {\"SizeNames\": [\"n\"]}}");
    hone_problem *problem = NULL;
    assert_ok(hone_problem_load("scale.json", NULL, &problem));
    return problem;
}

static db_series own_series(const hone_problem *problem, const char *size) {
    db_series series = series_at(size);
    series.fingerprint = problem_fingerprint(problem);
    series.device = device_identify(device);
    return series;
}

static void assert_plan(hone_db *db, const hone_problem *problem, int64_t size, const char *config,
                        hone_match match) {
    hone_plan *plan = NULL;
    assert_ok(hone_lookup(db, problem, device, &size, 1, &plan));
    assert_string_equal(hone_config_text(hone_plan_config(plan)), config);
    assert_int_equal(hone_plan_match(plan), match);
    hone_plan_release(plan);
}

static void a_plan_outlives_its_sources(void **state) {
    (void)state;
    hone_problem *problem = load_problem();
    hone_db *db = open_db("plan.db");
    assert_plan(db, problem, 64, "WG=2", HONE_MATCH_DECLARED);
    const db_series series = own_series(problem, "64");
    STORE(db, &series, timed("WG=16", 1));
    hone_plan *plan = NULL;
    assert_fails(hone_lookup(db, problem, device, (int64_t[]){-1}, 1, &plan), HONE_ERROR_ARGUMENT,
                 "negative");
    assert_fails(hone_lookup(db, problem, device, (int64_t[]){1, 1}, 2, &plan), HONE_ERROR_ARGUMENT,
                 "extents");
    assert_ok(hone_lookup(db, problem, device, NULL, 0, &plan));
    hone_problem_release(problem);
    hone_db_release(db);
    assert_true(hone_plan_exact_size(plan) && hone_plan_checked(plan) && !hone_plan_stale(plan));
    assert_contains(hone_plan_source(plan), "get_global_id");
    assert_contains(hone_plan_build_options(plan), "-DWG=16");
    assert_int_equal(hone_plan_stage_count(plan), 1);
    assert_string_equal(hone_plan_kernel_name(plan, 0), "scale");
    assert_int_equal(hone_plan_geometry(plan, 0)->groups[0], 4);
    assert_null(hone_plan_geometry(plan, 1));
    assert_null(hone_plan_kernel(plan, 0));
    size_t bytes = 0;
    assert_ok(hone_plan_argument_bytes(plan, "y", &bytes));
    assert_int_equal(bytes, 256);
    assert_fails(hone_plan_argument_bytes(plan, "x", &bytes), HONE_ERROR_NOT_FOUND, "\"x\"");
    hone_plan_release(plan);
}

static void takes_the_next_best_that_fits(void **state) {
    (void)state;
    hone_problem *problem = load_problem();
    hone_db *db = open_db("fit.db");
    db_series series = own_series(problem, "64");
    STORE(db, &series, timed("WG=1073741824", 1), timed("WG=128", 2), timed("WG=32", 3),
          timed("WG=4", 4));
    assert_plan(db, problem, 1 << 30, "WG=32", HONE_MATCH_DEVICE);
    assert_plan(db, problem, 36, "WG=4", HONE_MATCH_DEVICE);
    assert_plan(db, problem, 6, "WG=2", HONE_MATCH_DECLARED);
    series.size = size_of("6");
    STORE(db, &series, failed("WG=2", HONE_OUTCOME_WRONG), failed("WG=1", HONE_OUTCOME_WRONG));
    assert_plan(db, problem, 6, "WG=3", HONE_MATCH_DECLARED);

    series.device = gpu("Other", "Other", "");
    for (int size = 64; size >= 7; size--) {
        char config[16];
        snprintf(config, sizeof config, "WG=%d", size);
        STORE(db, &series, timed(config, 100.0 - size));
    }
    assert_ok(db_settle(db));
    assert_plan(db, problem, 7, "WG=7", HONE_MATCH_GLOBAL);
    hone_db_release(db);
    hone_problem_release(problem);
}

static void remembers_until_refreshed(void **state) {
    (void)state;
    hone_problem *problem = load_problem();
    hone_db *writer = open_db(NULL);
    const db_series series = own_series(problem, "64");
    assert_plan(NULL, problem, 64, "WG=2", HONE_MATCH_DECLARED);
    STORE(writer, &series, timed("WG=8", 1));
    assert_plan(NULL, problem, 64, "WG=2", HONE_MATCH_DECLARED);
    hone_db_refresh(NULL);
    assert_plan(NULL, problem, 64, "WG=8", HONE_MATCH_DEVICE);
    hone_db_release(writer);
    hone_problem_release(problem);
}

static void *prepare_and_run(void *problem) {
    hone_queue *queue = NULL;
    hone_buffer *buffer = NULL;
    hone_plan *plan = NULL;
    int values[64] = {0};
    const bool ran = hone_queue_create(device, &queue) == HONE_OK &&
                     hone_buffer_create(queue, sizeof values, &buffer) == HONE_OK &&
                     hone_prepare(NULL, problem, queue, NULL, 0, &plan) == HONE_OK &&
                     hone_launch(queue, hone_plan_kernel(plan, 0), hone_plan_geometry(plan, 0),
                                 &(hone_argument){.buffer = buffer}, 1) == HONE_OK &&
                     hone_buffer_read(queue, buffer, 0, values, sizeof values) == HONE_OK &&
                     values[63] == (int)hone_plan_geometry(plan, 0)->group_size[0];
    hone_kernel *kernel = ran ? hone_plan_kernel(plan, 0) : NULL;
    hone_plan_release(plan);
    hone_buffer_release(buffer);
    hone_queue_release(queue);
    return kernel;
}

static void threads_share_one_program(void **state) {
    (void)state;
    hone_problem *problem = load_problem();
    pthread_t threads[8];
    void *kernels[8];
    for (size_t i = 0; i < 8; i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, prepare_and_run, problem), 0);
    }
    for (size_t i = 0; i < 8; i++) {
        assert_int_equal(pthread_join(threads[i], &kernels[i]), 0);
        assert_non_null(kernels[i]);
        assert_ptr_equal(kernels[i], kernels[0]);
    }
    assert_ptr_equal(prepare_and_run(problem), kernels[0]);
    hone_problem_release(problem);
}

#define OPENCL(name) ((__typeof__(name) *)dlsym(loader, #name))

static void lets_go_of_released_contexts(void **state) {
    (void)state;
    enum {
        CONTEXTS = 100
    };
    hone_problem *problem = load_problem();
    void *loader = dlopen("libOpenCL.so.1", RTLD_NOW);
    assert_non_null(loader);
    cl_device_id native = device->native;
    cl_context contexts[CONTEXTS];
    for (size_t i = 0; i < CONTEXTS; i++) {
        contexts[i] = OPENCL(clCreateContext)(NULL, 1, &native, NULL, NULL, NULL);
        cl_command_queue own = OPENCL(clCreateCommandQueue)(contexts[i], native, 0, NULL);
        hone_queue *queue = NULL;
        hone_plan *plan = NULL;
        assert_ok(hone_queue_adopt_opencl(own, &queue));
        assert_ok(hone_prepare(NULL, problem, queue, NULL, 0, &plan));
        hone_queue_release(queue);
        hone_plan_release(plan);
        OPENCL(clReleaseCommandQueue)(own);
    }
    size_t held = 0;
    for (size_t i = 0; i < CONTEXTS; i++) {
        cl_uint references = 0;
        OPENCL(clGetContextInfo)
        (contexts[i], CL_CONTEXT_REFERENCE_COUNT, sizeof references, &references, NULL);
        held += references > 1;
        OPENCL(clReleaseContext)(contexts[i]);
    }
    assert_in_range(held, 1, 3);
    hone_problem_release(problem);
}

static hone_status clear_wanted(const db_wanted *wanted, void *db) {
    assert_string_equal(wanted->device.name, hone_device_name(device));
    assert_contains(wanted->problem, "/scale.json");
    return wanted->size.extent[0] == 32 ? db_clear_wanted(db, wanted) : HONE_OK;
}

static void records_wanted_sizes_on_request(void **state) {
    (void)state;
    hone_problem *problem = load_problem();
    hone_db *db = open_db("wanted.db");
    const db_series series = own_series(problem, "64");
    STORE(db, &series, timed("WG=8", 1));
    assert_plan(db, problem, 8, "WG=8", HONE_MATCH_DEVICE);
    setenv("HONE_RECORD_WANTED", "1", 1);
    for (int64_t size = 16; size <= 64; size *= 2) {
        assert_plan(db, problem, size, "WG=8", HONE_MATCH_DEVICE);
    }
    assert_int_equal(run_hone("lookup scale --device opencl --size 16 --db wanted.db").status, 0);
    unsetenv("HONE_RECORD_WANTED");
    assert_int_equal(json_array_size(run_hone("db list --wanted --db wanted.db --json").json), 2);
    assert_ok(db_visit_wanted(db, clear_wanted, db));
    const json_t *left = run_hone("db list --wanted --db wanted.db --json").json;
    assert_int_equal(json_array_size(left), 1);
    assert_string_equal(string_at(left, "0.size"), "16");
    assert_ok(db_clear_wanted(db, NULL));
    assert_string_equal(run_hone("db list --wanted --db wanted.db --json").out, "[]\n");
    hone_db_release(db);
    hone_problem_release(problem);
}

static void the_command_answers_and_explains(void **state) {
    (void)state;
    hone_problem *problem = load_problem();
    hone_db *db = open_db("cli.db");
    const db_series series = own_series(problem, "64");
    STORE(db, &series, timed("WG=32", 1), timed("WG=4", 2));
    command_output got = run_hone("lookup scale.json --db cli.db --json --size n=36 --explain");
    assert_int_equal(integer_at(got.json, "params.WG"), 4);
    assert_string_equal(string_at(got.json, "match"), "device");
    assert_true(json_is_false(json_at(got.json, "exact_size")));
    assert_contains(string_at(got.json, "explanation.0"), "not WG=32, as it breaks the condition");

    write_file("scale.cl", "__kernel void scale(__global int *y) {}\n");
    assert_contains(run_hone("lookup scale.json --db cli.db").out, "exact size 64, 1 ms, stale");
    assert_int_equal(unlink("scale.cl"), 0);
    got = run_hone("lookup scale.json --db cli.db --json");
    assert_true(json_is_false(json_at(got.json, "stale")));
    assert_contains(got.err, "warning: ");
    got = run_hone("lookup scale --db cli.db --json --device-name 'NVIDIA H200'");
    assert_string_equal(string_at(got.json, "match"), "global");
    got = run_hone("lookup scael --db cli.db");
    assert_int_equal(got.status, 1);
    assert_contains(got.err, "did you mean scale?");
    assert_contains(run_hone("lookup scale --variant 64 --db cli.db").err,
                    "no results for variant 64");
    assert_int_equal(run_hone("lookup absent.json").status, 2);
    hone_db_release(db);
    hone_problem_release(problem);
}

static void the_commands_look_after_databases(void **state) {
    (void)state;
    hone_db *a = open_db("a.db");
    hone_db *b = open_db("b.db");
    import_winner(a, imported("One", "X", ""), "WG=1");
    import_winner(a, imported("Two", "X", ""), "WG=1");
    import_winner(b, imported("One", "x", ""), "WG=2");
    import_winner(b, imported("'; DROP TABLE record; --", "X", ""), "WG=2");
    command_output got = run_hone("db diff a.db b.db --json");
    assert_int_equal(integer_at(got.json, "added"), 1);
    assert_int_equal(integer_at(got.json, "removed"), 1);
    assert_int_equal(integer_at(got.json, "changed"), 3);
    assert_int_equal(integer_at(got.json, "rows.1.after.WG"), 2);
    assert_contains(run_hone("db diff a.db b.db").out, "~ scale  x gpu default: WG=1 -> WG=2\n");

    assert_int_equal(run_hone("db merge a.db absent.db --db c.db").status, 2);
    assert_int_not_equal(access("c.db", F_OK), 0);
    assert_int_equal(integer_at(run_hone("db merge a.db b.db --db c.db --json").json, "added"), 4);
    assert_int_equal(integer_at(run_hone("db merge b.db --db c.db --json").json, "unchanged"), 2);
    assert_int_equal(run_hone("db prune --db c.db").status, 2);
    assert_int_equal(integer_at(run_hone("db prune --device ONE --db c.db --json").json, "removed"),
                     2);
    got = run_hone("db list --db c.db --json");
    assert_int_equal(json_array_size(got.json), 2);
    assert_string_equal(string_at(got.json, "0.device"), "'; DROP TABLE record; --");
    assert_contains(run_hone("db prune --kernel scale --db c.db").out, "removed 2 records");
    assert_string_equal(run_hone("db list --db c.db").out, "");
    hone_db_release(a);
    hone_db_release(b);
}

static int find_device(void **state) {
    return enter_scratch(state) != 0 || hone_device_find("opencl", &device) != HONE_OK;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plan_outlives_its_sources),
        cmocka_unit_test(takes_the_next_best_that_fits),
        cmocka_unit_test(remembers_until_refreshed),
        cmocka_unit_test(threads_share_one_program),
        cmocka_unit_test(lets_go_of_released_contexts),
        cmocka_unit_test(records_wanted_sizes_on_request),
        cmocka_unit_test(the_command_answers_and_explains),
        cmocka_unit_test(the_commands_look_after_databases),
    };
    return cmocka_run_group_tests(tests, find_device, leave_scratch);
}
