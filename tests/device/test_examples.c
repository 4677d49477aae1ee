/* The example kernels, over random configurations and awkward sizes, against sums on the host.
 * Inputs are small integers, so every order of summing gives the same result exactly.
 * An argument sets how many configurations of each are drawn. */
#include "device/each_device.h"

#include "base/random.h"
#include "problem/instance.h"

#include <hone/search.h>
#include <math.h>
#include <string.h>

enum {
    MAX_ARGUMENTS = 8,
    GUARD_FLOATS = 64
};

static long draws = 2;

/* `data` has the host's copy of each buffer argument. Gives element `at` of the last one. */
typedef float (*oracle)(const int64_t *size, float *const *data, int64_t at);

static float product(const int64_t *size, float *const *data, int64_t at) {
    float sum = 0;
    for (int64_t p = 0; p < size[2]; p++) {
        sum += data[3][at % size[0] + p * size[0]] * data[4][p + at / size[0] * size[2]];
    }
    return sum;
}

static float diffused(const int64_t *size, float *const *data, int64_t at) {
    const int64_t width = size[0];
    const float *cell = data[2] + at;
    return *cell / 2 +
           (cell[at % width ? -1 : 0] + cell[(at + 1) % width ? 1 : 0] +
            cell[at >= width ? -width : 0] + cell[at / width + 1 < size[1] ? width : 0]) /
               8;
}

static float dot(const int64_t *size, float *const *data, int64_t at) {
    (void)at;
    assert_true(data[1] && data[2]);
    float sum = 0;
    for (int64_t i = 0; i < size[0]; i++) {
        sum += data[1][i] * data[2][i];
    }
    return sum;
}

/* NaNs follow each buffer, so that both reading and writing past the end show. */
static float *make_buffer(hone_queue *queue, size_t count, random_state *random,
                          hone_buffer **buffer) {
    float *data = calloc(count + GUARD_FLOATS, sizeof *data);
    assert_non_null(data);
    for (size_t i = 0; i < count + GUARD_FLOATS; i++) {
        data[i] = i < count ? (float)random_below(random, 9) - 4 : NAN;
    }
    assert_ok(hone_buffer_create(queue, (count + GUARD_FLOATS) * sizeof *data, buffer));
    assert_ok(hone_buffer_write(queue, *buffer, 0, data, hone_buffer_bytes(*buffer)));
    return data;
}

static void check_layout(hone_queue *queue, const hone_program *program, const launch_spec *spec,
                         const shape *size, oracle expected) {
    random_state random = {(uint64_t)size->extent[0]};
    float *data[MAX_ARGUMENTS] = {0};
    hone_buffer *buffers[MAX_ARGUMENTS] = {0};
    assert_true(spec->argument_count > 0 && spec->argument_count <= MAX_ARGUMENTS);
    for (size_t i = 0; i < spec->argument_count; i++) {
        if (!spec->arguments[i].scalar) {
            data[i] =
                make_buffer(queue, spec->arguments[i].bytes / sizeof(float), &random, &buffers[i]);
        }
    }
    for (size_t stage = 0; stage < spec->stage_count; stage++) {
        const launch_spec_stage *step = &spec->stages[stage];
        hone_argument arguments[MAX_ARGUMENTS];
        for (size_t i = 0; i < step->argument_count; i++) {
            const launch_spec_argument *given = &spec->arguments[step->arguments[i]];
            arguments[i] =
                (hone_argument){buffers[step->arguments[i]], given->scalar, given->bytes};
        }
        assert_ok(hone_launch(queue, hone_program_kernel(program, stage), &step->geometry,
                              arguments, step->argument_count));
    }
    const size_t last = spec->argument_count - 1;
    const size_t count = spec->arguments[last].bytes / sizeof(float);
    float *out = data[last];
    assert_non_null(out);
    assert_ok(hone_buffer_read(queue, buffers[last], 0, out, hone_buffer_bytes(buffers[last])));
    for (size_t i = 0; i < count + GUARD_FLOATS; i++) {
        if (i < count ? out[i] != expected(size->extent, data, (int64_t)i) : !isnan(out[i])) {
            fail_msg("element %zu of %zu is %g with %s", i, count, out[i], spec->recipe.options);
        }
    }
    for (size_t i = 0; i < spec->argument_count; i++) {
        free(data[i]);
        hone_buffer_release(buffers[i]);
    }
}

/* A NULL `config` stands for the reference kernel. */
static void check_config(hone_queue *queue, const hone_problem *problem, const hone_config *config,
                         const char *const *sizes, oracle expected) {
    const hone_backend backend = hone_device_backend(tested_device);
    hone_program *program = NULL;
    for (; *sizes; sizes++) {
        shape size;
        instance *sized = NULL;
        hone_config *usual = NULL;
        launch_spec spec = {0};
        assert_ok(shape_parse(*sizes, &size));
        assert_ok(instance_create(problem, &size, NULL, NULL, 0, &sized));
        assert_ok(instance_default(sized, tested_device, NULL, &usual));
        assert_ok(config ? instance_launch_spec(sized, config, backend, &spec)
                         : instance_reference_launch_spec(sized, usual, backend, &spec));
        if (!program) {
            assert_ok(program_build(queue, &spec.recipe, NULL, &program));
        }
        check_layout(queue, program, &spec, &size, expected);
        launch_spec_free(&spec);
        hone_config_release(usual);
        instance_release(sized);
    }
    hone_program_release(program);
}

static void check_example(hone_queue *queue, const char *path, double least_valid,
                          const char *const *sizes, oracle expected) {
    hone_problem *problem = NULL;
    instance *sized = NULL;
    hone_search *search = NULL;
    hone_config *config = NULL;
    text doubt = {0};
    double valid = 0;
    assert_ok(hone_problem_load(path, NULL, &problem));
    assert_ok(instance_create(problem, &(shape){0}, NULL, NULL, 0, &sized));
    assert_ok(hone_space_count(instance_space(sized), NULL, &valid, NULL));
    assert_true(valid >= least_valid);
    assert_ok(instance_default(sized, tested_device, &doubt, &config));
    assert_string_equal(text_string(&doubt), "");
    check_config(queue, problem, NULL, sizes, expected);

    assert_ok(hone_search_create(instance_space(sized), &search));
    assert_ok(hone_search_set_strategy(search, "random"));
    assert_ok(hone_search_set_budget(search, (uint64_t)draws));
    while (config) {
        hone_config *fitted = NULL;
        if (instance_adapt(sized, config, tested_device, &fitted) == HONE_OK) {
            check_config(queue, problem, fitted, sizes, expected);
        }
        hone_config_release(fitted);
        hone_config_release(config);
        assert_ok(hone_search_ask(search, &config));
    }
    text_free(&doubt);
    hone_search_release(search);
    instance_release(sized);
    hone_problem_release(problem);
}

static void sgemm_is_right(void **state) {
    const char *const sizes[] = {"1x1x1",     "5x3x0",      "0x3x5",      "33x2x129",
                                 "257x131x7", "780x516x68", "260x259x66", NULL};
    check_example(*state, SOURCE_DIR "/examples/sgemm/sgemm.json", 5000, sizes, product);
}

static void the_stencil_is_right(void **state) {
    const char *const sizes[] = {"1x1", "0x4", "1x300", "1025x1", "1031x131", "256x128", NULL};
    check_example(*state, SOURCE_DIR "/examples/stencil/stencil.json", 100, sizes, diffused);
}

static void the_dot_product_is_right(void **state) {
    const char *const sizes[] = {"0", "1", "1023", "262144", "600001", NULL};
    check_example(*state, SOURCE_DIR "/examples/dot/dot.json", 100, sizes, dot);
}

int main(int count, char **words) {
    draws = count > 1 ? strtol(words[1], NULL, 10) : draws;
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(sgemm_is_right),
        DEVICE_TEST(the_stencil_is_right),
        DEVICE_TEST(the_dot_product_is_right),
    };
    return RUN_ON_EACH_DEVICE(tests);
}
