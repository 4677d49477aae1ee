/* The GPUs' forms of the primitives compile, which needs no GPU. */
#include "device/device.h"
#include "primitives/probe.h"

static void compile_with_clang(const char *target, const char *const *instructions) {
    char *source = source_of(with_variables(2));
    write_file("probe.cl", source);
    char *line = string_format("clang -S -O1 -Werror -cl-std=CL1.2 -target %s -I '%s/kernels' "
                               "-Xclang -finclude-default-header -D__OPENCL_VERSION__=120 probe.cl",
                               target, SOURCE_DIR);
    assert_int_equal(system(line), 0);
    char *assembly = read_file("probe.s");
    for (; *instructions; instructions++) {
        assert_contains(assembly, *instructions);
    }
    free(assembly);
    free(line);
    free(source);
}

static void opencl_forms_compile_for_both_vendors(void **state) {
    (void)state;
    if (system("clang --print-targets 2>&1 | grep -c -e amdgcn -e nvptx64 | grep -qx 2") != 0) {
        skip();
    }
    compile_with_clang("amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib",
                       (const char *[]){"v_alignbit_b32", NULL});
    compile_with_clang("nvptx64-nvidia-nvcl",
                       (const char *[]){"lop3.b32", "prmt.b32", "madc.hi.u32", "dp2a", NULL});
}

static void cuda_forms_compile_without_a_gpu(void **state) {
    (void)state;
    char *source = source_of(with_variables(2));
    const program_recipe recipe = {.source = source, .kernel_names = probes, .kernel_count = 2};
    text log = {0}, binary = {0};
    const hone_status status = program_compile_cuda("SM8.0", &recipe, &log, &binary);
    free(source);
    text_free(&log);
    text_free(&binary);
    if (status == HONE_ERROR_NO_DEVICE) {
        skip();
    }
    assert_ok(status);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(opencl_forms_compile_for_both_vendors),
        cmocka_unit_test(cuda_forms_compile_without_a_gpu),
    };
    return RUN_TESTS(tests);
}
