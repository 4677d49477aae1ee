/* Building and launching. */
#include "device/each_device.h"

#include "device/backend.h"

#include <glob.h>
#include <string.h>
#include <unistd.h>

#define PRELUDE "#include <hone/kernel.h>\n"

static const hone_geometry single = {{1, 1, 1}, {1, 1, 1}, 0};
static const char *const probe[] = {"probe"};

/* What a kernel probe(out) writes first. */
static int run_probe(hone_queue *queue, const char *source, const char *options) {
    hone_program *program = NULL;
    assert_ok(hone_program_build(queue, source, options, probe, 1, &program));
    hone_buffer *out = filled_buffer(queue, 1, -1);
    assert_ok(hone_launch(queue, hone_program_kernel(program, 0), &single,
                          &(hone_argument){.buffer = out}, 1));
    const int value = element_of(queue, out, 0);
    hone_buffer_release(out);
    hone_program_release(program);
    return value;
}

static void the_prelude_means_the_same_everywhere(void **state) {
    const char *source = PRELUDE
        "INLINE int digits(size_t x, size_t y, size_t z) { return x * 100 + y * 10 + z; }\n"
        "#define ALL(f) digits(f(0), f(1), f(2))\n"
        "KERNEL FOR_RESIDENT_GROUPS(2, 1, 3, 1) void probe(GLOBAL int *out) {\n"
        "    LOCAL_ARRAY int kept[4] ALIGNED(16);\n"
        "    if (ALL(get_local_id) == 0) STORE_VECTOR(LOCAL, int4, kept, MAKE_VECTOR(int4,\n"
        "        sizeof(int8_t), sizeof(uint16_t), sizeof(int32_t), sizeof(uint64_t)));\n"
        "    BARRIER();\n"
        "    if (ALL(get_global_id) != 535) return;\n"
        "    STORE_VECTOR(GLOBAL, int4, out, LOAD_VECTOR(LOCAL, int4, kept));\n"
        "    const int ids[] = {ALL(get_local_id), ALL(get_local_size), ALL(get_group_id),\n"
        "        ALL(get_num_groups), ALL(get_global_size), HONE_CUDA - HONE_OPENCL, __LINE__};\n"
        "    UNROLLED for (int i = 0; i < 7; i++) out[4 + i] = ids[i];\n"
        "}\n";
    const int expected[] = {1, 2, 4, 8, 102, 213, 231, 342, 646, testing_cuda() ? 1 : -1, 12};
    hone_queue *queue = *state;
    hone_program *program = NULL;
    assert_ok(hone_program_build(queue, source, "", probe, 1, &program));
    assert_null(hone_program_kernel(program, 1));
    hone_buffer *out = filled_buffer(queue, 11, 0);
    assert_ok(hone_launch(queue, hone_program_kernel(program, 0),
                          &(hone_geometry){{3, 4, 2}, {2, 1, 3}, 0},
                          &(hone_argument){.buffer = out}, 1));
    for (size_t i = 0; i < 11; i++) {
        assert_int_equal(element_of(queue, out, i), expected[i]);
    }
    hone_buffer_release(out);
    hone_program_release(program);
}

static void options_keep_spaces_and_cross_back_ends(void **state) {
    const char *source =
        PRELUDE "KERNEL void probe(GLOBAL int *out) { *out = (T)(A + B) + __LINE__; }";
    assert_int_equal(run_probe(*state, source,
                               " -DT=\"unsigned char\" \"\" -D A=250 \"-DB=4 + 5\" -O3 -std=c++11 "
                               "-use_fast_math -cl-mad-enable"),
                     5);
    hone_program *program = NULL;
    assert_fails(hone_program_build(*state, source, "-DT=\"int", probe, 1, &program),
                 HONE_ERROR_ARGUMENT, "quote");
    assert_fails(hone_program_build(*state, source, "--no-such-option", probe, 1, &program),
                 HONE_ERROR_COMPILE, "option");
}

static void a_source_saved_on_windows_builds(void **state) {
    const char *source = "\xef\xbb\xbf#include <hone/kernel.h>\r\n\r\n"
                         "KERNEL void probe(GLOBAL int *out) { *out = __LINE__ + A; }\r\n";
    assert_int_equal(run_probe(*state, source, "-DA"), 4);
}

static void an_edited_header_is_compiled_again(void **state) {
    const char *source =
        PRELUDE "#include <value.h>\nKERNEL void probe(GLOBAL int *out) { *out = VALUE; }";
    char options[4096] = "-I";
    assert_non_null(getcwd(options + 2, sizeof options - 2));
    write_file("value.h", "#define VALUE 1\n");
    assert_int_equal(run_probe(*state, source, options), 1);
    write_file("value.h", "#define VALUE 2\n");
    assert_int_equal(run_probe(*state, source, options), 2);
}

static void failed_builds_say_why(void **state) {
    hone_program *program = NULL;
    const char *broken = PRELUDE "KERNEL void probe(GLOBAL int *out) { *out = undeclared; }";
    assert_fails(hone_program_build(*state, broken, NULL, probe, 1, &program), HONE_ERROR_COMPILE,
                 "undeclared");
    assert_null(program);
    assert_fails(hone_program_build(*state, PRELUDE "KERNEL void other(GLOBAL int *out) {}", NULL,
                                    probe, 1, &program),
                 HONE_ERROR_NOT_FOUND, "no kernel named probe");
    assert_fails(hone_program_build(*state, NULL, NULL, probe, 1, &program), HONE_ERROR_ARGUMENT,
                 "source");
    assert_fails(hone_program_build(*state, broken, NULL, NULL, 1, &program), HONE_ERROR_ARGUMENT,
                 "name");
}

static void check_refusals(hone_queue *queue) {
    hone_program *samples = build_samples(queue);
    hone_kernel *add = hone_program_kernel(samples, 0);
    hone_buffer *data = filled_buffer(queue, 16, 0);
    const hone_argument one = {NULL, &(int){1}, sizeof(int)};
    const hone_argument wide = {NULL, &(int64_t){1}, sizeof(int64_t)};
    const hone_argument buffer = {.buffer = data};
    const struct {
        hone_argument arguments[4];
        size_t count;
        const char *words;
    } cases[] = {{{one, one}, 2, "add: it takes 3 arguments, not 2"},
                 {{one, one, buffer, one}, 4, "it takes 3 arguments, not 4"},
                 {{one, wide, buffer}, 3, "argument 1 has 8 bytes, and the kernel takes 4"},
                 {{buffer, one, buffer}, 3, "argument 0 is a buffer"},
                 {{one, one, one}, 3, "argument 2"}};
    for (size_t i = 0; add->parameters && i < sizeof cases / sizeof *cases; i++) {
        assert_fails(hone_launch(queue, add, &single, cases[i].arguments, cases[i].count),
                     HONE_ERROR_ARGUMENT, cases[i].words);
    }
    const size_t most = hone_device_limit(tested_device, HONE_LIMIT_GROUP_SIZE);
    const hone_geometry refused[] = {{{1, 1, 1}, {0, 1, 1}, 0},
                                     {{1, 1, 1}, {most, 2, 1}, 0},
                                     {{SIZE_MAX, 1, 1}, {8, 1, 1}, 0},
                                     {{1, 1, 1}, {16, 1, 1}, 0}};
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++) {
        assert_fails(hone_launch(queue, hone_program_kernel(samples, 1), &refused[i], &buffer, 1),
                     HONE_ERROR_LAUNCH, "group");
    }
    assert_ok(launch_add(queue, samples, 3, data));
    assert_int_equal(element_of(queue, data, 0), 3);
    hone_buffer_release(data);
    hone_program_release(samples);
}

static size_t cached_entries(void) {
    glob_t found = {0};
    glob("own-cache/binaries/*.hone-binary", 0, NULL, &found);
    const size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

/* PoCL stands in here for the OpenCL drivers that use the cache. */
static void bad_launches_are_refused_also_from_the_cache(void **state) {
    hone_device *device = (hone_device *)tested_device;
    const bool usual = device->uses_binary_cache;
    device->uses_binary_cache = true;
    setenv("HONE_CACHE_DIR", "own-cache", 1);
    const size_t before = cached_entries();
    for (int round = 0; round < 2; round++) {
        check_refusals(*state);
        assert_int_equal(cached_entries(), before + 1);
    }
    unsetenv("HONE_CACHE_DIR");
    device->uses_binary_cache = usual;
}

static void local_memory_reaches_its_limit(void **state) {
    const char *source = PRELUDE "#if HONE_CUDA\n"
                                 "extern __shared__ int room[];\n"
                                 "KERNEL void probe(int last, GLOBAL int *out) {\n"
                                 "#else\n"
                                 "KERNEL void probe(int last, LOCAL int *room, GLOBAL int *out) {\n"
                                 "#endif\n"
                                 "    if (get_local_id(0) == 1) room[last] = last;\n"
                                 "    BARRIER();\n"
                                 "    if (get_local_id(0) == 0) *out = room[last];\n"
                                 "}\n";
    hone_queue *queue = *state;
    hone_program *program = NULL;
    assert_ok(hone_program_build(queue, source, NULL, probe, 1, &program));
    hone_kernel *kernel = hone_program_kernel(program, 0);
    hone_buffer *out = filled_buffer(queue, 1, 0);
    const size_t limit = hone_device_limit(tested_device, HONE_LIMIT_LOCAL_BYTES);
    const size_t fixed = ((size_t)kernel_describe(kernel).local_bytes + 15) / 16 * 16;
    const int last = (int)((limit - fixed) / sizeof(int)) - 1;
    hone_argument arguments[] = {
        {NULL, &last, sizeof last}, {NULL, NULL, limit - fixed}, {.buffer = out}};
    const hone_geometry pair = {{1, 1, 1}, {2, 1, 1}, 0};
    assert_ok(hone_launch(queue, kernel, &pair, arguments, 3));
    assert_int_equal(element_of(queue, out, 0), last);
    arguments[1].bytes = limit + 4;
    assert_fails(hone_launch(queue, kernel, &pair, arguments, 3), HONE_ERROR_LAUNCH,
                 "local memory");
    hone_buffer_release(out);
    hone_program_release(program);
}

static void resources_are_reported(void **state) {
    const program_recipe recipe = {
        .source = PRELUDE "KERNEL void probe(GLOBAL int *out) {\n"
                          "    LOCAL_ARRAY int kept[256];\n"
                          "    kept[get_local_id(0)] = out[0]; BARRIER(); out[1] = kept[out[2]];\n"
                          "}\n",
        .kernel_names = probe,
        .kernel_count = 1,
        .want_log = true};
    text log = {0};
    hone_program *program = NULL;
    assert_ok(program_build(*state, &recipe, &log, &program));
    const kernel_resources resources = kernel_describe(hone_program_kernel(program, 0));

    /* PoCL 5 leaves local arrays out of its count. */
    assert_in_range(resources.local_bytes, tested_device->nvidia ? 1024 : 0, 2048);
    if (tested_device->nvidia) {
        assert_contains(text_string(&log), "registers");
        assert_in_range(resources.registers, 1, 64);
        assert_int_equal(resources.spill_bytes, 0);
    }
    text_free(&log);
    hone_program_release(program);
}

static void cuda_names_may_be_cpp(void **state) {
    if (!testing_cuda()) {
        skip();
    }
    const program_recipe recipe = {
        .source =
            "namespace ns { __constant__ int table[2];\n"
            "template <typename T> __global__ void sum(T *out) { *out = table[0] + table[1]; } }",
        .kernel_names = (const char *[]){"ns::sum<int>"},
        .kernel_count = 1,
        .symbol_names = (const char *[]){"ns::table"},
        .symbol_count = 1};
    hone_queue *queue = *state;
    text binary = {0};
    hone_program *program = NULL;
    assert_ok(
        program_compile_cuda(hone_device_architecture(tested_device), &recipe, NULL, &binary));
    assert_fails(program_load(queue, binary.data, binary.length - 1, &program), HONE_ERROR_ARGUMENT,
                 "damaged");
    assert_ok(program_load(queue, binary.data, binary.length, &program));
    const int table[] = {40, 2, 0};
    assert_fails(program_write_symbol(queue, program, 0, table, 12), HONE_ERROR_LAUNCH,
                 "ns::table");
    assert_ok(program_write_symbol(queue, program, 0, table, 8));
    hone_buffer *out = filled_buffer(queue, 1, 0);
    assert_ok(hone_launch(queue, hone_program_kernel(program, 0), &single,
                          &(hone_argument){.buffer = out}, 1));
    assert_int_equal(element_of(queue, out, 0), 42);
    hone_buffer_release(out);
    hone_program_release(program);
    text_free(&binary);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(the_prelude_means_the_same_everywhere),
        DEVICE_TEST(options_keep_spaces_and_cross_back_ends),
        DEVICE_TEST(a_source_saved_on_windows_builds),
        DEVICE_TEST(an_edited_header_is_compiled_again),
        DEVICE_TEST(failed_builds_say_why),
        DEVICE_TEST(bad_launches_are_refused_also_from_the_cache),
        DEVICE_TEST(local_memory_reaches_its_limit),
        DEVICE_TEST(resources_are_reported),
        DEVICE_TEST(cuda_names_may_be_cpp),
    };
    return RUN_ON_EACH_DEVICE(tests);
}
