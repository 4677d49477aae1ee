/* Jobs that run through callbacks, and their stored results. */
#include "support/fixture.h"

#include "batch/simulated.h"

#include <hone/hone.h>
#include <string.h>
#include <unistd.h>

static simulated device;

static hone_sweep *create_sweep(const char *name, hone_prepare_job prepare, hone_run_stage run,
                                uint64_t steps) {
    device = (simulated){.kind = GROWTH_STAIRS,
                         .step = 640,
                         .capacity = 640 * steps,
                         .iterations = 100000,
                         .latency_ms = 0.005,
                         .warming_ms = 1};
    const sweep_job job = simulated_stages(&device);
    hone_sweep *sweep = NULL;
    assert_ok(hone_sweep_create_custom(name, "v1", prepare, run, &device, &sweep));
    for (const sweep_stage *stage = job.stages; stage < job.stages + job.stage_count; stage++) {
        assert_ok(hone_sweep_add_stage(sweep, stage->name, stage->kind, stage->iterations));
    }
    assert_ok(hone_sweep_set_step(sweep, device.step));
    return sweep;
}

static const hone_device *any_device(void) {
    const hone_device *found = NULL;
    assert_ok(hone_device_find(cpu_device_id(), &found));
    return found;
}

static hone_batch *sweep_into(const char *path, const char *name, uint64_t steps) {
    hone_db *db = NULL;
    hone_batch *batch = NULL;
    hone_sweep *sweep = create_sweep(name, NULL, simulated_run, steps);
    assert_ok(hone_db_open(path, &db));
    assert_ok(hone_sweep_set_device(sweep, any_device()));
    assert_ok(hone_sweep_run(sweep, db, &batch));
    hone_sweep_release(sweep);
    hone_db_release(db);
    usleep(2000); /* the next sweep has a later date */
    return batch;
}

static hone_status look_up(const char *path, const char *name, hone_batch **batch) {
    hone_db *db = NULL;
    TRY(hone_db_open(path, &db));
    const hone_status status = hone_batch_lookup_custom(db, name, "v1", any_device(), batch);
    hone_db_release(db);
    return status;
}

static void assert_stored(const char *path, const char *name, const hone_batch *swept) {
    hone_batch *found = NULL;
    assert_ok(look_up(path, name, &found));
    assert_string_equal(hone_batch_json(found), hone_batch_json(swept));
    assert_int_equal(hone_batch_knee(found), hone_batch_knee(swept));
    assert_int_equal(hone_batch_peak(found), hone_batch_peak(swept));
    assert_int_equal(hone_batch_iterations(found, 50000), hone_batch_iterations(swept, 50000));
    assert_true(hone_batch_saturated(found) && !hone_batch_stale(found));
    assert_string_equal(hone_batch_stop_reason(found), "the throughput has stopped rising");
    assert_null(hone_batch_config(found));
    hone_batch_release(found);
}

static void iterations_fit_the_cap_at_every_size(void **state) {
    (void)state;
    hone_sweep *sweep = create_sweep("job", NULL, simulated_run, 6);
    hone_batch *batch = NULL;
    assert_ok(hone_sweep_set_max_launch(sweep, 50));
    assert_ok(hone_sweep_set_verify(sweep, true));
    assert_ok(hone_sweep_run(sweep, NULL, &batch));
    assert_int_equal(hone_batch_peak(batch), device.capacity);
    assert_true(device.longest_launch_ms > 25 && device.longest_launch_ms < 50);
    for (uint64_t items = 1; items < 2000000; items += 1 + items / 7) {
        const double ms = simulated_true_ms(
            &device, &(hone_stage_call){
                         .items = items, .stage = 2, .count = hone_batch_iterations(batch, items)});
        assert_true(ms > 15 && ms < 50);
    }
    json_t *document = json_loads(hone_batch_json(batch), 0, NULL);
    const double measured = json_number_value(json_at(document, "verified.wall_ms"));
    assert_true(fabs(measured / hone_batch_time_ms(batch, device.capacity) - 1) < 0.001);
    json_decref(document);
    hone_batch_release(batch);
    hone_sweep_release(sweep);
}

static hone_status take_a_millisecond(const hone_stage_call *call, double *ms, void *context) {
    (void)ms;
    (void)context;
    usleep(1000);
    return call->items < 4 ? HONE_OK : HONE_ERROR_MEMORY;
}

static void calls_that_give_no_time_are_timed(void **state) {
    (void)state;
    hone_sweep *sweep = NULL;
    hone_batch *batch = NULL;
    assert_ok(hone_sweep_create_custom("nap", NULL, NULL, take_a_millisecond, NULL, &sweep));
    assert_ok(hone_sweep_add_stage(sweep, "nap", HONE_STAGE_TRANSFER, 0));
    assert_ok(hone_sweep_set_time_limit(sweep, 0.2));
    assert_ok(hone_sweep_run(sweep, NULL, &batch));
    assert_true(hone_batch_time_ms(batch, 1) >= 1);
    assert_int_equal(hone_batch_iterations(batch, 1), 0);
    hone_batch_release(batch);

    assert_ok(hone_sweep_set_step(sweep, 4));
    assert_fails(hone_sweep_run(sweep, NULL, &batch), HONE_ERROR_MEMORY,
                 "out of memory at 4 items: nap failed");
    assert_null(batch);
    hone_sweep_release(sweep);
}

static hone_status refusal;

static hone_status refuse_the_third_size(uint64_t items, const hone_config *config, void *context) {
    (void)config;
    (void)context;
    return items > 2 * device.step ? FAIL(refusal, "my words") : HONE_OK;
}

static void a_callback_s_status_decides_how_the_sweep_ends(void **state) {
    (void)state;
    hone_sweep *sweep = create_sweep("refused", refuse_the_third_size, simulated_run, 6);
    hone_batch *batch = NULL;
    refusal = HONE_ERROR_NO_RESULT;
    assert_ok(hone_sweep_run(sweep, NULL, &batch));
    assert_int_equal(hone_batch_peak(batch), 2 * device.step);
    assert_contains(hone_batch_json(batch), "\"stopped\":\"max_launch\"");
    assert_contains(hone_batch_stop_reason(batch), "my words");
    hone_batch_release(batch);

    refusal = HONE_ERROR_COMPILE;
    assert_fails(hone_sweep_run(sweep, NULL, &batch), refusal, "my words");
    hone_sweep_release(sweep);
}

static int64_t parameter(const hone_config *config, const char *name) {
    int64_t value = 0;
    assert_ok(hone_config_integer(config, name, &value));
    return value;
}

static hone_status prepare_configured(uint64_t items, const hone_config *config, void *context) {
    (void)context;
    assert_int_equal(
        items % (uint64_t)(10 * parameter(config, "LOCAL") * parameter(config, "WIDTH")), 0);
    return parameter(config, "WIDTH") == 8 ? FAIL(HONE_ERROR_COMPILE, "too wide") : HONE_OK;
}

/* At light load the smallest and narrowest groups are quickest; at full load, 768 by 2. */
static hone_status run_configured(const hone_stage_call *call, double *ms, void *context) {
    const double local = (double)parameter(call->config, "LOCAL");
    const double width = (double)parameter(call->config, "WIDTH");
    const double light = 1 + local * width / 512;
    const double full = (double)call->items / 20000 *
                        (1 + 0.1 * fabs(log2(local / 768)) + 0.1 * fabs(log2(width / 2)));
    hone_stage_call unloaded = *call;
    unloaded.items = 1;
    TRY(simulated_run(&unloaded, ms, context));
    *ms *= fmax(light, full);
    return HONE_OK;
}

static void a_local_size_that_wins_only_at_full_load_is_found(void **state) {
    (void)state;
    hone_space *space = NULL;
    hone_batch *batch = NULL;
    hone_sweep *sweep = create_sweep("tuned", prepare_configured, run_configured, 1);
    device.noise = 0.01;
    device.cold = 1;
    device.warming_ms = 50;
    assert_ok(hone_space_create(&space));
    assert_ok(hone_space_add_parameter(space, "LOCAL", "[32, 64, 128, 256, 384, 512, 768, 1024]"));
    assert_ok(hone_space_add_parameter(space, "WIDTH", "[1, 2, 4, 8]"));
    assert_fails(hone_sweep_set_space(sweep, space, "LOCAL * WIDE", 0), HONE_ERROR_INPUT, "WIDE");
    assert_ok(hone_sweep_set_space(sweep, space, "LOCAL * WIDTH", 0));
    hone_space_release(space);
    assert_ok(hone_sweep_set_step(sweep, 10));
    assert_ok(hone_sweep_set_device(sweep, any_device()));
    assert_ok(hone_sweep_run(sweep, NULL, NULL));
    assert_ok(hone_batch_lookup_custom(NULL, "tuned", "v1", any_device(), &batch));
    assert_string_equal(hone_config_text(hone_batch_config(batch)), "LOCAL=768,WIDTH=2");
    assert_int_equal(hone_batch_peak(batch), 6 * 15360);
    hone_batch_release(batch);

    assert_ok(hone_sweep_set_max_launch(sweep, 0.001));
    assert_fails(hone_sweep_run(sweep, NULL, &batch), HONE_ERROR_NO_RESULT,
                 "no configuration of tuned ran");
    hone_sweep_release(sweep);
}

static void the_latest_sweep_survives_export_import_merge_and_shipping(void **state) {
    (void)state;
    hone_batch *missing = NULL;
    hone_batch_release(sweep_into("old.db", "job", 3));
    hone_batch_release(sweep_into("new.db", "job", 7));
    hone_batch *latest = sweep_into("new.db", "job", 5);
    assert_stored("new.db", "job", latest);
    assert_fails(look_up("new.db", "other", &missing), HONE_ERROR_NOT_FOUND, "has not been swept");

    assert_int_equal(run_hone("db export --db new.db --kernel job --winners -o job.txt").status, 0);
    assert_int_equal(run_hone("db import --db imported.db job.txt").status, 0);
    assert_stored("imported.db", "job", latest);
    assert_int_equal(run_hone("db merge --db one.db old.db new.db").status, 0);
    assert_int_equal(run_hone("db merge --db two.db new.db old.db").status, 0);
    assert_stored("one.db", "job", latest);
    assert_stored("two.db", "job", latest);
    assert_int_equal(integer_at(run_hone("db diff old.db new.db --json").json, "changed") > 0,
                     true);

    assert_int_equal(run_hone("db prune --db one.db --stale").status, 0);
    assert_int_equal(run_hone("db prune --db one.db --kernel jo").status, 0);
    assert_stored("one.db", "job", latest);
    assert_int_equal(
        integer_at(run_hone("db prune --db one.db --kernel job --json").json, "removed"), 3);
    assert_fails(look_up("one.db", "job", &missing), HONE_ERROR_NOT_FOUND, "");

    static char *shipped;
    shipped = read_file("job.txt");
    assert_ok(hone_register_tunings(shipped, strlen(shipped)));
    assert_stored("none.db", "job", latest);
    hone_batch *own = NULL;
    assert_ok(look_up("old.db", "job", &own));
    assert_int_equal(hone_batch_peak(own), 3 * 640);
    hone_batch_release(own);
    hone_batch_release(latest);
}

static void import_edited(const char *from, const char *to) {
    char *exported = strdup(run_hone("db export --db source.db").out);
    char *at = strstr(exported, from);
    assert_non_null(at);
    memcpy(at, to, strlen(to)); /* NOLINT(bugprone-not-null-terminated-result) */
    write_file("edited.txt", exported);
    free(exported);
    unlink("edited.db");
    assert_int_equal(run_hone("db import --db edited.db edited.txt").status, 0);
}

static void other_drivers_are_stale_and_other_devices_do_not_answer(void **state) {
    (void)state;
    hone_batch *batch = NULL;
    hone_batch_release(sweep_into("source.db", "edited", 3));
    import_edited("\topencl\t", "\topencl\t?");
    assert_ok(look_up("edited.db", "edited", &batch));
    assert_true(hone_batch_stale(batch));
    hone_batch_release(batch);

    import_edited(hone_device_name(any_device()), "?");
    assert_fails(look_up("edited.db", "edited", &batch), HONE_ERROR_NOT_FOUND,
                 "has not been swept");
    static const char *const damage[][2] = {{"log={", "log=["},
                                            {"\"curve\"", "\"c\":1,\"\""},
                                            {"\"wall_ms\"", "\"x"},
                                            {"\"peak\"", "\"x"}};
    for (size_t i = 0; i < 4; i++) {
        import_edited(damage[i][0], damage[i][1]);
        assert_fails(look_up("edited.db", "edited", &batch), HONE_ERROR_NOT_FOUND,
                     "not a whole sweep");
    }
}

static hone_status give_no_number(const hone_stage_call *call, double *ms, void *context) {
    (void)call;
    (void)context;
    *ms = NAN;
    return HONE_OK;
}

static void misuse_is_refused(void **state) {
    (void)state;
    hone_sweep *sweep = NULL;
    assert_fails(hone_sweep_create_custom("", NULL, NULL, simulated_run, NULL, &sweep),
                 HONE_ERROR_ARGUMENT, "name");
    assert_ok(hone_sweep_create_custom("job", NULL, NULL, give_no_number, NULL, &sweep));
    assert_fails(hone_sweep_run(sweep, NULL, NULL), HONE_ERROR_ARGUMENT, "has no stages");
    assert_ok(hone_sweep_add_stage(sweep, "loop", HONE_STAGE_LOOP, 0));
    assert_fails(hone_sweep_run(sweep, NULL, NULL), HONE_ERROR_ARGUMENT, "nothing to run");
    assert_fails(hone_sweep_add_stage(sweep, "more", HONE_STAGE_LOOP, 1), HONE_ERROR_ARGUMENT,
                 "a loop already");
    assert_fails(hone_sweep_add_stage(sweep, "\xff", HONE_STAGE_KERNEL, 0), HONE_ERROR_ARGUMENT,
                 "UTF-8");
    assert_ok(hone_sweep_add_stage(sweep, "last", HONE_STAGE_KERNEL, 0));
    assert_fails(hone_sweep_run(sweep, NULL, NULL), HONE_ERROR_ARGUMENT, "last gave a time");
    assert_fails(hone_sweep_set_tuner(sweep, NULL), HONE_ERROR_ARGUMENT, "from hone_sweep_create");
    assert_fails(hone_sweep_set_tolerance(sweep, 2), HONE_ERROR_ARGUMENT, "share < 1");
    assert_fails(hone_sweep_set_max_launch(sweep, NAN), HONE_ERROR_ARGUMENT, "milliseconds > 0");
    assert_ok(hone_sweep_set_step(sweep, 64));
    assert_ok(hone_sweep_set_max_items(sweep, 63));
    assert_fails(hone_sweep_run(sweep, NULL, NULL), HONE_ERROR_ARGUMENT, "past the limit of 63");
    hone_sweep_release(sweep);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(iterations_fit_the_cap_at_every_size),
        cmocka_unit_test(calls_that_give_no_time_are_timed),
        cmocka_unit_test(a_callback_s_status_decides_how_the_sweep_ends),
        cmocka_unit_test(misuse_is_refused),
        cmocka_unit_test(a_local_size_that_wins_only_at_full_load_is_found),
        cmocka_unit_test(the_latest_sweep_survives_export_import_merge_and_shipping),
        cmocka_unit_test(other_drivers_are_stale_and_other_devices_do_not_answer),
    };
    return RUN_TESTS(tests);
}
