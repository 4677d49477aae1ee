/* From an embedded problem to a launch, through the public API alone. */
#include "support/fixture.h"

#include <hone/hone.h>
#include <string.h>

static const char kernel[] = "#include \"../common/factor.h\"\n"
                             "__kernel void ramp(__global int *out) { out[get_global_id(0)] = "
                             "get_global_id(0) * FACTOR; }\n";
static const char header[] = "#define FACTOR 3\n";
static const char json[] = "{\"ConfigurationSpace\": {\"TuningParameters\": [{\"Name\": \"WG\", "
                           "\"Values\": [4, 8], \"Default\": 4}]},"
                           " \"KernelSpecification\": {\"Language\": \"OpenCL\", \"KernelName\": "
                           "\"ramp\", \"KernelFile\": \"ramp.cl\","
                           "  \"ProblemSize\": [64], \"LocalSize\": {\"X\": \"WG\"},"
                           "  \"Arguments\": [{\"Type\": \"int32\", \"MemoryType\": \"Vector\", "
                           "\"Size\": \"ProblemSize[0]\"}]}}";

static hone_tuner *create_tuner(hone_problem **problem, const hone_device **device) {
    hone_tuner *tuner = NULL;
    assert_ok(hone_register_file("app/kernels/ramp.cl", kernel, strlen(kernel)));
    assert_ok(hone_register_file("app/common/factor.h", header, strlen(header)));
    assert_ok(hone_problem_parse(json, sizeof json, "app/kernels", NULL, problem));
    assert_ok(hone_device_find(cpu_device_id(), device));
    assert_ok(hone_tuner_create(*problem, &tuner));
    assert_ok(hone_tuner_set_device(tuner, *device));
    return tuner;
}

static void an_embedded_problem_is_tuned_and_launched(void **state) {
    (void)state;
    hone_problem *problem = NULL;
    const hone_device *device = NULL;
    hone_result *result = NULL;
    hone_tuner *tuner = create_tuner(&problem, &device);
    assert_ok(hone_tune(tuner, NULL, &result));
    assert_int_equal(hone_result_count(result, HONE_OUTCOME_OK), 2);
    assert_true(hone_result_time_ms(result) > 0 &&
                hone_result_time_ms(result) <= hone_result_default_time_ms(result));

    hone_queue *queue = NULL;
    hone_plan *plan = NULL;
    hone_buffer *buffer = NULL;
    int32_t out[128];
    assert_ok(hone_queue_create(device, &queue));
    assert_ok(hone_prepare(NULL, problem, queue, (int64_t[]){128}, 1, &plan));
    assert_string_equal(hone_config_text(hone_plan_config(plan)),
                        hone_config_text(hone_result_config(result)));
    assert_true(hone_plan_match(plan) == HONE_MATCH_DEVICE && !hone_plan_exact_size(plan));
    assert_ok(hone_buffer_create(queue, sizeof out, &buffer));
    assert_ok(hone_launch(queue, hone_plan_kernel(plan, 0), hone_plan_geometry(plan, 0),
                          &(hone_argument){.buffer = buffer}, 1));
    assert_ok(hone_buffer_read(queue, buffer, 0, out, sizeof out));
    assert_int_equal(out[127], 381);

    hone_buffer_release(buffer);
    hone_plan_release(plan);
    hone_queue_release(queue);
    hone_result_release(result);
    hone_tuner_release(tuner);
    hone_problem_release(problem);
}

static bool stop_after_one(const hone_result *so_far, void *context) {
    (void)context;
    return hone_result_measured(so_far) == 0;
}

static void the_progress_callback_stops_a_run(void **state) {
    (void)state;
    hone_problem *problem = NULL;
    const hone_device *device = NULL;
    hone_result *result = NULL;
    hone_tuner *tuner = create_tuner(&problem, &device);
    hone_problem_release(problem);
    assert_ok(hone_tuner_set_size(tuner, (int64_t[]){256}, 1));
    assert_ok(hone_tuner_set_progress(tuner, stop_after_one, NULL));
    assert_fails(hone_tune(tuner, NULL, &result), HONE_ERROR_INTERRUPTED, "resumes");
    assert_int_equal(hone_result_measured(result), 1);
    assert_non_null(hone_result_config(result));
    hone_result_release(result);

    assert_fails(hone_tuner_set_values(tuner, "wg", "[1]"), HONE_ERROR_INPUT, "did you mean WG");
    assert_fails(hone_tuner_set_strategy(tuner, "psychic"), HONE_ERROR_ARGUMENT, "psychic");
    assert_fails(hone_register_file("app/common/factor.h", "x", 1), HONE_ERROR_ARGUMENT,
                 "other data");
    hone_tuner_release(tuner);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(an_embedded_problem_is_tuned_and_launched),
                                       cmocka_unit_test(the_progress_callback_stops_a_run)};
    return RUN_TESTS(tests);
}
