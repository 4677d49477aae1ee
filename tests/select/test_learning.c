/* Learning a portfolio from a synthetic GPU. */
#include "select/synthetic_gpu.h"
#include "support/support.h"

enum {
    SIZES = 100,
    UNITS = 132
};

typedef struct tuned {
    synthetic_gpu gpu;
    shape sizes[SIZES];
    timing_table *table;
    portfolio *folio;
} tuned;

static void tune(tuned *run, size_t rank, timing_table_settings settings) {
    run->gpu = (synthetic_gpu){.units = UNITS, .rank = rank, .noise = 0.02, .random = {rank}};
    for (size_t s = 0; s < SIZES; s++) {
        run->sizes[s] = synthetic_size(&run->gpu, 8, 8192);
    }
    settings.units = UNITS;
    assert_ok(timing_table_create(&settings, &run->table));
    assert_ok(synthetic_tune(&run->gpu, run->table, run->sizes, SIZES, 1400));
    assert_ok(timing_table_portfolio(run->table, &run->folio));
}

static void finish(tuned *run) {
    portfolio_free(run->folio);
    timing_table_free(run->table);
}

static double mean_loss(tuned *run, double low, double high) {
    double sum = 0;
    for (size_t i = 0; i < 200; i++) {
        const shape size = synthetic_size(&run->gpu, low, high);
        sum += synthetic_loss(&run->gpu, run->folio, &size);
    }
    return sum / 200;
}

static void test_loses_little_at_new_sizes(void **state) {
    (void)state;
    for (size_t rank = 1; rank <= 3; rank++) {
        tuned run;
        tune(&run, rank, (timing_table_settings){0});
        assert_true(mean_loss(&run, 8, 8192) < 0.04);
        assert_int_equal(run.folio->held_out.sizes, SIZES / 5);
        assert_true(run.folio->held_out.mean < run.folio->held_out.nearest_mean);
        finish(&run);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_loses_little_at_new_sizes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
