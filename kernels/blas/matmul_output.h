/* What becomes of a sum: C = activation(alpha * scales * sum + bias + beta * C). */
#ifndef HONE_BLAS_MATMUL_OUTPUT_H
#define HONE_BLAS_MATMUL_OUTPUT_H

#include "matmul_task.h"

#define RELU 1
#define GELU 2
#define GELU_TANH 3
#define SILU 4

#define LOG2_E 1.44269504f

/* NVIDIA's are one instruction each, and off by at most two units in the last place. */
INLINE float power_of_two(float x) {
#if CAPABILITY > 0
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
#else
    return exp2(x);
#endif
}

INLINE float reciprocal(float x) {
#if CAPABILITY > 0
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
#else
    return 1 / x;
#endif
}

/* The normal distribution's tail is formula 26.2.17 of Abramowitz and Stegun, within 7.5e-8. */
INLINE float gelu(float x) {
    const float t = reciprocal(1 + 0.2316419f * fabs(x));
    const float series =
        0.127414796f +
        t * (-0.142248368f + t * (0.710706871f + t * (-0.726576013f + t * 0.530702714f)));
    const float tail = series * t * power_of_two(-LOG2_E / 2 * x * x);
    return x * (x < 0 ? tail : 1 - tail);
}

/* (1 + tanh(u)) / 2 is the logistic function of 2u, which does not cancel. */
INLINE float gelu_tanh(float x) {
    const float factor = -LOG2_E * 1.59576912f;
    return x * reciprocal(1 + power_of_two(x * (factor + factor * 0.044715f * (x * x))));
}

INLINE float silu(float x) {
    return x * reciprocal(1 + power_of_two(-LOG2_E * x));
}

INLINE float relu(float x) {
#if CAPABILITY >= 80
    asm("max.NaN.f32 %0, %0, 0f00000000;" : "+f"(x));
    return x;
#else
    return x < 0 ? 0 : x;
#endif
}

/* Below, `count` is a compile-time constant, and each choice is made outside its loop, so that the
 * latencies overlap. */
#define FOR_EACH_VALUE(i) UNROLLED for (int i = 0; i < count; i++)
#define MOST_VALUES 8

#define APPLY(function)                                                                            \
    FOR_EACH_VALUE(i) {                                                                            \
        values[i] = function(values[i]);                                                           \
    }

/* Any but GELU, which is too long to be unrolled for a whole tile. */
INLINE void activate(int activation, int count, float *values) {
    if (activation == 0) {
        return;
    }
    if (activation == GELU_TANH) {
        APPLY(gelu_tanh)
    } else if (activation == SILU) {
        APPLY(silu)
    } else {
        APPLY(relu)
    }
}

/* Moves `at` on by one addition for each value, which keeps few addresses in registers. */
#define FOR_EACH_PLACE(type, first, step)                                                          \
    GLOBAL type *at = (GLOBAL type *)(first);                                                      \
    UNROLLED for (int i = 0; i < count;                                                            \
                  i++, at = (GLOBAL type *)advanced((GLOBAL element *)at,                          \
                                                    (step) * (int)(sizeof(type) / ELEMENT_BYTES)))

/* Loads the values at `first`, `first + step` and so on. Those from number `inside` on are 0. */
INLINE void load_values(const GLOBAL void *from, int type, int64_t first, int64_t step, int inside,
                        int count, float *to) {
    if (type == F32) {
        FOR_EACH_PLACE(float, (const GLOBAL float *)from + first, step) {
            to[i] = i < inside ? *at : 0;
        }
        return;
    }
    uint16_t bits[MOST_VALUES];
    FOR_EACH_PLACE(uint16_t, (const GLOBAL uint16_t *)from + first, step) {
        bits[i] = i < inside ? *at : 0;
    }
    FOR_EACH_VALUE(i) {
        const float as_half = from_f16(bits[i]);
        to[i] = type == F16 ? as_half : from_bf16(bits[i]);
    }
}

#define STORE_EACH(type, value)                                                                    \
    FOR_EACH_PLACE(type, (GLOBAL type *)to->c + first, task->ldc) {                                \
        const type stored = (value);                                                               \
        if (i < inside) {                                                                          \
            *at = stored;                                                                          \
        }                                                                                          \
    }

/* Writes the sums of one row of the tile, which is inside C, in `count` columns from `column` on.
 */
INLINE void write_row(const gemm_task *task, int row, int column, int count, const number *sums) {
    const matmul_output *to = &task->output;
    const int inside = task->columns - column;
    const int64_t first = row + column * task->ldc;
#if TYPE_A == I8
    if (choice(to, TYPE_C) == I32) {
        uint32_t old[MOST_VALUES] = {0};
        if (to->beta != 0) {
            FOR_EACH_PLACE(uint32_t, (GLOBAL uint32_t *)to->c + first, task->ldc) {
                old[i] = i < inside ? *at : 0;
            }
        }
        STORE_EACH(uint32_t, old[i] + sums[i])
        return;
    }
#endif
    float values[MOST_VALUES], loaded[MOST_VALUES], bias = 0;
    const float scale = choice(to, HAS_ROW_SCALES) ? to->alpha * to->row_scales[row] : to->alpha;
    if (choice(to, HAS_ROW_BIAS)) {
        load_values(to->bias, choice(to, TYPE_BIAS), row, 0, 1, 1, &bias);
    }
    const int scaled = choice(to, HAS_COLUMN_SCALES) ? inside : 0;
    FOR_EACH_VALUE(i) {
        values[i] =
            (float)sums[i] * (i < scaled ? to->column_scales[column + i] : 1) * scale + bias;
    }
    if (choice(to, HAS_COLUMN_BIAS)) {
        load_values(to->bias, choice(to, TYPE_BIAS), column, 1, inside, count, loaded);
        FOR_EACH_VALUE(i) {
            values[i] += loaded[i];
        }
    }
    if (to->beta != 0) {
        load_values(to->c, choice(to, TYPE_C), first, task->ldc, inside, count, loaded);
        FOR_EACH_VALUE(i) {
            values[i] += to->beta * loaded[i];
        }
    }
    const int activation = choice(to, ACTIVATION);
    if (activation == GELU) {
        APPLY(gelu)
    } else {
        activate(activation, count, values);
    }
    if (choice(to, TYPE_C) == F32) {
        STORE_EACH(float, values[i])
    } else if (choice(to, TYPE_C) == F16) {
        STORE_EACH(uint16_t, to_16_bits(values[i], F16))
    } else {
        STORE_EACH(uint16_t, to_16_bits(values[i], BF16))
    }
}

INLINE void write_element(const gemm_task *task, int row, int column, number sum) {
    write_row(task, row, column, 1, &sum);
}

#endif
