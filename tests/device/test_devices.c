/* Finding devices, and `hone devices`. */
#include "device/backend.h"
#include "support/support.h"

#include <dlfcn.h>
#include <string.h>

static void finding_cuda_leaves_opencl_unloaded(void **state) {
    (void)state;
    const hone_device *device = NULL;
    const hone_status status = hone_device_find("cuda:0", &device);
    assert_true(status == HONE_OK || check_status(status, HONE_ERROR_NO_DEVICE, "NVIDIA"));
    assert_null(dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_NOLOAD));
}

static void the_registry_describes_each_back_end(void **state) {
    (void)state;
    size_t count = 0;
    for (const backend_info *info; (info = backend_at(count)); count++) {
        assert_int_equal(info->kind, count);
        assert_ptr_equal(backend_named(info->name), info);
        assert_ptr_equal(backend_named(info->title), info);
        const backend *table = backend_table(info->kind);
        assert_ptr_equal(&table->info, info);
        assert_int_equal(table->program_load != NULL, info->compile != NULL);
    }
    assert_null(backend_table((hone_backend)count));
    assert_null(backend_named("cuda:0"));
    assert_null(dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_NOLOAD));

    const hone_device by_cuda = {.backend = backend_table(HONE_BACKEND_CUDA), .type = "gpu"};
    const hone_device by_opencl = {.backend = backend_table(HONE_BACKEND_OPENCL), .type = "gpu"};
    assert_true(device_is_better(&by_cuda, &by_opencl));
    assert_false(device_is_better(&by_opencl, &by_cuda));
    assert_false(device_is_better(&by_cuda, &by_cuda));
}

static void bad_ids_are_explained(void **state) {
    (void)state;
    const hone_device *device = NULL;
    const char *const malformed[] = {"", "0", "gpu", "opencl:", "cuda:-1", "opencl:0x", "cudas"};
    for (size_t i = 0; i < sizeof malformed / sizeof *malformed; i++) {
        assert_fails(hone_device_find(malformed[i], &device), HONE_ERROR_ARGUMENT,
                     "use opencl:N, cuda:N, opencl or cuda");
    }
    assert_fails(hone_device_find("opencl:99", &device), HONE_ERROR_NO_DEVICE,
                 device_absence(HONE_BACKEND_OPENCL) ? "install" : "this machine has opencl:0");
    assert_null(device);
    assert_null(hone_device_at(hone_device_count()));
}

static void another_process_lists_the_same(void **state) {
    (void)state;
    const command_output output = run_hone("devices --json");
    assert_int_equal(output.status, 0);
    assert_true(json_is_array(output.json));
    assert_int_equal(json_array_size(output.json), hone_device_count());
    const hone_device *best = NULL;
    hone_device_find(NULL, &best);
    for (size_t i = 0; i < hone_device_count(); i++) {
        const json_t *row = json_array_get(output.json, i);
        const hone_device *device = NULL;
        assert_ok(hone_device_find(string_at(row, "id"), &device));
        assert_ptr_equal(device, hone_device_at(i));
        assert_string_equal(string_at(row, "name"), hone_device_name(device));
        assert_string_equal(string_at(row, "vendor"), hone_device_vendor(device));
        assert_string_equal(string_at(row, "type"), hone_device_type(device));
        assert_string_equal(string_at(row, "architecture"), hone_device_architecture(device));
        assert_int_equal(json_is_true(json_at(row, "default")), device == best);
        assert_true(hone_device_limit(device, HONE_LIMIT_LOCAL_BYTES) >= 1024);
        assert_int_equal(hone_device_limit(device, (hone_limit)99), 0);
    }
}

static void one_gpu_is_the_same_through_both_back_ends(void **state) {
    (void)state;
    const hone_device *cuda = NULL;
    const hone_device *opencl = NULL;
    if (hone_device_find("cuda", &cuda) != HONE_OK ||
        hone_device_find("opencl", &opencl) != HONE_OK ||
        strcmp(hone_device_name(cuda), hone_device_name(opencl)) != 0) {
        skip();
    }
    assert_string_equal(hone_device_vendor(cuda), hone_device_vendor(opencl));
    assert_string_equal(hone_device_architecture(cuda), hone_device_architecture(opencl));
    assert_true(device_cuda_version(cuda) >= 112 && device_cuda_version(opencl) >= 110);
    const hone_device *best = NULL;
    assert_ok(hone_device_find(NULL, &best));
    assert_ptr_equal(best, cuda);
}

static void having_no_device_is_explained(void **state) {
    (void)state;
    write_file("no-vendors/readme", "");
    setenv("OCL_ICD_VENDORS", "no-vendors", 1);
    unsetenv("OCL_ICD_FILENAMES");
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    const command_output output = run_hone("devices --json");
    assert_int_equal(output.status, 0);
    assert_string_equal(output.out, "[]\n");
    assert_contains(output.err, "pocl-opencl-icd");
    assert_contains(output.err, "NVIDIA");
    assert_contains(output.err, "no usable device.\n  OpenCL: ");
    assert_contains(output.err, "\n  CUDA: ");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finding_cuda_leaves_opencl_unloaded),
        cmocka_unit_test(the_registry_describes_each_back_end),
        cmocka_unit_test(bad_ids_are_explained),
        cmocka_unit_test(another_process_lists_the_same),
        cmocka_unit_test(one_gpu_is_the_same_through_both_back_ends),
        cmocka_unit_test(having_no_device_is_explained),
    };
    return RUN_TESTS(tests);
}
