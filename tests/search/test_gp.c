/* The Gaussian process against the textbook's formulas in double precision. */
#include "search/gaussian_process.h"

#include "base/random.h"
#include "support/support.h"

#include <math.h>

enum {
    DISTANCES = 3,
    FEATURES = DISTANCES + 1,
    POINTS = 70
};

static const float weights[FEATURES + GP_NOISES] = {0.5F, 0.5F, 0.5F, 1, 0.02F, 0.3F};

static double covariance(const float *a, const float *b) {
    double distance = 0;
    for (size_t i = 0; i < DISTANCES; i++) {
        distance += weights[i] * fmin(fabs((double)a[i] - b[i]), 1);
    }
    return pow(1 + distance / 2, -2) + (double)weights[DISTANCES] * a[DISTANCES] * b[DISTANCES];
}

static void draw_input(random_state *random, float *input) {
    input[0] = (float)random_unit(random);
    input[1] = (float)random_unit(random);
    input[2] = (float)random_below(random, 4);
    input[3] = (float)random_unit(random);
}

/* Only the first feature matters, and every fifth target is a noisy one and is off. */
static void fill(gp *process, arena *pool, float *targets) {
    assert_ok(gp_create(process, DISTANCES, 1, POINTS, pool));
    memcpy(process->weights, weights, sizeof weights);
    random_state random = {7};
    for (size_t i = 0; i < POINTS; i++) {
        draw_input(&random, gp_input(process, i));
        process->noisy[i] = i % 5 == 0;
        targets[i] = sinf(6 * gp_input(process, i)[0]) + (i % 5 == 0 ? (float)(i % 3) - 1 : 0);
    }
}

/* Eliminates the points from the joint covariance of points, query and targets. */
static void predict_slowly(const gp *process, const float *targets, const float *query,
                           double *mean, double *variance) {
    static double joint[POINTS + 1][POINTS + 2];
    const size_t count = process->count;
    for (size_t i = 0; i <= count; i++) {
        const float *input = i < count ? gp_input(process, i) : query;
        for (size_t j = 0; j <= count; j++) {
            joint[i][j] = covariance(input, j < count ? gp_input(process, j) : query);
        }
        joint[i][i] += i < count ? weights[FEATURES + process->noisy[i]] : 0;
        joint[i][count + 1] = i < count ? targets[i] : 0;
    }
    for (size_t pivot = 0; pivot < count; pivot++) {
        for (size_t i = pivot + 1; i <= count; i++) {
            const double ratio = joint[i][pivot] / joint[pivot][pivot];
            for (size_t j = pivot; j <= count + 1; j++) {
                joint[i][j] -= ratio * joint[pivot][j];
            }
        }
    }
    *mean = -joint[count][count + 1];
    *variance = joint[count][count];
}

static void predictions_are_right_as_points_come_and_go(void **state) {
    (void)state;
    gp process;
    gp_block block;
    float targets[POINTS];
    float queries[LANES][FEATURES];
    arena pool = {0};
    fill(&process, &pool, targets);
    assert_ok(gp_block_create(&process, &pool, &block));
    random_state random = {8};
    for (size_t lane = 0; lane < LANES; lane++) {
        draw_input(&random, queries[lane]);
        gp_block_set(&process, &block, lane, queries[lane]);
    }
    static const size_t counts[] = {0, 1, 2, 7, 40, 33, 34, POINTS};
    for (size_t step = 0; step < sizeof counts / sizeof *counts; step++) {
        if (counts[step] < process.count) {
            process.count = block.rows = counts[step];
            draw_input(&random, gp_input(&process, process.count));
        }
        gp_grow(&process, counts[step]);
        gp_observe(&process, targets, counts[step]);
        gp_prediction quick;
        float coefficients[POINTS];
        float sums[LANES];
        gp_predict(&process, &block, &quick);
        gp_coefficients(&process, coefficients);
        memcpy(process.scratch.inputs, block.inputs, FEATURES * sizeof(lanes));
        gp_combine(&process, &process.scratch, coefficients, sums);
        for (size_t lane = 0; lane < LANES; lane++) {
            double mean = 0;
            double variance = 0;
            predict_slowly(&process, targets, queries[lane], &mean, &variance);
            assert_true(fabs(quick.means[lane] - mean) < 1e-3 && fabs(sums[lane] - mean) < 1e-3);
            assert_true(fabs(quick.variances[lane] - variance) < 1e-4);
        }
    }
    arena_free(&pool);
}

static void fitting_finds_the_feature_that_matters(void **state) {
    (void)state;
    gp process;
    float targets[POINTS];
    arena pool = {0};
    fill(&process, &pool, targets);
    assert_ok(gp_fit(&process, targets, POINTS, weights, 30));
    const float *fitted = process.weights;
    assert_true(fitted[0] > 5 * fitted[1] && fitted[0] > 5 * fitted[2]);
    assert_true(fitted[FEATURES + GP_NOISE] < weights[FEATURES + GP_NOISE]);
    assert_true(fitted[FEATURES + GP_HIGH_NOISE] > weights[FEATURES + GP_HIGH_NOISE]);
    arena_free(&pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(predictions_are_right_as_points_come_and_go),
        cmocka_unit_test(fitting_finds_the_feature_that_matters),
    };
    return RUN_TESTS(tests);
}
