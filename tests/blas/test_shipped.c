/* What the shipped tunings answer for an H100 and an H200, which needs no GPU. */
#include "support/support.h"

#include "base/array.h"
#include "blas/handle.h"
#include "db/plan.h"

static chain_answer look_up(const char *name, const char *variant, int64_t m, int64_t k,
                            int64_t regularity) {
    const device_identity chip = {name, "NVIDIA", "gpu", "SM9.0", "cuda", ""};
    const shape size = {.rank = 7, .extent = {m, m, k, 1, 1, 1, regularity}};
    hone_db *db = NULL;
    hone_problem *problem = NULL;
    instance *sized = NULL;
    chain_answer answer;
    assert_ok(blas_register());
    assert_ok(db_open_in_memory(&db));
    assert_ok(hone_problem_load("hone/blas/gemm.json", variant, &problem));
    assert_ok(instance_create_remote(problem, &size, &chip, &sized));
    assert_ok(lookup_problem(db, sized, NULL, &chip, NULL, &answer));
    assert_int_equal(answer.match, HONE_MATCH_DEVICE);
    instance_release(sized);
    hone_problem_release(problem);
    hone_db_release(db);
    return answer;
}

static void assert_tensor_cores(const char *name) {
    static const char *const variants[] = {"16", "64", "6464"};
    static const int64_t sizes[][3] = {
        {6500, 6500, 3}, {6550, 6550, 3}, {6550, 300, 3}, {6551, 6551, 1}, {1500, 1500, 2}};
    for (size_t i = 0; i < COUNT_OF(variants) * COUNT_OF(sizes); i++) {
        const int64_t *size = sizes[i % COUNT_OF(sizes)];
        const chain_answer answer =
            look_up(name, variants[i / COUNT_OF(sizes)], size[0], size[1], size[2]);
        assert_contains(hone_config_value(answer.config, "METHOD"), "MMA");
        hone_config_release(answer.config);
    }
}

/* A single stored result without them would make a cliff for all the sizes near it. */
static void large_products_keep_to_the_tensor_cores(void **state) {
    (void)state;
    assert_tensor_cores("NVIDIA H100 80GB HBM3");
    assert_tensor_cores("NVIDIA H200");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(large_products_keep_to_the_tensor_cores)};
    return RUN_TESTS(tests);
}
