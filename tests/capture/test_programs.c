/* `hone capture` on programs that know nothing of Hone. */
#include "support/support.h"

#include "base/file.h"

#include <math.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#define APP "'" BUILD_DIR "/tests/opencl_app'"
#define CUDA_APP                                                                                   \
    "env LD_LIBRARY_PATH='" BUILD_DIR "/tests/cuda-stand-ins' '" BUILD_DIR "/tests/cuda_app'"

static int enter(void **state) {
    const int failed = enter_scratch(state);
    write_file("headers/app.h", "typedef struct body { float place; char kind; } body;\n");
    return failed;
}

static json_t *load(const char *path) {
    json_t *document = json_load_file(path, 0, NULL);
    assert_non_null(document);
    return document;
}

static const json_t *kernel_named(const json_t *report, const char *name) {
    const json_t *kernels = json_at(report, "kernels");
    for (size_t i = 0; i < json_array_size(kernels); i++) {
        if (strcmp(string_at(json_array_get(kernels, i), "kernel"), name) == 0) {
            return json_array_get(kernels, i);
        }
    }
    fail_msg("no kernel %s", name);
    return NULL;
}

static float float_in(const char *path, size_t index) {
    text content = {0};
    float number = 0;
    assert_ok(file_read(path, SIZE_MAX, &content));
    assert_true(content.length > index * sizeof number);
    memcpy(&number, content.data + index * sizeof number, sizeof number);
    text_free(&content);
    return number;
}

static void goes_from_a_program_to_its_options_and_geometry(void **state) {
    (void)state;
    command_output ran = run_hone("capture -o whole -- " APP " dlopen 4096x40 256x1");
    assert_int_equal(ran.status, 0);
    assert_string_equal(ran.out, "1.67732e+06\n6531\n");
    assert_contains(ran.err, "scale, launched 41 times");
    assert_contains(ran.err, "; replays; tunes PER_ITEM, HONE_GROUP_X\n");
    assert_true(float_in("whole/scale.data/128/y.in", 255) == 255);
    assert_true(float_in("whole/scale.data/128/y.out", 255) == 6531);

    /* It needs nothing of the program's, and each size has its own scalars. */
    assert_int_equal(run_shell("mv whole moved && mv headers away").status, 0);
    assert_int_equal(run_hone("run moved/scale.json --size 128").status, 0);
    assert_int_equal(rename("away", "headers"), 0);
    assert_contains(run_hone("run moved/scale.json --size 128 --params BIAS=4").err, "wrong");

    ran = run_hone(
        "tune moved/scale.json --size 2048 --set PER_ITEM=2,4 --set HONE_GROUP_X=32 --json");
    assert_int_equal(integer_at(ran.json, "counts.ok"), 2);
    json_t *tuned = json_incref(ran.json);
    const json_int_t per_item = integer_at(tuned, "best.params.PER_ITEM");
    assert_contains(string_at(tuned, "build_options"), per_item == 2 ? "_ITEM=2" : "_ITEM=4");
    assert_null(strstr(string_at(tuned, "build_options"), "HONE_GROUP"));
    assert_int_equal(integer_at(tuned, "geometry.0.global_size.0"), 4096 / per_item);
    const double share = json_real_value(json_at(tuned, "gain.size_share"));
    assert_true(share > 0 && share < 1);
    const double saved = share * (1 - 1 / json_real_value(json_at(tuned, "speedup")));
    assert_true(fabs(json_real_value(json_at(tuned, "gain.saved")) - saved) < 1e-6);
    assert_string_equal(string_at(tuned, "captured_sizes.0.size"), "128");
    assert_true(json_is_null(json_at(tuned, "captured_sizes.0.error")));
    ran = run_hone("lookup moved/scale.json --size 2048 --json");
    assert_true(json_equal(json_at(ran.json, "geometry"), json_at(tuned, "geometry")));
    assert_true(json_equal(json_at(ran.json, "gain"), json_at(tuned, "gain")));
    assert_contains(run_hone("lookup moved/scale.json --size 2048 --options").out,
                    string_at(tuned, "build_options"));
    json_decref(tuned);

    /* At the larger size this is within the tolerance. */
    ran = run_hone(
        "tune moved/scale.json --size 2048 --set BIAS=4 --set PER_ITEM=2 --set HONE_GROUP_X=32");
    assert_contains(ran.out, "not at   128, which needs its own tuning: wrong");
    assert_null(strstr(ran.err, "every size"));
}

static void replays_structs_aliases_offsets_and_images(void **state) {
    (void)state;
    const command_output ran =
        run_hone("capture -o kinds --threshold 0 --no-check --json -- " APP " move shift");
    assert_int_equal(json_array_size(json_at(ran.json, "kernels")), 2);
    assert_int_equal(run_hone("run kinds/move.json --params HONE_GROUP_X=64").status, 0);
    assert_int_equal(run_hone("run kinds/shift.json").status, 0);
    json_t *problem = load("kinds/move.json");
    assert_string_equal(string_at(problem, "KernelSpecification.Arguments.0.Fields.1.Name"),
                        "kind");
    assert_string_equal(string_at(problem, "KernelSpecification.Arguments.3.AccessType"),
                        "ReadOnly");
    assert_true(json_equal(json_at(problem, "KernelSpecification.Arguments.3.Alias"),
                           json_at(problem, "KernelSpecification.Arguments.4.Alias")));
    json_decref(problem);
    problem = load("kinds/shift.json");
    assert_string_equal(string_at(problem, "KernelSpecification.Arguments.2.Sampler.Addressing"),
                        "CLAMP");
    json_decref(problem);
}

static void checks_an_output_that_was_right_before_the_launch(void **state) {
    (void)state;
    static const char *const launches[] = {"refill", "counted", "padded"};
    for (size_t i = 0; i < 3; i++) {
        assert_contains(run_hone("capture -o again -- " APP " %s", launches[i]).err, "; replays");
        assert_contains(run_hone("run again/fill.json --params PER_ITEM=1").err, "wrong");
    }
    assert_contains(run_hone("capture -o idle -- " APP " idle").err, "changed none of its buffers");
    assert_string_equal(run_shell("ls -A idle").out, "");
}

static void counts_the_launches_of_threads_contexts_and_processes(void **state) {
    (void)state;
    const command_output ran = run_hone("capture -o many --no-check --json -- sh -c \"" APP
                                        " threads & " APP " 256x7; wait\"");
    assert_int_equal(integer_at(ran.json, "kernels.0.launches"), 107);
    assert_int_equal(run_hone("run many/scale.json").status, 0);
}

static void keeps_what_ran_before_a_crash_and_exits_alike(void **state) {
    (void)state;
    const command_output ran = run_hone("capture -o ends --no-check -- " APP " 256x3 crash");
    assert_int_equal(ran.status, 128 + SIGKILL);
    assert_contains(ran.err, "was killed");
    assert_int_equal(run_hone("run ends/scale.json").status, 0);

    /* A second capture loses nothing of the first. */
    assert_int_equal(run_hone("capture -o ends --no-check -- " APP " 512x1 --help").status, 7);
    assert_int_equal(access("ends/earlier-1/scale.data/128/y.out", F_OK), 0);
    assert_string_equal(
        run_shell("ls -A ends ends/scale.data").out,
        "ends:\nearlier-1\nscale.data\nscale.json\n\nends/scale.data:\n256\nkernel.cl\n");
}

static void keeps_the_hottest_sizes_within_the_limit(void **state) {
    (void)state;
    command_output ran =
        run_hone("capture -o sizes --no-check --json -- " CUDA_APP " 2x3 3x1 4x2 5x1 6x200");
    assert_int_equal(json_array_size(json_at(ran.json, "kernels.0.sizes")), 3);
    assert_string_equal(string_at(ran.json, "kernels.0.sizes.0"), "384");
    assert_string_equal(string_at(ran.json, "kernels.0.sizes.1"), "128");

    /* Each takes over half of the limit. */
    ran = run_hone("capture -o limit --no-check --max-mb 1 --json -- " CUDA_APP " 2x50 3x300");
    assert_int_equal(json_array_size(json_at(ran.json, "kernels.0.sizes")), 1);
    assert_string_equal(string_at(ran.json, "kernels.0.sizes.0"), "192");
    ran = run_hone("capture -o limit --no-check --max-mb 1 --json -- " APP " 262144x1");
    assert_contains(string_at(ran.json, "kernels.0.error"), "raise --max-mb");
}

static void says_why_a_kernel_has_no_problem(void **state) {
    (void)state;
    command_output ran =
        run_hone("capture -o none -- sh -c \"ulimit -f 8192; exec " APP " 2097152x1\"");
    assert_int_equal(ran.status, 0);
    assert_string_equal(ran.out, "4.39804e+11\n");
    assert_contains(ran.err, "not captured: cannot write its data in none: File too large");
    assert_string_equal(run_shell("ls -A none").out, "");
    assert_contains(run_hone("capture -o none -- " APP " gate").err, "a user event was pending");
    assert_contains(run_hone("capture -o none -- " APP " binary 256x1").err, "source is unknown");
    assert_contains(run_hone("capture -o none -- true").err, "true launched no kernel");
    assert_contains(run_hone("capture").err, "hone capture [OPTIONS] -- PROGRAM");
    ran = run_hone("capture -o none -- ./absent");
    assert_int_equal(ran.status, 2);
    assert_contains(ran.err, "cannot run ./absent");
}

static void captures_cuda_from_nvrtc(void **state) {
    (void)state;
    const command_output ran = run_hone("capture -o cuda --no-check --json -- " CUDA_APP " 2x30");
    assert_int_equal(ran.status, 0);
    assert_contains(ran.err, "8120\n");
    assert_true(json_real_value(json_at(ran.json, "device_time_ms")) == 80);
    assert_int_equal(integer_at(kernel_named(ran.json, "add<float>"), "launches"), 30);
    assert_true(json_real_value(json_at(kernel_named(ran.json, "(other kernels)"), "share")) ==
                0.25);
    assert_true(float_in("cuda/add_float_.data/128/y.out", 99) == 99 * 2 + 5);
    assert_true(float_in("cuda/add_float_.data/128/table.in", 1) == 6);

    json_t *problem = load("cuda/add_float_.json");
    const json_t *kernel = json_at(problem, "KernelSpecification");
    assert_string_equal(string_at(kernel, "LocalSize.X"), "BLOCK");
    assert_int_equal(json_array_size(json_at(kernel, "CompilerOptions")), 1);
    assert_int_equal(integer_at(kernel, "Arguments.1.Alias.Offset"), (256 - 64) * sizeof(float));
    assert_string_equal(string_at(kernel, "Arguments.2.AccessType"), "ReadOnly");
    assert_true(json_number_value(json_at(kernel, "Arguments.3.FillValue")) == 2);
    json_decref(problem);
    assert_contains(run_hone("lookup cuda/add_float_.json --device-name H100 --options").out,
                    "-DBLOCK=64 \"-DNOTE=\\\"a b\\\"\"");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(goes_from_a_program_to_its_options_and_geometry),
        cmocka_unit_test(replays_structs_aliases_offsets_and_images),
        cmocka_unit_test(checks_an_output_that_was_right_before_the_launch),
        cmocka_unit_test(counts_the_launches_of_threads_contexts_and_processes),
        cmocka_unit_test(keeps_what_ran_before_a_crash_and_exits_alike),
        cmocka_unit_test(keeps_the_hottest_sizes_within_the_limit),
        cmocka_unit_test(says_why_a_kernel_has_no_problem),
        cmocka_unit_test(captures_cuda_from_nvrtc)};
    return cmocka_run_group_tests(tests, enter, leave_scratch);
}
