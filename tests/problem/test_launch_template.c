/* A launch template gives what an instance at each size does. */
#include "support/fixture.h"

#include "base/array.h"
#include "blas/handle.h"
#include "problem/launch_template.h"
#include "problem/problem.h"

#include <string.h>

static void assert_same_launch(const launch_spec *a, const launch_spec *b) {
    assert_string_equal(a->recipe.options, b->recipe.options);
    for (size_t i = 0; i < a->stage_count; i++) {
        assert_memory_equal(&a->stages[i].geometry, &b->stages[i].geometry, sizeof(hone_geometry));
    }
    for (size_t i = 0; i < a->argument_count; i++) {
        assert_int_equal(a->arguments[i].bytes, b->arguments[i].bytes);
        if (a->arguments[i].scalar) {
            assert_memory_equal(a->arguments[i].scalar, b->arguments[i].scalar,
                                a->arguments[i].bytes);
        }
    }
}

/* Gives whether the configuration is allowed at the size. */
static bool compare_at(const instance *sized, const hone_config *config, const hone_device *device,
                       launch_template *model, const shape *size) {
    instance *resized = NULL;
    hone_config *fitted = NULL;
    launch_spec quick = {0};
    launch_spec full = {0};
    assert_ok(instance_resize(sized, size, &resized));
    hone_status status = instance_adapt(resized, config, device, &fitted);
    if (status == HONE_OK) {
        status = instance_launch_spec(resized, config, hone_device_backend(device), &full);
    }
    assert_int_equal(launch_template_apply(model, size, &quick), status);
    if (status == HONE_OK) {
        assert_same_launch(&full, &quick);
    }
    launch_spec_free(&quick);
    launch_spec_free(&full);
    hone_config_release(fitted);
    instance_release(resized);
    return status == HONE_OK;
}

/* Gives the share of the cases that were allowed. */
static double compare_at_random(const char *path, const char *variant) {
    enum {
        CONFIGS = 8,
        SIZES = 12
    };
    random_state random = {1};
    const hone_device *device = NULL;
    hone_problem *problem = NULL;
    instance *sized = NULL;
    assert_ok(hone_device_find(cpu_device_id(), &device));
    assert_ok(hone_problem_load(path, variant, &problem));
    assert_ok(instance_create(problem, NULL, device, NULL, 0, &sized));
    double allowed = 0;
    for (int i = 0; i < CONFIGS; i++) {
        value_index point[SPACE_MAX_PARAMETERS];
        hone_config *config = NULL;
        launch_template *model = NULL;
        assert_ok(space_sample(instance_space(sized), &random, point));
        assert_ok(space_config(instance_space(sized), point, &config));
        assert_ok(launch_template_create(sized, config, device, &model));
        for (int j = 0; j < SIZES; j++) {
            shape size = problem->size;
            for (size_t axis = 0; axis < size.rank; axis++) {
                const uint64_t below = 2U << random_below(&random, 13);
                size.extent[axis] = problem->categorical[axis]
                                        ? size.extent[axis]
                                        : 1 + (int64_t)random_below(&random, below);
            }
            allowed += compare_at(sized, config, device, model, &size);
        }
        launch_template_free(model);
        hone_config_release(config);
    }
    instance_release(sized);
    hone_problem_release(problem);
    return allowed / (CONFIGS * SIZES);
}

static void the_blas_problems_agree(void **state) {
    (void)state;
    assert_ok(blas_register());
    static const char *const paths[] = {"hone/blas/gemm.json", "hone/blas/gemv_n.json",
                                        "hone/blas/gemv_t.json", "hone/blas/dot.json"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        assert_true(compare_at_random(paths[i], "32") > 0.5);
        assert_true(compare_at_random(paths[i], "6464") > 0.5);
    }
}

static void sizes_may_decide_conditions_values_macros_and_scalars(void **state) {
    (void)state;
    static const char *const edits[] = {
        "'ConfigurationSpace.Conditions': ['n % 3 != 2 and WG // (n % 4 - 1) or not WG']",
        "'ConfigurationSpace.TuningParameters.1.Values': '[16] if n % 2 == 0 else [8]'",
        "'Hone.Derived': {'HALF': 'n // 2 + MODE'}, 'Hone.Macros': ['HALF'], "
        "'KernelSpecification.LocalSize.X': '1 if n % 2 == 0 else 2**20'",
        "'ConfigurationSpace.Conditions': ['ProblemSize[0] % 2 == 0'], "
        "'KernelSpecification.Arguments.0.FillValue': 'sum(a * (n + 1) * (n + 2) + sum(a * b * (n "
        "+ 1) * (n + 2) % 7 for b in range(n % 5) if b or MODE) for a in [1, WG]) % 1000'"};
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        write_fixture(edits[i]);
        const double allowed = compare_at_random("p.json", NULL);
        assert_true(allowed > 0.2 && allowed < 0.8);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_blas_problems_agree),
        cmocka_unit_test(sizes_may_decide_conditions_values_macros_and_scalars)};
    return RUN_TESTS(tests);
}
