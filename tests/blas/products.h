/* One GEMM call of any kind, on Hone and on the reference. */
#ifndef BLAS_PRODUCTS_H
#define BLAS_PRODUCTS_H

#include "blas/cases.h"

typedef enum batching {
    SINGLE,
    STRIDED,
    LISTED
} batching;

typedef struct product {
    hone_precision precision;
    hone_layout layout;
    hone_transpose op_a, op_b;
    int m, n, k, count;
    batching kind;
    bool tidy;
    bool shares_a, shares_b; /* the batch has one matrix of it */
    exact alpha, beta;
} product;

typedef struct operands {
    operand a, b, c;
} operands;

enum {
    MOST_ITEMS = 5
};

static inline operand make_operand(hone_queue *queue, const product *job, hone_transpose op,
                                   int rows, int columns, random_state *random) {
    const bool plain = op == HONE_NO_TRANSPOSE;
    return random_matrices(queue, job->precision, job->layout, plain ? rows : columns,
                           plain ? columns : rows, job->count, job->tidy, random);
}

static inline operands make_operands(hone_queue *queue, const product *job, random_state *random) {
    operands made;
    made.a = make_operand(queue, job, job->op_a, job->m, job->k, random);
    made.b = make_operand(queue, job, job->op_b, job->k, job->n, random);
    made.c = make_operand(queue, job, HONE_NO_TRANSPOSE, job->m, job->n, random);
    made.a.stride = job->shares_a ? 0 : made.a.stride;
    made.b.stride = job->shares_b ? 0 : made.b.stride;

    /* What a factor of 0 hides must not be read. */
    if (job->beta == 0) {
        fill_operand(&made.c, NAN);
    }
    if (job->alpha == 0) {
        fill_operand(&made.a, NAN);
    }
    return made;
}

/* C is as the reference left it, after sums of this many terms. Releases the operands. */
static inline void assert_operands(operands *in, int terms) {
    assert_operand(&in->c, terms);
    release_operand(&in->a);
    release_operand(&in->b);
}

/* A listed batch takes A's matrices backwards, and has factors of its own for each. */
static inline hone_gemm_item item_of(const product *job, const operands *in, int index) {
    const bool listed = job->kind == LISTED;
    return (hone_gemm_item){scalar_of(job->alpha * (listed ? index % 3 - 1 : 1)),
                            scalar_of(job->beta * (listed && index % 2 ? -1 : 1)),
                            in->a.stride * (listed ? job->count - 1 - index : index),
                            in->b.stride * index, in->c.stride * index};
}

static inline hone_status call_hone(hone_blas *blas, const product *job, const operands *in) {
    const hone_scalar alpha = scalar_of(job->alpha);
    const hone_scalar beta = scalar_of(job->beta);
    if (job->kind == SINGLE) {
        return hone_blas_gemm(blas, job->precision, job->layout, job->op_a, job->op_b, job->m,
                              job->n, job->k, alpha, in->a.matrix, in->b.matrix, beta, in->c.matrix,
                              NULL);
    }
    if (job->kind == STRIDED) {
        return hone_blas_gemm_strided(blas, job->precision, job->layout, job->op_a, job->op_b,
                                      job->m, job->n, job->k, alpha, in->a.matrix, in->a.stride,
                                      in->b.matrix, in->b.stride, beta, in->c.matrix, in->c.stride,
                                      job->count, NULL);
    }

    /* B is given by its last matrix, so its items' offsets are negative. */
    const int64_t to_last = in->b.stride * (job->count - 1);
    const hone_matrix last_b = {in->b.matrix.buffer, in->b.matrix.offset + to_last,
                                in->b.matrix.leading};
    hone_gemm_item items[MOST_ITEMS];
    for (int i = 0; i < job->count; i++) {
        items[i] = item_of(job, in, i);
        items[i].offset_b -= to_last;
    }
    return hone_blas_gemm_batched(blas, job->precision, job->layout, job->op_a, job->op_b, job->m,
                                  job->n, job->k, in->a.matrix, last_b, in->c.matrix, items,
                                  job->count, NULL);
}

static inline void call_reference(const product *job, const operands *in) {
    for (int i = 0; i < job->count; i++) {
        const hone_gemm_item item = item_of(job, in, i);
        const exact alpha = item.alpha.real + item.alpha.imaginary * I;
        const exact beta = item.beta.real + item.beta.imaginary * I;
        /* OpenBLAS's kernels for small sizes read A even if alpha is 0. */
        reference.gemm(job->layout, job->op_a, job->op_b, job->m, job->n, alpha == 0 ? 0 : job->k,
                       &alpha, in->a.values + item.offset_a, in->a.step,
                       in->b.values + item.offset_b, in->b.step, &beta,
                       in->c.values + item.offset_c, in->c.step);
    }
}

static inline void check_product(hone_queue *queue, const forced_blas *forced, const product *job,
                                 random_state *random) {
    describe_case("%d: layout %d, ops %d %d, %dx%dx%d, %d of kind %d, tidy %d, %s", job->precision,
                  job->layout, job->op_a, job->op_b, job->m, job->n, job->k, job->count, job->kind,
                  job->tidy, hone_config_text(forced->config));
    operands in = make_operands(queue, job, random);
    assert_ok(call_hone(forced->blas, job, &in));
    call_reference(job, &in);
    assert_operands(&in, job->k + 1);
}

#endif
