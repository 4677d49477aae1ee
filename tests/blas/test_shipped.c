/* That the shipped tunings are fit to ship, and what they answer for common GPUs. No GPU. */
#include "support/support.h"

#include "addon/addon.h"
#include "base/array.h"
#include "blas/handle.h"
#include "device/stand_in.h"
#include "formats/contribution.h"
#include "plan/plan.h"

#include <string.h>

static lookup_answer look_up(const device_identity *chip, const char *variant,
                             const int64_t sizes[4]) {
    const shape size = {.rank = 7,
                        .extent = {sizes[0], sizes[0], sizes[1], 1, sizes[2], 1, sizes[3]}};
    hone_db *db = NULL;
    hone_device *device = NULL;
    hone_problem *problem = NULL;
    instance *sized = NULL;
    lookup_answer answer;
    assert_ok(blas_register());
    assert_ok(db_open_in_memory(&db));
    assert_ok(hone_problem_load("hone/blas/gemm.json", variant, &problem));
    assert_ok(device_create_absent(chip, &device));
    assert_ok(instance_create(problem, &size, device, NULL, 0, &sized));
    assert_ok(lookup_problem(db, sized, device, chip, NULL, NULL, &answer));
    instance_release(sized);
    free(device);
    hone_problem_release(problem);
    hone_db_release(db);
    return answer;
}

static int64_t tile_area(const hone_config *config) {
    int64_t rows = 0, columns = 0;
    assert_ok(hone_config_integer(config, "TILE_M", &rows));
    assert_ok(hone_config_integer(config, "TILE_N", &columns));
    return rows * columns;
}

static void assert_tensor_cores(const char *name, const char *architecture, const char *backend) {
    const device_identity chip = {name, "NVIDIA", "gpu", architecture, backend, ""};
    static const char *const variants[] = {"16", "64", "6464"};
    /* m and n, k, op_a, regularity */
    static const int64_t sizes[][4] = {{6500, 6500, 1, 3}, {6550, 6550, 1, 3}, {6550, 300, 1, 3},
                                       {6551, 6551, 1, 1}, {1500, 1500, 1, 2}, {6551, 6551, 2, 1}};
    for (size_t i = 0; i < COUNT_OF(variants) * COUNT_OF(sizes); i++) {
        const lookup_answer answer =
            look_up(&chip, variants[i / COUNT_OF(sizes)], sizes[i % COUNT_OF(sizes)]);
        assert_true(answer.match == HONE_MATCH_DEVICE || answer.from_portfolio ||
                    strcmp(backend, "opencl") == 0);
        assert_contains(hone_config_value(answer.config, "METHOD"), "MMA");
        assert_true(tile_area(answer.config) >= (i < COUNT_OF(sizes) ? 128 * 64 : 32 * 32));
        hone_config_release(answer.config);
    }
}

/* A single stored result without them, or with a small tile, would make a cliff for all the sizes
 * near it. */
static void large_products_keep_to_the_tensor_cores(void **state) {
    (void)state;
    assert_tensor_cores("NVIDIA H100 80GB HBM3", "SM9.0", "cuda");
    assert_tensor_cores("NVIDIA H200", "SM9.0", "cuda");
    assert_tensor_cores("NVIDIA A100", "SM8.0", "cuda");
    assert_tensor_cores("NVIDIA GeForce RTX 4090", "SM8.9", "cuda");
    assert_tensor_cores("NVIDIA B200", "SM10.0", "cuda");
}

static void lesser_gpus_get_large_tiles_from_the_stand_ins(void **state) {
    (void)state;
    static const char *const chips[][2] = {{"NVIDIA T4", "SM7.5"},
                                           {"NVIDIA A100", "SM8.0"},
                                           {"NVIDIA GeForce RTX 3090", "SM8.6"},
                                           {"NVIDIA GeForce RTX 4090", "SM8.9"},
                                           {"NVIDIA GeForce RTX 5090", "SM12.0"}};
    for (size_t i = 0; i < COUNT_OF(chips); i++) {
        const device_identity chip = {chips[i][0], "NVIDIA", "gpu", chips[i][1], "cuda", ""};
        const lookup_answer answer = look_up(&chip, "16", (int64_t[]){4096, 4096, 1, 3});
        assert_true(answer.from_portfolio);
        assert_string_equal(hone_config_value(answer.config, "METHOD"), "MMA");
        assert_true(tile_area(answer.config) >= 128L * 128);
        hone_config_release(answer.config);
    }
}

/* Too few of Hopper's members fit there to borrow, and only the stand-ins' small ones. */
static void so_they_do_within_the_48_kib_of_opencl(void **state) {
    (void)state;
    assert_tensor_cores("NVIDIA A100", "SM8.0", "opencl");
    assert_tensor_cores("NVIDIA GeForce RTX 4090", "SM8.9", "opencl");
}

static void instructions_that_never_ran_are_no_default(void **state) {
    (void)state;
    static const struct {
        device_identity chip;
        int64_t order, tile;
    } cases[] = {
        {{"NVIDIA T4", "NVIDIA", "gpu", "SM7.5", "opencl", ""}, 4096, 64},
        {{"AMD Instinct MI250", "AMD", "gpu", "gfx90a", "opencl", ""}, 4096, 64},
        {{"AMD Radeon RX 7900", "AMD", "gpu", "gfx1100", "opencl", ""}, 4096, 128},
        {{"AMD Radeon RX 7900", "AMD", "gpu", "gfx1100", "opencl", ""}, 512, 64},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const lookup_answer answer =
            look_up(&cases[i].chip, "16", (int64_t[]){cases[i].order, 4096, 1, 3});
        assert_string_equal(hone_config_value(answer.config, "METHOD"), "TILED");
        assert_int_equal(tile_area(answer.config), cases[i].tile * cases[i].tile);
        hone_config_release(answer.config);
    }
}

static void assert_fit_to_ship(const char *library, const embedded_file *files) {
    size_t count = 0;
    assert_ok(addon_register(files));
    for (const embedded_file *file = files; file->path; file++) {
        count += string_starts(file->path, "tunings/");
        if (string_starts(file->path, "tunings/") &&
            contribution_check(library, file->path, file->data, file->bytes) != HONE_OK) {
            fail_msg(
                "%s\nAfter an edit of kernels/, run scripts/restamp with a revision from before "
                "it. `hone db export --contribute` writes a file that passes.",
                hone_error_message());
        }
    }
    assert_true(count > 0);
}

static void every_result_is_fit_to_ship(void **state) {
    (void)state;
    assert_fit_to_ship("blas", blas_files);
    assert_fit_to_ship("kdf", kdf_files);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_result_is_fit_to_ship),
        cmocka_unit_test(large_products_keep_to_the_tensor_cores),
        cmocka_unit_test(lesser_gpus_get_large_tiles_from_the_stand_ins),
        cmocka_unit_test(so_they_do_within_the_48_kib_of_opencl),
        cmocka_unit_test(instructions_that_never_ran_are_no_default)};
    return RUN_TESTS(tests);
}
