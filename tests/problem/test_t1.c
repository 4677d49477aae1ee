#include "support/fixture.h"

#include "problem/fill_arguments.h"
#include "problem/fingerprint.h"

#include <math.h>
#include <string.h>

#define KERNEL "'KernelSpecification."
#define PARAMETER "'ConfigurationSpace.TuningParameters."
#define LOOP(kernel, iterations, count)                                                            \
    "'Hone.Batch': {'Size': 'n', 'Loop': {'KernelName': " kernel ", 'Iterations': " iterations     \
    ", 'Count': " count "}}"

static text warnings;

static void collect(hone_log_level level, const char *message, void *context) {
    (void)level;
    text_append(context, message);
}

static instance *load(const char *edits, const char *variant) {
    hone_problem *problem = NULL;
    instance *sized = NULL;
    write_fixture(edits);
    assert_ok(hone_problem_load("p.json", variant, &problem));
    assert_ok(instance_create(problem, NULL, NULL, NULL, 0, &sized));
    hone_problem_release(problem);
    return sized;
}

static launch_spec default_spec(const instance *sized, hone_backend backend) {
    hone_config *config = NULL;
    launch_spec spec;
    assert_ok(instance_default(sized, NULL, NULL, &config));
    assert_ok(instance_launch_spec(sized, config, backend, &spec));
    hone_config_release(config);
    return spec;
}

static void bad_input_names_the_field_and_the_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"'ConfigurationSpace': null", "p.json: ConfigurationSpace: this field is required"},
        {KERNEL "LocalSize': null, " KERNEL "LocalSzie': {'X': 1}", "is \"LocalSzie\" a typo?"},
        {KERNEL "Language': 'Vulkan'", "Language: \"Vulkan\" is not one of OpenCL, CUDA"},
        {KERNEL "KernelFile': 'gone.cl'", "KernelFile: cannot read gone.cl"},
        {KERNEL "LocalSize.X': 'WGG'", "LocalSize.X: "},
        {KERNEL "Arguments.1.FillType': 'Script'",
         "Arguments[1].FillType: Script fills are refused"},
        {KERNEL "Arguments.1.Type': 'flaot'", "such as float"},
        {KERNEL "Arguments.1.Size': '2**40'", "Arguments[1].Size: makes 4398046511104 bytes"},
        {KERNEL "Arguments.1.Size': '2**62'", "16 GiB"},
        {KERNEL "Arguments.1.Size': -4", "must be at least 0"},
        {KERNEL "Arguments.1.Size': 'WG * 4'", "write max(WG)"},
        {KERNEL "Arguments.1.Name': 'out'", "used twice"},
        {KERNEL "Arguments.0.FillValue': null", "Arguments[0].FillValue: this field is required"},
        {KERNEL "ProblemSize': [1, 2]", "1 names for the 2 extents"},
        {PARAMETER "0.Values': 'range(10**12)'", "TuningParameters[0].Values: "},
        {PARAMETER "0.Values': '[]'", "TuningParameters[0].Values: "},
        {PARAMETER "0.Values': [1.5]", "TuningParameters[0].Values: "},
        {PARAMETER "0.Values': '[[1]]'", "not a list"},
        {PARAMETER "0.Name': 'a b'", "not a name"},
        {PARAMETER "0.Name': 'n'", "used twice"},
        {"'ConfigurationSpace.Conditions': [{'Expression': 'WG >'}]", "Conditions[0].Expression: "},
        {"'Budget': {'Type': 'TuningDuration', 'BudgetValue': 'soon'}", "\"soon\" is not a number"},
        {"'Hone.Scratch': ['nothing']", "no argument is named \"nothing\""},
        {"'Hone.Tolerance': -1", "cannot be negative"},
        {"'Hone.Batch': {}", "Batch.Size: this field is required"},
        {"'Hone.Batch': {'Size': 'm'}", "not one of Hone.SizeNames"},
        {"'Hone.Batch': {'Size': 'n', 'Upload': ['count']}", "Upload[0]: count must be a Vector"},
        {LOOP("'other'", "9", "'count'"), "no stage has the kernel"},
        {LOOP("'scale'", "'n'", "'count'"), "must not depend on the size of the batch"},
        {LOOP("'scale'", "'WG'", "'count'"), "Loop.Iterations: "},
        {LOOP("'scale'", "9", "'in'"), "Count: in must be an integer Scalar"},
        {LOOP("'scale'", "9", "'count', 'First': 'count'"), "another argument than Count"},
    };
    hone_problem *problem = NULL;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_fixture(cases[i][0]);
        assert_fails(hone_problem_load("p.json", NULL, &problem), HONE_ERROR_INPUT, cases[i][1]);
        assert_contains(hone_error_message(), "p.json");
        assert_null(problem);
    }
    char deep[81] = {0};
    memset(deep, '[', 40);
    memset(deep + 40, ']', 40);
    const char *const texts[][2] = {{" \n", "empty"},
                                    {"{\n\"a\": 1,\n}", "line 3"},
                                    {"[]", "expected an object"},
                                    {deep, "limit of 32"}};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        write_file("p.json", texts[i][0]);
        assert_fails(hone_problem_load("p.json", NULL, &problem), HONE_ERROR_INPUT, texts[i][1]);
    }
}

static void untidy_files_read_like_clean_ones(void **state) {
    (void)state;
    instance *clean = load("", NULL);
    hone_set_log_handler(collect, &warnings);
    instance *untidy =
        load(KERNEL "ProblemSize': '1024', " KERNEL "Arguments.1.FillValue': '1', " KERNEL
                    "Language': 'opencl', " KERNEL "CompilerOptions': [''], " PARAMETER
                    "0.Values': ['0', '1'], " PARAMETER
                    "0.Default': ['0'], 'Notes': 1, 'Hone.Stats': 1, 'Budget': {'Type': "
                    "'ConfigurationCount', 'BudgetValue': '5'}",
             NULL);
    hone_set_log_handler(NULL, NULL);
    assert_string_equal(problem_fingerprint(instance_problem(clean)),
                        problem_fingerprint(instance_problem(untidy)));
    assert_true(instance_problem(untidy)->budget.count == 5);
    assert_string_equal(
        text_string(&warnings),
        "p.json: Hone: unknown field \"Stats\" is ignored; did you mean \"Starts\"?");
    text_free(&warnings);
    instance_release(clean);
    instance_release(untidy);
}

static void each_dialect_has_its_geometry(void **state) {
    (void)state;
    const struct {
        const char *edits;
        size_t groups;
    } cases[] = {
        {"", 64},
        {KERNEL "GlobalSize.X': 'n + 1'", 65},
        {KERNEL "GlobalSizeType': 'CUDA'", 1024},
        {KERNEL "Language': 'CUDA'", 1024},
        {KERNEL "GridDivX': ['WG', '3']", 22},
        {KERNEL "GlobalSize': null", 64},
        {KERNEL "GlobalSize.X': '160'", 10},
        {KERNEL "Arguments.2.Output': 1, " KERNEL "GlobalSize.X': '999999'", 64},
        {KERNEL "Arguments.2.Output': 1, " KERNEL "GlobalSize.X': 'ProblemSize[0] / 2'", 32},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        instance *sized = load(cases[i].edits, NULL);
        launch_spec spec = default_spec(sized, HONE_BACKEND_OPENCL);
        assert_int_equal(spec.stages[0].geometry.groups[0], cases[i].groups);
        assert_int_equal(spec.stages[0].geometry.group_size[0], 16);
        launch_spec_free(&spec);
        instance_release(sized);
    }
}

static void variants_scratch_and_symbols_shape_the_layout(void **state) {
    (void)state;
    instance *sized =
        load("'Hone.Variants': {'32': {'REAL': 'float'}, '64': {'REAL': 'double'}}, "
             "'Hone.Scratch': ['out'], " KERNEL "Arguments.2.Type': 'REAL', " KERNEL
             "Arguments.2.Size': 'n // WG', " KERNEL "Arguments.1.MemoryType': 'Symbol'",
             "64");
    launch_spec opencl = default_spec(sized, HONE_BACKEND_OPENCL);
    launch_spec cuda = default_spec(sized, HONE_BACKEND_CUDA);
    assert_string_equal(opencl.recipe.options, "-DREAL=double -DMODE=0 -DWG=16");
    assert_int_equal(opencl.arguments[2].bytes, 64 * sizeof(double));
    assert_true(opencl.stages[0].argument_count == 3 && opencl.recipe.symbol_count == 0);
    assert_true(cuda.stages[0].argument_count == 2 && cuda.recipe.symbol_count == 1);
    launch_spec_free(&opencl);
    launch_spec_free(&cuda);
    instance_release(sized);
    hone_problem *problem = NULL;
    assert_fails(hone_problem_load("p.json", "16", &problem), HONE_ERROR_INPUT,
                 "the file has 32, 64");
}

static void an_unusable_default_moves_to_the_nearest_valid_one(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {PARAMETER "0.Default': null", "MODE=0,WG=16", "no Default for MODE"},
        {PARAMETER "0.Default': 9", "MODE=1,WG=16", "not among its Values"},
        {"'ConfigurationSpace.Conditions': ['MODE > 0']", "MODE=1,WG=16", "MODE > 0"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        instance *sized = load(cases[i][0], NULL);
        hone_config *config = NULL;
        text doubt = {0};
        assert_ok(instance_default(sized, NULL, &doubt, &config));
        assert_string_equal(hone_config_text(config), cases[i][1]);
        assert_contains(text_string(&doubt), cases[i][2]);
        text_free(&doubt);
        hone_config_release(config);
        instance_release(sized);
    }
}

static void random_fills_follow_the_dialect(void **state) {
    (void)state;
    const struct {
        const char *edits;
        double mean, square;
    } cases[] = {{KERNEL "Arguments.1.FillValue': 4", 2, 16.0 / 3},
                 {KERNEL "GridDivX': ['WG']", 0, 1}};
    for (size_t i = 0; i < 2; i++) {
        instance *sized = load(cases[i].edits, NULL);
        float data[1024];
        assert_ok(
            fill_data(sized, 1, &instance_problem(sized)->arguments[1].fill, data, sizeof data));
        double mean = 0;
        double square = 0;
        for (size_t at = 0; at < 1024; at++) {
            mean += data[at] / 1024;
            square += data[at] * data[at] / 1024;
        }
        assert_true(fabs(mean - cases[i].mean) < 0.15 && fabs(square / cases[i].square - 1) < 0.15);
        instance_release(sized);
    }
}

static void kernel_tuner_s_macros_are_there_for_kernels_that_use_them(void **state) {
    (void)state;
    write_file("tuned.cl", "#ifndef kernel_tuner\n#define WG 1\n#endif\nint grid = grid_size_x;\n");
    instance *sized = load(KERNEL "KernelFile': 'tuned.cl', " KERNEL "GridDivX': ['WG']", NULL);
    launch_spec spec = default_spec(sized, HONE_BACKEND_CUDA);
    assert_string_equal(spec.recipe.options, "-DMODE=0 -DWG=16 -Dkernel_tuner=1 -Dgrid_size_x=64");
    launch_spec_free(&spec);
    instance_release(sized);
}

/* Stored records are keyed by these. If they move, every user's results go stale. */
static void fingerprints_stay_as_released(void **state) {
    (void)state;
    hone_problem *problem = NULL;
    char check[HASH_TEXT_BYTES];
    write_fixture("");
    write_file("fixture.cl", "__kernel void scale() {}\r\n");
    assert_ok(hone_problem_load("p.json", NULL, &problem));
    assert_ok(fingerprint_check(problem, "MODE=0,WG=16", check));
    assert_string_equal(problem_fingerprint(problem), "daa6be35797df1ad712aa5b51ccac513");
    assert_string_equal(check, "1155e655112c037b6d58675006530945");
    hone_problem_release(problem);
}

static void long_generators_are_right_throughout_and_name_their_first_failure(void **state) {
    (void)state;
    static float data[300000];
    instance *sized = load(KERNEL "Arguments.1.FillType': 'Generator', " KERNEL
                                  "Arguments.1.DataSource': 'i + n'",
                           NULL);
    assert_ok(fill_data(sized, 1, &instance_problem(sized)->arguments[1].fill, data, sizeof data));
    for (size_t i = 0; i < 300000; i++) {
        assert_true(data[i] == (float)(i + 1024));
    }
    instance_release(sized);
    sized = load(KERNEL "Arguments.1.FillType': 'Generator', " KERNEL
                        "Arguments.1.DataSource': '1 // ((i + 1) % 100000)'",
                 NULL);
    assert_fails(
        fill_data(sized, 1, &instance_problem(sized)->arguments[1].fill, data, sizeof data),
        HONE_ERROR_INPUT, "at i = 99999");
    instance_release(sized);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_input_names_the_field_and_the_cause),
        cmocka_unit_test(untidy_files_read_like_clean_ones),
        cmocka_unit_test(each_dialect_has_its_geometry),
        cmocka_unit_test(variants_scratch_and_symbols_shape_the_layout),
        cmocka_unit_test(an_unusable_default_moves_to_the_nearest_valid_one),
        cmocka_unit_test(random_fills_follow_the_dialect),
        cmocka_unit_test(long_generators_are_right_throughout_and_name_their_first_failure),
        cmocka_unit_test(kernel_tuner_s_macros_are_there_for_kernels_that_use_them),
        cmocka_unit_test(fingerprints_stay_as_released),
    };
    return RUN_TESTS(tests);
}
