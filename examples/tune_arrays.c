/* Tunes a kernel from a string, on arrays in memory. */
#include <hone/hone.h>
#include <stdio.h>

static const char *source = "__kernel void square(__global const float *x, __global float *y) {"
                            "    y[get_global_id(0)] = x[get_global_id(0)] * x[get_global_id(0)];"
                            "}";

int main(void) {
    static float x[4096], expected[4096];
    for (int i = 0; i < 4096; i++) {
        x[i] = (float)i;
        expected[i] = x[i] * x[i];
    }
    hone_builder *builder = NULL; /* it remembers its first failure */
    hone_builder_create("square", HONE_BACKEND_OPENCL, source, &builder);
    hone_builder_add_size(builder, "n", 4096);
    hone_builder_add_parameter(builder, "GROUP", "[32, 64, 128]", "64");
    hone_builder_add_buffer(builder, "x", HONE_USAGE_INPUT, HONE_TYPE_FLOAT32, "n");
    hone_builder_add_buffer(builder, "y", HONE_USAGE_OUTPUT, HONE_TYPE_FLOAT32, "n");
    hone_builder_set_input(builder, "x", HONE_TYPE_FLOAT32, x, 4096);
    hone_builder_set_expected(builder, "y", HONE_TYPE_FLOAT32, expected, 4096);
    hone_builder_add_stage(builder, &(hone_stage){"square", {"n"}, {"GROUP"}, NULL});

    hone_problem *problem = NULL;
    hone_tuner *tuner = NULL;
    hone_result *result = NULL;
    const bool failed = hone_builder_finish(builder, &problem) ||
                        hone_tuner_create(problem, &tuner) || hone_tune(tuner, NULL, &result);
    puts(failed ? hone_error_message() : hone_config_text(hone_result_config(result)));
    hone_result_release(result);
    hone_tuner_release(tuner);
    hone_problem_release(problem);
    hone_builder_release(builder);
    return failed;
}
