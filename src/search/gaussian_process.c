#include "search/gaussian_process.h"

#include <math.h>

static float *factor_row(const gp *process, size_t row) {
    return process->factor + row * (row + 1) / 2;
}

hone_status gp_create(gp *process, size_t distances, size_t trends, size_t capacity, arena *pool) {
    const size_t features = distances + trends;
    *process = (gp){
        .distances = distances,
        .trends = trends,
        .features = features,
        .capacity = capacity,
        .weights = arena_allocate(pool, features + GP_NOISES, sizeof(float)),
        .noisy = arena_allocate(pool, capacity, sizeof(bool)),
        .inputs = arena_allocate(pool, capacity * features, sizeof(float)),
        .factor = arena_allocate(pool, capacity * (capacity + 1) / 2, sizeof(float)),
        .innovations = arena_allocate(pool, capacity, sizeof(float)),
    };
    REQUIRE_MEMORY(process->weights && process->inputs && process->noisy && process->factor &&
                   process->innovations);
    return gp_block_create(process, pool, &process->scratch);
}

hone_status gp_block_create(const gp *process, arena *pool, gp_block *block) {
    lanes *memory = lanes_allocate(pool, process->features + process->capacity);
    REQUIRE_MEMORY(memory);
    *block = (gp_block){.inputs = memory, .solved = memory + process->features};
    return HONE_OK;
}

void gp_block_set(const gp *process, gp_block *block, size_t lane, const float *input) {
    for (size_t i = 0; i < process->features; i++) {
        block->inputs[i][lane] = input[i];
    }
    block->rows = 0;
}

void gp_block_copy(const gp *process, gp_block *to, size_t to_lane, const gp_block *from,
                   size_t from_lane) {
    /* The two arrays are one allocation. */
    for (size_t i = 0; i < process->features + process->count; i++) {
        to->inputs[i][to_lane] = from->inputs[i][from_lane];
    }
}

/* Four rows at a time, so that the additions do not wait for each other. */
WIDEST_VECTORS static void solve(const gp *process, lanes *column, size_t from) {
    const size_t to = process->count;
    size_t row = from;
    for (; row + 4 <= to; row += 4) {
        const float *a = factor_row(process, row);
        const float *b = factor_row(process, row + 1);
        const float *c = factor_row(process, row + 2);
        const float *d = factor_row(process, row + 3);
        lanes w = column[row];
        lanes x = column[row + 1];
        lanes y = column[row + 2];
        lanes z = column[row + 3];
        for (size_t i = 0; i < row; i++) {
            w -= a[i] * column[i];
            x -= b[i] * column[i];
            y -= c[i] * column[i];
            z -= d[i] * column[i];
        }
        column[row] = w = w * a[row];
        column[row + 1] = x = (x - b[row] * w) * b[row + 1];
        column[row + 2] = y = (y - c[row] * w - c[row + 1] * x) * c[row + 2];
        column[row + 3] = (z - d[row] * w - d[row + 1] * x - d[row + 2] * y) * d[row + 3];
    }
    for (; row < to; row++) {
        const float *a = factor_row(process, row);
        lanes even = column[row];
        lanes odd = row % 2 == 1 ? a[row - 1] * column[row - 1] : (lanes){0};
        for (size_t i = 0; i + 1 < row; i += 2) {
            even -= a[i] * column[i];
            odd += a[i + 1] * column[i + 1];
        }
        column[row] = (even - odd) * a[row];
    }
}

void gp_solve(const gp *process, lanes *column, size_t from) {
    solve(process, column, from);
}

/* Writes the plain covariances into the rows that the block lacks. */
WIDEST_VECTORS static void fill_covariances(const gp *process, gp_block *block) {
    const float *weights = process->weights;
    const lanes *inputs = block->inputs;
    for (size_t row = block->rows; row < process->count; row++) {
        const float *input = gp_input(process, row);
        lanes distance = {0};
        for (size_t i = 0; i < process->distances; i++) {
            distance += weights[i] * LANES_GAP(inputs[i] - input[i]);
        }
        const lanes root = 1 / (1 + 0.5F * distance);
        lanes covariance = root * root;
        for (size_t i = process->distances; i < process->features; i++) {
            covariance += weights[i] * input[i] * inputs[i];
        }
        block->solved[row] = covariance;
    }
}

static void update(const gp *process, gp_block *block) {
    fill_covariances(process, block);
    solve(process, block->solved, block->rows);
    block->rows = process->count;
}

WIDEST_VECTORS static float dot(const float *a, const float *b, size_t count) {
    lanes sums = {0};
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        lanes x;
        lanes y;
        memcpy(&x, a + i, sizeof x);
        memcpy(&y, b + i, sizeof y);
        sums += x * y;
    }
    float sum = 0;
    for (; i < count; i++) {
        sum += a[i] * b[i];
    }
    for (size_t lane = 0; lane < LANES; lane++) {
        sum += sums[lane];
    }
    return sum;
}

static float prior_variance(const gp *process, const float *input) {
    float variance = 1;
    for (size_t i = process->distances; i < process->features; i++) {
        variance += process->weights[i] * input[i] * input[i];
    }
    return variance;
}

void gp_grow(gp *process, size_t count) {
    gp_block *block = &process->scratch;
    const float *noises = process->weights + process->features;
    while (process->count < count) {
        const size_t batch = count - process->count < LANES ? count - process->count : LANES;
        for (size_t lane = 0; lane < batch; lane++) {
            gp_block_set(process, block, lane, gp_input(process, process->count + lane));
        }
        for (size_t lane = 0; lane < batch; lane++) {
            update(process, block);
            const size_t point = process->count++;
            float *row = factor_row(process, point);
            for (size_t i = 0; i < point; i++) {
                row[i] = block->solved[i][lane];
            }
            const float variance =
                prior_variance(process, gp_input(process, point)) - dot(row, row, point);
            const float noise = noises[process->noisy[point] ? GP_HIGH_NOISE : GP_NOISE];
            row[point] = 1 / sqrtf(fmaxf(variance, 0) + noise);
        }
    }
}

float gp_predict_from_earlier(const gp *process, size_t point) {
    return dot(factor_row(process, point), process->innovations, point);
}

float gp_observe(gp *process, const float *targets, size_t known) {
    for (size_t point = 0; point < process->count; point++) {
        process->innovations[point] =
            point < known ? (targets[point] - gp_predict_from_earlier(process, point)) *
                                factor_row(process, point)[point]
                          : 0;
    }
    return sqrtf((dot(process->innovations, process->innovations, known) + 1) / (float)(known + 1));
}

WIDEST_VECTORS static void weighted_sum(const lanes *rows, const float *factors, size_t count,
                                        float sums[LANES]) {
    lanes even = {0};
    lanes odd = count % 2 == 1 ? factors[count - 1] * rows[count - 1] : (lanes){0};
    for (size_t row = 0; row + 1 < count; row += 2) {
        even += factors[row] * rows[row];
        odd += factors[row + 1] * rows[row + 1];
    }
    even += odd;
    memcpy(sums, &even, sizeof even);
}

WIDEST_VECTORS static void find_variances(const gp *process, const gp_block *block,
                                          float variances[LANES]) {
    lanes variance = (lanes){0} + 1;
    for (size_t i = process->distances; i < process->features; i++) {
        variance += process->weights[i] * block->inputs[i] * block->inputs[i];
    }
    for (size_t row = 0; row < process->count; row++) {
        variance -= block->solved[row] * block->solved[row];
    }
    memcpy(variances, &variance, sizeof variance);
}

void gp_predict(const gp *process, gp_block *block, gp_prediction *prediction) {
    update(process, block);
    weighted_sum(block->solved, process->innovations, process->count, prediction->means);
    find_variances(process, block, prediction->variances);
}

void gp_coefficients(const gp *process, float *coefficients) {
    memcpy(coefficients, process->innovations, process->count * sizeof *coefficients);
    for (size_t point = process->count; point-- > 0;) {
        const float *row = factor_row(process, point);
        coefficients[point] *= row[point];
        for (size_t i = 0; i < point; i++) {
            coefficients[i] -= row[i] * coefficients[point];
        }
    }
}

void gp_combine(const gp *process, gp_block *block, const float *coefficients, float sums[LANES]) {
    block->rows = 0;
    fill_covariances(process, block);
    weighted_sum(block->solved, coefficients, process->count, sums);
}
