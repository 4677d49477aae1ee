/* --device all, on simulated devices and on two of PoCL's. */
#include "support/simulated.h"

#include "tune/tuning.h"

#include <string.h>

static command_output tune_all(const char *flags) {
    const command_output ran = run_hone(TUNE_SIMULATED "--device all %s", flags);
    assert_non_null(ran.json);
    return ran;
}

static void identical_devices_share_a_search(void **state) {
    (void)state;
    simulate("AAA");
    write_fixture(COPIES("60"));
    const json_t *report = tune_all("").json;
    assert_int_equal(json_array_size(json_at(report, "searches")), 1);
    assert_int_equal(integer_at(report, "measured"), 60);
    assert_int_equal(count_logged("time *"), 60);
    assert_int_equal(count_repeats("time *"), 0);
    assert_int_equal(integer_at(report, "devices.2.measured"), count_logged("time opencl:2"));
    assert_true(count_logged("time opencl:1") > 0 && count_logged("time opencl:2") > 0);
    assert_int_equal(count_logged("finals opencl:0"), 1);
    assert_int_equal(count_logged("finals *"), 1);
    assert_int_equal(integer_at(run_hone(TUNE_SIMULATED "--device opencl:1").json, "reused"), 60);
}

static void different_devices_have_a_search_each(void **state) {
    (void)state;
    simulate("ABA");
    write_fixture(COPIES("60"));
    const json_t *report = tune_all("--budget 40").json;
    assert_string_equal(string_at(report, "device"), "Simulated A");
    assert_string_equal(string_at(report, "searches.1.device"), "Simulated B");
    assert_int_equal(count_logged("time opencl:[02]"), 40);
    assert_int_equal(count_logged("time opencl:1"), 40);
    assert_true(count_overlaps("time opencl:[02]", "time opencl:1") > 0);
}

static void a_gpu_under_two_drivers_is_used_through_one_at_a_time(void **state) {
    (void)state;
    simulate("A/B");
    write_fixture(COPIES("20"));
    tune_all("");
    assert_int_equal(count_logged("time *"), 40);
    assert_int_equal(count_overlaps("* opencl:0", "* opencl:1"), 0);
}

static void nothing_else_runs_while_a_cpu_is_timed(void **state) {
    (void)state;
    simulate("Aaab");
    write_fixture(COPIES("25"));
    tune_all("--jobs 2");
    assert_int_equal(count_logged("time *"), 75);
    assert_true(count_logged("time opencl:2") > 0);
    assert_int_equal(count_overlaps("[tf]* opencl:[123]", "*"), 0);
}

/* Each time limit falls while they build, so their next run must skip those answers. */
static void the_runs_of_tune_blas_share_their_workers(void **state) {
    (void)state;
    simulate("A");
    setenv("SIMULATED_BUILD_MS", "150", 1);
    setenv("SIMULATED_TIME_MS", "0", 1);
    const command_output ran = run_hone(
        "tune blas --json --no-check --db simulated.db --device opencl:0 --jobs 3 --time 4 "
        "--routine gemv --variant 32 --size 64x64 --size 99x99");
    assert_int_equal(ran.status, 0);
    assert_true(json_array_size(ran.json) >= 2);
    assert_string_equal(string_at(ran.json, "0.stopped"), "time");
    assert_true(integer_at(ran.json, "1.counts.ok") > 0);

    /* One that is timing a candidate at that moment is replaced. */
    assert_true(count_logged("start *") < 3 * json_array_size(ran.json));
}

static void a_late_first_result_leaves_time_for_what_is_built(void **state) {
    (void)state;
    simulate("A");
    setenv("SIMULATED_BUILD_MS", "2100", 1);
    write_fixture(COPIES("5000"));
    const json_t *report = run_hone(TUNE_SIMULATED "--device opencl:0 --jobs 4 --time 2").json;
    assert_string_equal(string_at(report, "stopped"), "time");
    assert_true(integer_at(report, "measured") > 1);
}

static void the_others_go_on_without_a_broken_device(void **state) {
    (void)state;
    simulate("AAB");
    write_fixture(COPIES("12"));
    setenv("SIMULATED_BROKEN", "opencl:0", 1);
    command_output ran = tune_all("");
    assert_int_equal(ran.status, 0);
    assert_contains(ran.err, "going on without opencl:0: the device is broken");
    assert_int_equal(count_logged("time opencl:1"), 12);
    assert_int_equal(count_logged("finals opencl:1"), 1);

    write_fixture(COPIES("12"));
    setenv("SIMULATED_BROKEN", "opencl:2", 1);
    ran = tune_all("");
    assert_int_equal(ran.status, 1);
    assert_contains(ran.err, "Simulated B: the device is broken");
    assert_int_equal(integer_at(ran.json, "counts.ok"), 12);
}

static void a_time_limit_reaches_every_kind(void **state) {
    (void)state;
    simulate("AAa");
    write_fixture(COPIES("5000"));
    const json_t *report = tune_all("--time 1").json;
    assert_string_equal(string_at(report, "searches.0.stopped"), "time");
    assert_string_equal(string_at(report, "searches.1.stopped"), "time");
    assert_int_equal(count_logged("finals *"), 2);
    assert_int_equal(count_overlaps("finals *", "*"), 0);
}

static void the_blas_gets_each_kind_its_own_sizes(void **state) {
    (void)state;
    simulate("AAa");
    const command_output ran = run_hone("tune blas --routine ger --variant 32 --device all "
                                        "--budget 4 --no-check --json --db blas.db");
    assert_int_equal(ran.status, 0);
    const json_t *last = json_array_get(ran.json, json_array_size(ran.json) - 1);
    assert_string_equal(string_at(ran.json, "0.devices.1.device_id"), "opencl:1");
    assert_string_equal(string_at(last, "device"), "Simulated a");
    assert_string_not_equal(string_at(ran.json, "0.size"), string_at(last, "size"));
}

static void one_extent_is_a_vector_unless_a_routine_is_named(void **state) {
    (void)state;
    simulate("A");
#define TUNE_ONCE "tune blas --variant 32 --budget 1 --no-check --json --db extents.db "
    command_output ran = run_hone(TUNE_ONCE "--size 1000000");
    assert_int_equal(ran.status, 0);
    assert_int_equal(json_array_size(ran.json), 4); /* axpy, dot, elementwise and reduce */
    ran = run_hone(TUNE_ONCE "--size 300 --routine hemv");
    assert_string_equal(string_at(ran.json, "0.kernel"), "blas_symv");
}

static void without_a_device_it_says_what_is_missing(void **state) {
    (void)state;
    simulate("");
    write_fixture("");
    const command_output ran = run_hone(TUNE_SIMULATED "--device all");
    assert_int_equal(ran.status, 1);
    assert_contains(ran.err, "install your GPU's OpenCL driver");
}

/* This process sees the devices of its first look. */
static hone_tuner *create_tuner(void) {
    simulate("AAB");
    write_fixture(COPIES("5000"));
    hone_problem *problem = NULL;
    hone_tuner *tuner = NULL;
    assert_ok(hone_problem_load("p.json", NULL, &problem));
    assert_ok(hone_tuner_create(problem, &tuner));
    hone_problem_release(problem);
    assert_ok(hone_tuner_set_check(tuner, false));
    return tuner;
}

static bool stop_after_five(const hone_result *so_far, void *context) {
    (void)context;
    return hone_result_measured(so_far) < 5;
}

static void the_api_tunes_chosen_devices_or_all(void **state) {
    (void)state;
    hone_tuner *tuner = create_tuner();
    hone_result *results = NULL;
    assert_ok(hone_tuner_set_progress(tuner, stop_after_five, NULL));
    assert_fails(hone_tune_devices(tuner, NULL, 0, NULL, &results), HONE_ERROR_INTERRUPTED,
                 "resumes");
    assert_ptr_equal(hone_result_device(hone_result_next(results)), hone_device_at(2));
    assert_null(hone_result_next(hone_result_next(results)));
    hone_result_release(results);

    assert_ok(hone_tuner_set_progress(tuner, NULL, NULL));
    assert_ok(hone_tuner_set_budget(tuner, 30));
    assert_ok(
        hone_tune_devices(tuner, (const hone_device *[]){hone_device_at(1)}, 1, NULL, &results));
    assert_ptr_equal(hone_result_device(results), hone_device_at(1));
    assert_int_equal(hone_result_count(results, HONE_OUTCOME_OK), 30);
    assert_null(hone_result_next(results));
    hone_result_release(results);
    assert_fails(hone_tune_devices(tuner, NULL, 1, NULL, NULL), HONE_ERROR_ARGUMENT, "devices");
    hone_tuner_release(tuner);
}

static void a_search_tries_the_leaders_of_others_and_posts_its_own(void **state) {
    (void)state;
    hone_tuner *tuner = create_tuner();
    leaderboard board = {.lock = PTHREAD_MUTEX_INITIALIZER};
    hone_config *foreign = NULL;
    hone_db *db = NULL;
    assert_ok(hone_config_parse("COPY=4321,MODE=1,WG=16", &foreign));
    assert_ok(leaderboard_add(&board, foreign));
    assert_ok(hone_db_open("fixture.db", &db));
    tune_settings settings = tuner_settings(tuner);
    settings.board = &board;
    settings.budget = 2;
    assert_ok(tuning_run(&settings, db, NULL));
    assert_non_null(leaderboard_at(&board, 1));
    assert_contains(run_hone("db export --db fixture.db").out, "COPY=4321");
    hone_db_release(db);
    hone_config_release(foreign);
    leaderboard_free(&board);
    hone_tuner_release(tuner);
}

/* PoCL alone, since the faults are not for a GPU. */
static void use_two_of_pocl(void) {
    simulate(NULL);
    setenv("OCL_ICD_VENDORS", "pocl.icd", 1);
    setenv("POCL_DEVICES", "pthread pthread", 1);
    if (json_array_size(run_hone("devices --json").json) == 0) {
        skip();
    }
}

static void two_devices_of_pocl_check_against_one_reference(void **state) {
    (void)state;
    use_two_of_pocl();
    write_fixture(MODES("[0, 1, 2, 3, 4, 7]"));
    const json_t *report = run_hone("tune p.json --json --db fixture.db --device all").json;
    assert_int_equal(integer_at(report, "best.params.MODE"), MODE_FAST);
    assert_int_equal(integer_at(report, "counts.ok"), 2);
    assert_int_equal(integer_at(report, "counts.wrong"), 2);
    assert_int_equal(integer_at(report, "counts.crash"), 1);
    assert_true(integer_at(report, "devices.1.measured") > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(identical_devices_share_a_search),
        cmocka_unit_test(different_devices_have_a_search_each),
        cmocka_unit_test(a_gpu_under_two_drivers_is_used_through_one_at_a_time),
        cmocka_unit_test(nothing_else_runs_while_a_cpu_is_timed),
        cmocka_unit_test(the_runs_of_tune_blas_share_their_workers),
        cmocka_unit_test(a_late_first_result_leaves_time_for_what_is_built),
        cmocka_unit_test(the_others_go_on_without_a_broken_device),
        cmocka_unit_test(a_time_limit_reaches_every_kind),
        cmocka_unit_test(the_blas_gets_each_kind_its_own_sizes),
        cmocka_unit_test(one_extent_is_a_vector_unless_a_routine_is_named),
        cmocka_unit_test(without_a_device_it_says_what_is_missing),
        cmocka_unit_test(the_api_tunes_chosen_devices_or_all),
        cmocka_unit_test(a_search_tries_the_leaders_of_others_and_posts_its_own),
        cmocka_unit_test(two_devices_of_pocl_check_against_one_reference),
    };
    return RUN_TESTS(tests);
}
