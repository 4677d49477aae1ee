#include "support/fixture.h"

#include "problem/fill_arguments.h"
#include "problem/fingerprint.h"

#include <hone/hone.h>
#include <string.h>

enum {
    N = 256
};

#define F32 HONE_TYPE_FLOAT32
#define SCALE(name, body)                                                                          \
    "__kernel void " name "(int n, __global const float *x, __global float *y) {\n"                \
    "    const int i = get_global_id(0);\n"                                                        \
    "    if (i < n) y[i] = " body ";\n}\n"

static const hone_stage scale = {"scale", {"n"}, {"WG"}, NULL};
static float inputs[N], doubled[N];

/* Only FACTOR=2 is right, and it is not the default. */
static hone_builder *start(const char *source) {
    for (int i = 0; i < N; i++) {
        inputs[i] = (float)(i + 1);
        doubled[i] = 2 * inputs[i];
    }
    hone_builder *builder = NULL;
    assert_ok(hone_builder_create("scale", HONE_BACKEND_OPENCL,
                                  source ? source : SCALE("scale", "FACTOR * x[i]"), &builder));
    assert_ok(hone_builder_add_size(builder, "n", N));
    assert_ok(hone_builder_add_parameter(builder, "FACTOR", "[1, 2, 3]", "1"));
    assert_ok(hone_builder_add_parameter(builder, "WG", "[8]", NULL));
    assert_ok(hone_builder_add_condition(builder, "FACTOR < 3"));
    assert_ok(hone_builder_add_scalar(builder, "count", HONE_TYPE_INT32, "n"));
    assert_ok(hone_builder_add_buffer(builder, "x", HONE_USAGE_INPUT, F32, "n"));
    assert_ok(hone_builder_add_buffer(builder, "y", HONE_USAGE_OUTPUT, F32, "n"));
    return builder;
}

static hone_problem *finish(hone_builder *builder) {
    hone_problem *problem = NULL;
    assert_ok(hone_builder_add_stage(builder, &scale));
    assert_ok(hone_builder_finish(builder, &problem));
    hone_builder_release(builder);
    return problem;
}

static void assert_refused(hone_builder *builder, hone_status status, const char *message) {
    hone_problem *problem = NULL;
    hone_builder_add_stage(builder, &scale);
    hone_set_error_message("another call's failure");
    assert_fails(hone_builder_finish(builder, &problem), status, message);
    assert_null(problem);
    hone_builder_release(builder);
}

/* Tunes and releases the problem, and returns how a lookup is answered at another size. */
static hone_match tune_to_factor_2(hone_problem *problem, const char *reference) {
    const hone_device *device = NULL;
    hone_tuner *tuner = NULL;
    hone_result *result = NULL;
    hone_queue *queue = NULL;
    hone_plan *plan = NULL;
    assert_ok(hone_device_find(cpu_device_id(), &device));
    assert_ok(hone_tuner_create(problem, &tuner));
    assert_ok(hone_tuner_set_device(tuner, device));
    assert_ok(hone_tune(tuner, NULL, &result));
    assert_string_equal(hone_config_value(hone_result_config(result), "FACTOR"), "2");
    assert_string_equal(hone_result_reference(result), reference);
    assert_int_equal(hone_result_count(result, HONE_OUTCOME_WRONG), 1);
    assert_int_equal(hone_result_count(result, HONE_OUTCOME_OK), 1);
    assert_ok(hone_queue_create(device, &queue));
    assert_ok(hone_prepare(NULL, problem, queue, (int64_t[]){N}, 1, &plan));
    assert_string_equal(hone_config_value(hone_plan_config(plan), "FACTOR"), "2");
    hone_plan_release(plan);
    assert_ok(hone_prepare(NULL, problem, queue, (int64_t[]){N + 40}, 1, &plan));
    const hone_match match = hone_plan_match(plan);
    hone_plan_release(plan);
    hone_queue_release(queue);
    hone_result_release(result);
    hone_tuner_release(tuner);
    hone_problem_release(problem);
    return match;
}

static void arrays_pick_the_winner_at_their_own_size_alone(void **state) {
    (void)state;
    hone_builder *builder = start(NULL);
    assert_ok(hone_builder_set_input(builder, "x", F32, inputs, N));
    assert_ok(hone_builder_set_expected(builder, "y", F32, doubled, N));
    memset(inputs, 0, sizeof inputs);
    memset(doubled, 0, sizeof doubled);
    assert_int_equal(tune_to_factor_2(finish(builder), "data"), HONE_MATCH_DECLARED);
}

static void a_reference_kernel_picks_it_at_every_size(void **state) {
    (void)state;
    hone_builder *builder = start(NULL);
    const hone_stage plain = {"plain", {"n"}, {"8"}, (const char *[]){"count", "x", "y", NULL}};
    assert_ok(hone_builder_set_reference(builder, SCALE("plain", "x[i] + x[i]"), &plain));
    assert_int_equal(tune_to_factor_2(finish(builder), "kernel"), HONE_MATCH_DEVICE);
}

static void an_array_does_not_fit_another_shape_of_its_length(void **state) {
    (void)state;
    hone_builder *builder = NULL;
    hone_problem *problem = NULL;
    instance *sized = NULL;
    float filled[16];
    assert_ok(hone_builder_create("p", HONE_BACKEND_CUDA, "", &builder));
    hone_builder_add_size(builder, "rows", 2);
    hone_builder_add_size(builder, "columns", 8);
    hone_builder_add_buffer(builder, "a", HONE_USAGE_INPUT_OUTPUT, F32, "rows * columns");
    hone_builder_set_input(builder, "a", F32, inputs, 16);
    hone_builder_add_stage(builder, &(hone_stage){"k", {"rows"}, {"1"}, NULL});
    assert_ok(hone_builder_finish(builder, &problem));
    assert_fails(hone_builder_add_condition(builder, "1"), HONE_ERROR_ARGUMENT, "is finished");
    hone_builder_release(builder);
    assert_ok(instance_create(problem, &(shape){2, {8, 2}}, NULL, NULL, 0, &sized));
    assert_fails(fill_data(sized, 0, &problem->arguments[0].fill, filled, sizeof filled),
                 HONE_ERROR_INPUT, "p: the data of argument a fits only the size 2x8");
    instance_release(sized);
    hone_problem_release(problem);
}

typedef struct fingerprints {
    char code[HASH_TEXT_BYTES], check[HASH_TEXT_BYTES];
} fingerprints;

static fingerprints fingerprints_with(float input, float expected, double limit, float passed) {
    fingerprints found;
    hone_builder *builder = start("");
    inputs[N - 1] = input;
    doubled[N - 1] = expected;
    hone_builder_add_value(builder, "pair", F32, (float[]){1, passed}, 2);
    hone_builder_set_input(builder, "x", F32, inputs, N);
    hone_builder_set_expected(builder, "y", F32, doubled, N);
    hone_builder_set_tolerance(builder, "y", limit);
    hone_problem *problem = finish(builder);
    memcpy(found.code, problem->fingerprint, sizeof found.code);
    assert_ok(fingerprint_check(problem, "", found.check));
    hone_problem_release(problem);
    return found;
}

static void data_enters_the_fingerprints(void **state) {
    (void)state;
    const fingerprints all[] = {fingerprints_with(1, 1, 0, 1), fingerprints_with(1, 1, 0, 1),
                                fingerprints_with(2, 1, 0, 1), fingerprints_with(1, 2, 0, 1),
                                fingerprints_with(1, 1, 1, 1), fingerprints_with(1, 1, 0, 2)};
    assert_memory_equal(&all[0], &all[1], sizeof *all);
    for (size_t i = 2; i < 5; i++) {
        assert_string_equal(all[0].code, all[i].code);
        assert_string_not_equal(all[0].check, all[i].check);
    }
    assert_string_not_equal(all[0].code, all[5].code);
}

static void values_scratch_and_local_memory_reach_the_launch(void **state) {
    (void)state;
    hone_builder *builder = start("");
    hone_builder_add_options(builder, "-DEXTRA=1");
    hone_builder_add_value(builder, "pair", HONE_TYPE_INT16, (int16_t[]){7, -7}, 2);
    hone_builder_add_buffer(builder, "partial", HONE_USAGE_SCRATCH, HONE_TYPE_FLOAT64, "WG");
    hone_builder_add_buffer(builder, "tile", HONE_USAGE_LOCAL, HONE_TYPE_FLOAT16, "WG");
    hone_builder_add_stage(
        builder, &(hone_stage){"first", {"n", "5"}, {"WG", "2"}, (const char *[]){"tile", NULL}});
    hone_problem *problem = finish(builder);
    instance *sized = NULL;
    hone_config *config = NULL;
    launch_spec spec;
    assert_ok(instance_create(problem, NULL, NULL, NULL, 0, &sized));
    assert_ok(instance_default(sized, NULL, NULL, &config));
    assert_ok(instance_launch_spec(sized, config, HONE_BACKEND_OPENCL, &spec));
    assert_string_equal(spec.recipe.options, "-DFACTOR=1 -DWG=8 -DEXTRA=1");
    assert_int_equal(spec.arguments[3].bytes, 4);
    assert_memory_equal(spec.arguments[3].scalar, ((int16_t[]){7, -7}), 4);
    assert_int_equal(spec.arguments[4].bytes, 64);
    assert_int_equal(spec.arguments[5].bytes, 16);
    assert_int_equal(spec.stages[0].geometry.groups[1], 3);
    assert_int_equal(spec.stages[0].arguments[0], 5);
    assert_int_equal(spec.stages[1].argument_count, 6);
    launch_spec_free(&spec);
    hone_config_release(config);
    instance_release(sized);
    hone_problem_release(problem);
}

#define REFUSES(call, status, message)                                                             \
    builder = start(NULL);                                                                         \
    (void)(call);                                                                                  \
    assert_refused(builder, HONE_ERROR_##status, message)

static void mistakes_name_the_argument(void **state) {
    (void)state;
    hone_builder *builder = NULL;
    REFUSES(hone_builder_set_expected(builder, "y", HONE_TYPE_INT32, doubled, N), INPUT,
            "scale: the expected data of argument y is int32, but the buffer is float");
    REFUSES(hone_builder_set_expected(builder, "y", F32, doubled, N - 1), INPUT,
            "argument y has 255 numbers, but the buffer's length is 256");
    REFUSES(hone_builder_set_input(builder, "x", F32, inputs, 1), INPUT, "argument x has 1 ");
    REFUSES(hone_builder_set_input(builder, "x", F32, NULL, N), ARGUMENT, "argument x needs");
    REFUSES(hone_builder_set_input(builder, "x", F32, inputs, SIZE_MAX), ARGUMENT, "16 GiB");
    REFUSES(hone_builder_set_input(builder, "y", F32, inputs, N), ARGUMENT, "y is not an input");
    REFUSES(hone_builder_set_input(builder, "count", F32, inputs, 1), ARGUMENT, "count is not an");
    REFUSES(hone_builder_set_expected(builder, "x", F32, inputs, N), ARGUMENT, "x is not an out");
    REFUSES(hone_builder_set_input(builder, "z", F32, inputs, N), INPUT, "is named \"z\"");
    REFUSES(hone_builder_set_tolerance(builder, "y", -1), INPUT, "argument y: a tolerance");
    REFUSES(hone_builder_add_scalar(builder, "x", F32, "1"), INPUT, "x is used twice");
    REFUSES(hone_builder_add_scalar(builder, "a", (hone_type)13, "1"), ARGUMENT, "a: 13 is not");
    REFUSES(hone_builder_add_scalar(builder, "a", F32, "m"), INPUT, "scale: argument a: ");
    REFUSES(hone_builder_add_buffer(builder, "a", HONE_USAGE_INPUT, F32, "WG * 2 + 1"), INPUT,
            "HONE_USAGE_SCRATCH");
    REFUSES(hone_builder_add_size(builder, "m", 1), ARGUMENT, "add sizes before");
    REFUSES(hone_builder_add_parameter(builder, "n", "[1]", NULL), INPUT, "n is used twice");
    REFUSES(hone_builder_add_condition(builder, "WGG > 1"), INPUT, "condition WGG > 1: ");
    REFUSES(hone_builder_add_stage(builder, &scale) ||
                hone_builder_add_scalar(builder, "a", F32, "1"),
            ARGUMENT, "add arguments before stages");
    REFUSES(hone_builder_set_reference(builder, "void scale(int n, int *x, float *y)", &scale),
            INPUT, "argument x is float");
    builder = start(NULL);
    for (int i = 0; i < PROBLEM_MAX_STAGES; i++) {
        assert_ok(hone_builder_add_stage(builder, &scale));
    }
    assert_refused(builder, HONE_ERROR_INPUT, "at most 16 stages");
}

static void arguments_must_fit_the_declaration(void **state) {
    (void)state;
    static const char *const wrong[][2] = {
        {"void scale(int n, __global const int *x, float *y)",
         "scale: argument x is float, but the kernel declares \"__global const int *x\""},
        {"void scale(int n, float x, float *y)", "x is a buffer"},
        {"void scale(REAL *n, float *x, float *y)", "count is a value"},
        {"void scale(float n, float *x, float *y)", "count is int32"},
        {"void scale(unsigned long long int n, float *x, float *y)", "count is int32"},
        {"void scale(int64_t n, float *x, float *y)", "count is int32"},
        {"void scale(int n, unsigned *x, float *y)", "x is float"},
        {"// scale(a)\nvoid scale (int n, /* a, b */ float *x,\ndouble2 *__restrict__ y)",
         "y is float"}};
    static const char *const fitting[] = {
        "void scale(unsigned int n, const float16 *x, GLOBAL float4 *RESTRICT y)",
        "void scale(int8 n, const char *x, void *y)",
        "void scale(uint32_t n, float x[], pointer y)",
        "void scale(index_t n, struct cell *x, REAL *y)",
        "#define double float\nvoid scale(int n, double *x, double *y)",
        "#if A\nvoid scale(int n, int *x, int *y)\n#else\nvoid scale(int n, float *x, float *y)",
        "void scale(int n,\n#if A\nint\n#else\nfloat\n#endif\n*x, float *y)",
        "void scale(TWO_ARGUMENTS, int *y)",
        "void rescale(int n, int *x, int *y)",
        "void scale(int n, unsigned char *, float *)",
        "void scale(int n, int *x, /* \""};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
        assert_refused(start(wrong[i][0]), HONE_ERROR_INPUT, wrong[i][1]);
    }
    for (size_t i = 0; i < sizeof fitting / sizeof *fitting; i++) {
        hone_problem_release(finish(start(fitting[i])));
    }
    hone_builder *builder = start("void scale(int n, float *x, float *y, double *z)");
    hone_builder_add_buffer(builder, "z", HONE_USAGE_INPUT, HONE_TYPE_BYTES, "8");
    hone_problem_release(finish(builder));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mistakes_name_the_argument),
        cmocka_unit_test(arguments_must_fit_the_declaration),
        cmocka_unit_test(data_enters_the_fingerprints),
        cmocka_unit_test(an_array_does_not_fit_another_shape_of_its_length),
        cmocka_unit_test(values_scratch_and_local_memory_reach_the_launch),
        cmocka_unit_test(arrays_pick_the_winner_at_their_own_size_alone),
        cmocka_unit_test(a_reference_kernel_picks_it_at_every_size),
    };
    return RUN_TESTS(tests);
}
