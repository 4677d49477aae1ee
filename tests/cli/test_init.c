#include "support/fixture.h"

#include <string.h>
#include <unistd.h>

static bool is_among(const json_t *word, const char *spaced_words) {
    char padded[64];
    snprintf(padded, sizeof padded, " %s ", json_is_string(word) ? json_string_value(word) : "?");
    return strstr(spaced_words, padded);
}

/* The rules of T1's schema that Hone's reader does not hold files to. */
static void assert_strict_t1(const json_t *problem) {
    size_t i = 0;
    const json_t *item = NULL;
    json_array_foreach(json_at(problem, "ConfigurationSpace.TuningParameters"), i, item) {
        assert_true(json_is_string(json_at(item, "Values")) && json_at(item, "Type"));
    }
    json_array_foreach(json_at(problem, "ConfigurationSpace.Conditions"), i, item) {
        assert_true(json_is_array(json_at(item, "Parameters")));
    }
    assert_true(json_is_string(json_at(problem, "KernelSpecification.LocalSize.X")));
    json_array_foreach(json_at(problem, "KernelSpecification.Arguments"), i, item) {
        const json_t *size = json_object_get(item, "Size");
        const json_t *fill = json_object_get(item, "FillValue");
        assert_true((!size || json_is_integer(size)) && (!fill || json_is_number(fill)));
        assert_true(is_among(json_at(item, "MemoryType"), " Scalar Vector Local Symbol "));
        assert_true(is_among(json_at(item, "Type"),
                             " uint8 int32 uint32 uint64 float float4 double custom "));
    }
}

static void a_draft_tunes_as_it_stands(void **state) {
    (void)state;
    write_file("k/axpy.cl", "#ifndef STEP\n#define STEP 3\n#endif\n#define TWO 2\n"
                            "// __kernel void decoy(int x)\n"
                            "__kernel __attribute__((reqd_work_group_size(WG, 1, 1)))\n"
                            "void axpy(unsigned int n, float a, __global const float *restrict x, "
                            "__global float *y) {\n"
                            "    const int I = get_global_id(0) + 0 * STEP;\n"
                            "#if TWICE\n    if (I < n) y[I] += TWO * a * x[I] / 2;\n#else\n    if "
                            "(I < n) y[I] += a * x[I];\n#endif\n}\n");
    assert_contains(run_hone("init k/axpy.cl").out, "unless -D sets them: TWICE.");
    assert_int_equal(integer_at(run_hone("space k/axpy.json --json").json, "valid"), 5 * 6);
    command_output output =
        run_hone("tune k/axpy.json --budget 2 --size 4096 --device %s", cpu_device_id());
    assert_contains(output.out, "2 ok");
    assert_contains(output.out, "speed-up");
    assert_contains(output.out, "default configuration, STEP=3,WG=64");
    assert_contains(run_hone("init k/axpy.cl").err, "exists already");
}

static void a_draft_with_structs_and_images_runs(void **state) {
    (void)state;
    write_file("my headers/cell.h", "typedef struct { char tag; REAL v[3]; int3 at; } cell;\n");
    write_file(
        "mix.cl",
        "#include <cell.h>\n#define GROUP_X 0\n"
        "kernel void first(global int *y) { y[0] = OTHER; }\n"
        "kernel void mixed(int width, int height, global cell *cells, cell one, int2 shift,\n"
        "    read_only image2d_t in, sampler_t edge, write_only image2d_t out,\n"
        "    global uchar4 *colours, local float4 *part) {\n"
        "  const int2 at = (int2)(get_global_id(0), get_global_id(1));\n"
        "  if (at.x >= width || at.y >= height) return;\n"
        "  cells[at.y * width + at.x].v[2] += one.v[1] * shift.y * COUNT;\n"
        "  colours[at.y * width + at.x].y = sizeof NAME;\n"
        "  write_imagef(out, at, convert_float4(read_imageui(in, edge, at)));\n}\n");
    const char *init = "init mix.cl --kernel mixed -DREAL=float -I 'my headers' "
                       "-D 'NAME=\"a b\"' --options '-DCOUNT=2 -cl-mad-enable'";
    const command_output drafted = run_hone("%s -o -", init);
    assert_strict_t1(drafted.json);
    assert_contains(drafted.err, "made up: OTHER.");
    assert_contains(drafted.err, "images are guesses: in, out.");
    assert_int_equal(integer_at(drafted.json, "KernelSpecification.Arguments.2.Fields.2.Offset"),
                     16);
    assert_string_equal(string_at(drafted.json, "ConfigurationSpace.TuningParameters.0.Name"),
                        "COUNT");
    assert_int_equal(access("-", F_OK), -1);
    assert_int_equal(access("mix.json", F_OK), -1);

    write_file("elsewhere/file", "");
    assert_string_equal(
        string_at(run_hone("%s -o elsewhere/p.json --json", init).json, "kernels.0"), "first");
    const command_output ran =
        run_hone("run elsewhere/p.json --size 13x7 --device %s", cpu_device_id());
    assert_string_equal(ran.err, "");
    assert_int_equal(ran.status, 0);
}

static void a_type_or_a_macro_s_parameter_is_not_tuned(void **state) {
    (void)state;
    write_file("k.cl",
               "#define MIX(P, Q) ((P) + (Q))\ntypedef struct { float re, im; } CPLX;\n"
               "kernel void k(global float *x) { CPLX z = {1, 2}; *x = MIX(z.re, z.im); }\n");
    const json_t *parameters =
        json_at(run_hone("init k.cl -o -").json, "ConfigurationSpace.TuningParameters");
    assert_int_equal(json_array_size(parameters), 1);
    assert_string_equal(string_at(parameters, "0.Name"), "GROUP_X");
}

static void a_cuda_draft_loads(void **state) {
    (void)state;
    write_file("k.cu",
               "__constant__ float weights[9];\n"
               "template <class T = double> __global__ void k(T *x, size_t n) {\n"
               "  extern __shared__ T part[];\n"
               "  x[threadIdx.y * block_size_y + threadIdx.x * block_size_x] = weights[0];\n}\n");
    const command_output output = run_hone("init k.cu -o -");
    assert_strict_t1(output.json);
    assert_string_equal(string_at(output.json, "KernelSpecification.KernelName"), "k<>");
    assert_string_equal(string_at(output.json, "KernelSpecification.LocalSize.X"), "block_size_x");
    assert_string_equal(string_at(output.json, "KernelSpecification.Arguments.2.MemoryType"),
                        "Symbol");
    write_file("cuda.json", output.out);
    assert_int_equal(integer_at(run_hone("space cuda.json --json").json, "valid"), 36);
}

static void a_failure_names_its_cause_and_writes_nothing(void **state) {
    (void)state;
    write_file("real.cl", "kernel void k(global REAL *x) {}\n");
    command_output output = run_hone("init real.cl");
    assert_int_equal(output.status, 2);
    assert_contains(output.err, "nothing defines REAL");

    setenv("HONE_LIBCLANG", "./gone.so", 1);
    output = run_hone("init real.cl -DREAL=float");
    unsetenv("HONE_LIBCLANG");
    assert_int_equal(output.status, 1);
    assert_contains(output.err, "gone.so");
    assert_contains(output.err, "install");
    assert_int_equal(access("real.json", F_OK), -1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_draft_tunes_as_it_stands),
        cmocka_unit_test(a_draft_with_structs_and_images_runs),
        cmocka_unit_test(a_type_or_a_macro_s_parameter_is_not_tuned),
        cmocka_unit_test(a_cuda_draft_loads),
        cmocka_unit_test(a_failure_names_its_cause_and_writes_nothing),
    };
    return RUN_TESTS(tests);
}
