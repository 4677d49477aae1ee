/* Fits a process's weights by the gradient of its marginal likelihood. */
#include "search/gaussian_process.h"

#include <math.h>

typedef struct fit_workspace {
    size_t blocks;
    lanes *inverse_factor; /* by block of columns, then row */
    lanes *alpha;          /* by block: the inverse covariance times the targets */
    lanes *sums;           /* by weight */
    float *step_sizes, *last_slopes;
} fit_workspace;

/* Below this, single precision could not factor the covariance. */
static const float least_noise = 1e-3F;

/* In the logarithm of a weight. */
static const float first_step_size = 0.3F;
static const float spread = 0.6F;

WIDEST_VECTORS static void invert(const gp *process, fit_workspace *work) {
    const size_t count = process->count;
    for (size_t block = 0; block < work->blocks; block++) {
        lanes *column = work->inverse_factor + block * count;
        const size_t first = block * LANES;
        memset(column, 0, count * sizeof *column);
        for (size_t row = first; row < count && row < first + LANES; row++) {
            column[row][row - first] = 1;
        }
        gp_solve(process, column, first);
        lanes alpha = {0};
        for (size_t row = first; row < count; row++) {
            alpha += process->innovations[row] * column[row];
        }
        work->alpha[block] = alpha;
    }
}

/* Adds what the pairs of one point and the scratch block's points give to each derivative. */
WIDEST_VECTORS static void add_pairs(const gp *process, fit_workspace *work, size_t block,
                                     size_t point, float precision) {
    const size_t count = process->count;
    const lanes *column = work->inverse_factor + block * count;
    const lanes *other = work->inverse_factor + point / LANES * count;
    const size_t lane = point % LANES;
    lanes pair_weight = precision * work->alpha[point / LANES][lane] * work->alpha[block];
    for (size_t row = point; row < count; row++) {
        pair_weight -= other[row][lane] * column[row];
    }
    if (point / LANES == block) {
        const size_t noise = process->noisy[point] ? GP_HIGH_NOISE : GP_NOISE;
        work->sums[process->features + noise][0] += pair_weight[lane];
    } else {
        pair_weight *= 2; /* for the mirrored pair */
    }
    const float *input = gp_input(process, point);
    const lanes *inputs = process->scratch.inputs;
    lanes distance = {0};
    for (size_t i = 0; i < process->distances; i++) {
        distance += process->weights[i] * LANES_GAP(inputs[i] - input[i]);
    }
    const lanes root = 1 / (1 + 0.5F * distance);
    const lanes distance_slope = pair_weight * root * root * root;
    for (size_t i = 0; i < process->distances; i++) {
        work->sums[i] -= distance_slope * LANES_GAP(inputs[i] - input[i]);
    }
    for (size_t i = process->distances; i < process->features; i++) {
        work->sums[i] += pair_weight * input[i] * inputs[i];
    }
}

static void differentiate(gp *process, fit_workspace *work, float scale) {
    invert(process, work);
    memset(work->sums, 0, (process->features + GP_NOISES) * sizeof(lanes));
    for (size_t block = 0; block < work->blocks; block++) {
        const size_t first = block * LANES;
        for (size_t point = first; point < process->count && point < first + LANES; point++) {
            gp_block_set(process, &process->scratch, point - first, gp_input(process, point));
        }
        for (size_t point = first; point < process->count; point++) {
            add_pairs(process, work, block, point, 1 / (scale * scale));
        }
    }
}

/* Resilient propagation: only the sign of a slope counts, so no step size needs choosing. */
static void take_step(gp *process, fit_workspace *work, const float *expected) {
    for (size_t i = 0; i < process->features + GP_NOISES; i++) {
        float sum = 0;
        for (size_t lane = 0; lane < LANES; lane++) {
            sum += work->sums[i][lane];
        }
        float *weight = &process->weights[i];
        const float slope = 0.5F * sum * *weight - logf(*weight / expected[i]) / (spread * spread);
        const float same_sign = slope * work->last_slopes[i];
        work->step_sizes[i] = same_sign > 0   ? work->step_sizes[i] * 1.2F
                              : same_sign < 0 ? work->step_sizes[i] * 0.5F
                                              : first_step_size;
        work->last_slopes[i] = slope;
        *weight *= expf(copysignf(fminf(work->step_sizes[i], fabsf(slope)), slope));
        if (i >= process->features) {
            *weight = fmaxf(*weight, least_noise);
        }
    }
}

hone_status gp_fit(gp *process, const float *targets, size_t count, const float *expected,
                   size_t steps) {
    const size_t weights = process->features + GP_NOISES;
    fit_workspace work = {.blocks = (count + LANES - 1) / LANES};
    arena pool = {0};
    lanes *vectors = lanes_allocate(&pool, work.blocks * (count + 1) + weights);
    float *scalars = arena_allocate(&pool, 2 * weights, sizeof *scalars);
    const bool allocated = vectors && scalars;
    if (allocated) {
        work.sums = vectors;
        work.alpha = vectors + weights;
        work.inverse_factor = work.alpha + work.blocks;
        work.step_sizes = scalars;
        work.last_slopes = scalars + weights;
        for (size_t step = 0; step < steps; step++) {
            process->count = 0;
            gp_grow(process, count);
            differentiate(process, &work, gp_observe(process, targets, count));
            take_step(process, &work, expected);
        }
    }
    process->count = 0;
    arena_free(&pool);
    return allocated ? HONE_OK : FAIL_MEMORY();
}
