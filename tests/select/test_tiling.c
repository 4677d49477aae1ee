/* Reading tiles and splits from launch geometries as people write them. */
#include "select/time_model.h"
#include "support/support.h"

#include "base/random.h"

#include <math.h>

enum {
    UNITS = 100
};

typedef double (*formula)(size_t stage, double m, double n, double k);

typedef struct probed {
    formula groups;
    size_t count;
    tiling readings[TILING_MAX_READINGS];
} probed;

static const bool categorical[SHAPE_MAX_RANK] = {[3] = true};

static double groups_of(void *context, size_t stage, const shape *size) {
    assert_int_equal(size->extent[3], 7);
    return ((const probed *)context)
        ->groups(stage, (double)size->extent[0], (double)size->extent[1], (double)size->extent[2]);
}

static probed probe(formula groups, size_t stages) {
    probed found = {.groups = groups};
    found.count = tiling_infer(&(geometry_probe){groups_of, &found, stages},
                               &(shape){4, {100, 100, 100, 7}}, categorical, UNITS, found.readings);
    return found;
}

/* Whether a reading gives the formula's groups at any size in multiples of `step`. */
static bool agrees(const tiling *tiles, formula groups, size_t stage, int64_t step) {
    random_state random = {1};
    bool same = true;
    for (int i = 0; i < 300; i++) {
        shape size = {4, {[3] = 7}};
        for (size_t e = 0; e < 3; e++) {
            size.extent[e] = step * (int64_t)exp2(12 * random_unit(&random));
        }
        model_factors factors;
        factors_set_size(&factors, &size, categorical, UNITS);
        factors_set_tiling(&factors, tiles);
        const double expected = groups_of(&(probed){.groups = groups}, stage, &size);
        same = same &&
               fabs((factors.whole_groups + factors.split_groups) * UNITS / expected - 1) < 1e-9;
    }
    return same;
}

#define FORMULA(name, value)                                                                       \
    static double name(size_t stage, double m, double n, double k) {                               \
        const double tiles = ceil(m / 128) * ceil(n / 32);                                         \
        const double tail = fmod(tiles, 200);                                                      \
        (void)stage, (void)k, (void)tail;                                                          \
        return value;                                                                              \
    }

FORMULA(plain, tiles)
FORMULA(odd_tiles, 3 * ceil(m / 48) * ceil(n / 7) * k)
FORMULA(rounded_down, floor(m / 64) * floor(n / 16))
FORMULA(flattened, ceil(m *n / 256) * ceil(k / 256))
FORMULA(square, ceil(m / 64) * ceil(m / 16))
FORMULA(constant, 40)
FORMULA(fixed_split, tiles *fmax(fmin(floor(k / 96), 8), 1))
FORMULA(filling_split, tiles *fmax(fmin(floor(k / 96), floor(200 / tiles)), 1))
FORMULA(tail_split, tiles + tail * (fmax(fmin(floor(k / 96), floor(200 / fmax(tail, 1))), 1) - 1))
FORMULA(stream_k, tiles - tail + fmax(fmin(tail * floor(k / 96), 200), tail))
FORMULA(persistent, fmin(tiles, 200))
FORMULA(persistent_split, fmin(tail_split(0, m, n, k), 200))
FORMULA(three_stages, stage == 0 ? ceil(m / 256) : stage == 1 ? tiles : k > 500 ? tiles : 0)
FORMULA(never, stage ? NAN : 0)

static void reads_each_geometry(void **state) {
    (void)state;
    const formula formulas[] = {plain,       odd_tiles,     flattened,  square,  constant,
                                fixed_split, filling_split, tail_split, stream_k};
    for (size_t i = 0; i < sizeof formulas / sizeof *formulas; i++) {
        const probed found = probe(formulas[i], 1);
        assert_int_equal(found.count, 1);
        if (!agrees(&found.readings[0], formulas[i], 0, 1)) {
            fail_msg("formula %zu", i);
        }
    }
    assert_true(agrees(probe(rounded_down, 1).readings, rounded_down, 0, 64));
    assert_false(agrees(probe(plain, 1).readings, tail_split, 0, 1));
}

static void sees_the_tasks_of_a_persistent_kernel(void **state) {
    (void)state;
    assert_true(agrees(probe(persistent, 1).readings, plain, 0, 1));
    const probed found = probe(persistent_split, 1);
    assert_int_equal(found.count, 2);
    assert_true(agrees(&found.readings[0], tail_split, 0, 1));
    assert_true(agrees(&found.readings[1], filling_split, 0, 1));
}

static void reads_each_stage_that_always_runs(void **state) {
    (void)state;
    const probed found = probe(three_stages, 3);
    assert_int_equal(found.count, 2);
    assert_true(agrees(&found.readings[0], three_stages, 0, 1));
    assert_true(agrees(&found.readings[1], three_stages, 1, 1));
}

static void has_a_reading_when_no_probe_answers(void **state) {
    (void)state;
    const probed found = probe(never, 2);
    assert_int_equal(found.count, 1);
    assert_int_equal(found.readings[0].axis_count, 0);
    assert_int_equal(found.readings[0].copies, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_each_geometry),
        cmocka_unit_test(sees_the_tasks_of_a_persistent_kernel),
        cmocka_unit_test(reads_each_stage_that_always_runs),
        cmocka_unit_test(has_a_reading_when_no_probe_answers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
