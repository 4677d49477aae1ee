/* The extended GEMM's arguments and tasks, on top of gemm_task.h.
 *
 * A launch computes one product, or a group of `count` listed ones of any shapes. A group's tiles
 * are numbered through, and none is split along k. */
#ifndef HONE_BLAS_MATMUL_TASK_H
#define HONE_BLAS_MATMUL_TASK_H

#define MATMUL

#include "matmul_types.h"

/* What all the products of a launch share. A scale that is not `each` is one number. */
typedef struct {
    int64_t type_c, type_bias, activation;
    int64_t scales_each_row, scales_each_column, bias_each_row;
    int64_t count, unused;
} matmul_form;

typedef struct {
    int64_t row_scales, column_scales, bias, unused;
} matmul_offsets;

typedef struct {
    int64_t first_tile, m, n, k;
    int64_t offset_a, lda, offset_b, ldb, offset_c, ldc;
    matmul_offsets offsets;
    float alpha, beta;
} matmul_item;

/* Only for the host, which lays out a group's launch by it. */
typedef struct {
    int64_t rows, columns, most_tasks, cluster;
} matmul_tiling;

/* A vector that is absent is null. */
typedef struct {
    GLOBAL uint8_t *c;
    const GLOBAL float *row_scales, *column_scales;
    const GLOBAL uint8_t *bias;
    const GLOBAL matmul_item *items;
    matmul_form form;
    matmul_offsets offsets;
    float alpha, beta;
} matmul_extras;

/* The pointers are at the task's first row and column. Alpha includes any scale that is one number.
 */
typedef struct {
    GLOBAL uint8_t *c;
    const GLOBAL float *row_scales, *column_scales;
    const GLOBAL uint8_t *bias;
    float alpha, beta;
    unsigned choices;
} matmul_output;

/* The fields of `choices`, which are packed since the sums leave few registers. */
#define TYPE_C 0
#define TYPE_BIAS 4
#define ACTIVATION 8
#define HAS_ROW_SCALES 12
#define HAS_COLUMN_SCALES 16
#define HAS_ROW_BIAS 20
#define HAS_COLUMN_BIAS 24

/* The compiler must not see that two tests are related: it would make a copy of the code between
 * them for each outcome, and take ten times as long. */
INLINE int choice(const matmul_output *output, int field) {
    unsigned choices = output->choices;
#if CAPABILITY > 0
    asm volatile("" : "+r"(choices));
#endif
    return choices >> field & 15;
}

#define find_task find_task_of_product
#include "gemm_task.h"
#undef find_task

/* The arguments count values, and the grid's k counts elements. */
#define MATMUL_PARAMETERS                                                                          \
    gemm_grid grid, float alpha, float beta, const GLOBAL element *a, gemm_place in_a,             \
        const GLOBAL element *b, gemm_place in_b, GLOBAL uint8_t *c, gemm_place in_c,              \
        const GLOBAL float *row_scales, const GLOBAL float *column_scales,                         \
        const GLOBAL uint8_t *bias, matmul_offsets offsets, matmul_form form,                      \
        const GLOBAL matmul_item *items, GLOBAL number *partials, GLOBAL uint8_t *maps,            \
        matmul_tiling tiling
#undef GEMM_PARAMETERS
#define GEMM_PARAMETERS MATMUL_PARAMETERS

INLINE gemm_place in_elements(int64_t offset, int64_t leading, int64_t stride) {
    const gemm_place place = {offset >> PAIRED, leading >> PAIRED, stride >> PAIRED, 0};
    return place;
}

/* The tensor maps of a group's products come before those that run_method builds. */
#define PRODUCT_MAP_BYTES 512

#undef GEMM_CALL
#define GEMM_CALL                                                                                  \
    {                                                                                              \
        grid, (number)(alpha != 0), 0, a, b, 0,                                                    \
            in_elements(in_a.offset, in_a.leading, in_a.stride),                                   \
            in_elements(in_b.offset, in_b.leading, in_b.stride),                                   \
            {in_c.offset, in_c.leading, in_c.stride, 0}, 0, partials,                              \
            maps + form.count *PRODUCT_MAP_BYTES, {                                                \
            c, row_scales, column_scales, bias, items, form, offsets, alpha, beta                  \
        }                                                                                          \
    }

/* Makes `call` that of one listed product. */
INLINE void take_item(gemm_call *call, const GLOBAL matmul_item *item) {
    call->grid.m = item->m;
    call->grid.n = item->n;
    call->grid.k = item->k >> PAIRED;
    call->alpha = item->alpha != 0;
    call->in_a = in_elements(item->offset_a, item->lda, 0);
    call->in_b = in_elements(item->offset_b, item->ldb, 0);
    call->in_c.offset = item->offset_c;
    call->in_c.leading = item->ldc;
    call->extras.offsets.row_scales = item->offsets.row_scales;
    call->extras.offsets.column_scales = item->offsets.column_scales;
    call->extras.offsets.bias = item->offsets.bias;
    call->extras.alpha = item->alpha;
    call->extras.beta = item->beta;
}

INLINE void find_output(const gemm_call *call, gemm_task *task) {
    const matmul_extras *given = &call->extras;
    const matmul_form *form = &given->form;
    matmul_output *to = &task->output;
    to->choices = (unsigned)form->type_c << TYPE_C | (unsigned)form->type_bias << TYPE_BIAS |
                  (unsigned)form->activation << ACTIVATION |
                  (given->row_scales && form->scales_each_row) << HAS_ROW_SCALES |
                  (given->column_scales && form->scales_each_column) << HAS_COLUMN_SCALES |
                  (given->bias != 0) << (form->bias_each_row ? HAS_ROW_BIAS : HAS_COLUMN_BIAS);
    to->alpha = given->alpha;
    to->beta = given->beta;
    if (given->row_scales && !form->scales_each_row) {
        to->alpha *= given->row_scales[given->offsets.row_scales];
    }
    if (given->column_scales && !form->scales_each_column) {
        to->alpha *= given->column_scales[given->offsets.column_scales];
    }
    const int64_t row = task->first_row, column = task->first_column;
    to->c = given->c + bytes_of(form->type_c) * (call->in_c.offset + row + column * task->ldc +
                                                 task->matrix * call->in_c.stride);
    to->row_scales = given->row_scales + given->offsets.row_scales + row;
    to->column_scales = given->column_scales + given->offsets.column_scales + column;
    to->bias = given->bias + bytes_of(form->type_bias) *
                                 (given->offsets.bias + (form->bias_each_row ? row : column));
}

/* In a group, the task's `matrix` is its product. */
INLINE gemm_task find_task(const gemm_call *call, unsigned index) {
    gemm_call own = *call;
    unsigned product = 0;
    if (call->extras.form.count > 0) {
        const GLOBAL matmul_item *items = call->extras.items;
        AWAIT_TURN();
        for (unsigned left = call->extras.form.count; left > 1; left -= left / 2) {
            product += items[product + left / 2].first_tile <= index ? left / 2 : 0;
        }
        index -= items[product].first_tile;
        take_item(&own, items + product);
    }
    gemm_task task = find_task_of_product(&own, index);
    find_output(&own, &task);
    task.matrix += product;
    return task;
}

#endif
