/* The arithmetic of gemm_split.h, and of gemm_tiled.h, on the host. The tensor cores are as in
 * Khattak and Mikaitis, "Accurate Models of NVIDIA Tensor Cores". */
#ifndef TESTS_BLAS_SPLIT_MODEL_H
#define TESTS_BLAS_SPLIT_MODEL_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum {
    WGMMA_TERMS = 16,
    SPLIT_STEP = 32,
    PLAIN_STEP = 8,
    KEPT_BITS = 25,
    LEAST_EXPONENT = -133
};

typedef struct step_parts {
    float high[SPLIT_STEP], middle[SPLIT_STEP], low[SPLIT_STEP];
} step_parts;

static inline float nearest_bf16(float x) {
    uint32_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    bits = (bits + 0x7fffU + (bits >> 16U & 1U)) & 0xffff0000U;
    memcpy(&x, &bits, sizeof x);
    return x;
}

static inline step_parts split_step(const float *line, size_t stride, size_t first, size_t k) {
    step_parts parts = {{0}, {0}, {0}};
    for (size_t p = 0; p < SPLIT_STEP && first + p < k; p++) {
        const float x = line[(first + p) * stride];
        parts.high[p] = nearest_bf16(x);
        parts.middle[p] = nearest_bf16(x - parts.high[p]);
        parts.low[p] = x - parts.high[p] - parts.middle[p];
    }
    return parts;
}

/* The terms are aligned to the largest exponent and truncated, and so is their sum. */
static inline float wgmma_sum(const float *a, const float *b, float sum) {
    int exponent = sum != 0 ? ilogbf(sum) : LEAST_EXPONENT;
    for (size_t p = 0; p < WGMMA_TERMS; p++) {
        const int own = a[p] != 0 && b[p] != 0 ? ilogbf(a[p]) + ilogbf(b[p]) : LEAST_EXPONENT;
        exponent = own > exponent ? own : exponent;
    }
    const double scale = ldexp(1, KEPT_BITS - exponent);
    int64_t units = (int64_t)(sum * scale);
    for (size_t p = 0; p < WGMMA_TERMS; p++) {
        units += (int64_t)((double)a[p] * b[p] * scale);
    }
    const double total = (double)units / scale;
    const float nearest = (float)total;
    return fabsf(nearest) > fabs(total) ? nextafterf(nearest, 0) : nearest;
}

/* The product of a step's high parts, or the sum of its other five. */
static inline float step_product(bool of_high, const float *line_a, const float *line_b,
                                 size_t stride, size_t first, size_t k) {
    const step_parts a = split_step(line_a, stride, first, k);
    const step_parts b = split_step(line_b, stride, first, k);
    const float *const pairs[][2] = {{a.low, b.high},    {a.high, b.low},    {a.middle, b.middle},
                                     {a.middle, b.high}, {a.high, b.middle}, {a.high, b.high}};
    float sum = 0;
    for (size_t i = of_high ? 5 : 0; i < (of_high ? 6 : 5); i++) {
        for (size_t p = 0; p < SPLIT_STEP; p += WGMMA_TERMS) {
            sum = wgmma_sum(pairs[i][0] + p, pairs[i][1] + p, sum);
        }
    }
    return sum;
}

/* Part 0 (real) or 1 of the product of two lines of k numbers, each of `reals` floats. The kernels
 * take the last step of k first. */
static inline float model_split(const float *a, const float *b, size_t k, size_t reals,
                                size_t part) {
    const size_t steps = (k + SPLIT_STEP - 1) / SPLIT_STEP;
    float sum = 0;
    for (size_t step = 0; step < steps; step++) {
        const size_t first = (step + steps - 1) % steps * SPLIT_STEP;
        for (int high = 0; high < 2; high++) {
            const float other =
                reals == 2 ? step_product(high, a + 1, b + 1 - part, 2, first, k) : 0;
            sum += step_product(high, a, b + part, reals, first, k) + (part ? other : -other);
        }
    }
    return sum;
}

static inline float model_plain(const float *a, const float *b, size_t k, size_t reals,
                                size_t part) {
    float sum = 0;
    for (size_t term = 0; term < k; term++) {
        const size_t p = (term + (k - 1) / PLAIN_STEP * PLAIN_STEP) % k * reals;
        sum = fmaf(a[p], b[p + part], sum);
        sum = reals == 2 ? fmaf(part ? a[p + 1] : -a[p + 1], b[p + 1 - part], sum) : sum;
    }
    return sum;
}

#endif
