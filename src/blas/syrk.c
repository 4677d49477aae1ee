/* syrk, herk, syr2k and her2k. C's triangle is divided into squares whose sides double, and each
 * size is one batched GEMM. The smallest lie on the diagonal, and are computed in full in
 * scratch. */
#include "blas/check_arguments.h"
#include "blas/handle.h"
#include "blas/matrix_view.h"

typedef struct syrk_job {
    int64_t n, k;
    bool lower, hermitian;
    hone_scalar alpha, beta;
    size_t factor_count; /* and products: the first factor by the second, then the reverse */
    matrix_view factors[2], c;
} syrk_job;

/* Blocks of C. Each starts `step` rows and columns after the last. */
typedef struct block_run {
    int64_t row, column, step;
    view_size size;
} block_run;

static matrix_view rows_of(matrix_view factor, int64_t row, int64_t step) {
    factor.stride = step * strides_of(factor).row_step;
    return view_at(factor, row, 0);
}

static matrix_view blocks_of(matrix_view c, block_run run) {
    c.stride = run.step * c.stored.leading + run.step;
    return view_at(c, run.row, run.column);
}

static hone_status add_products(const blas_call *call, const syrk_job *job, block_run run,
                                matrix_view to) {
    hone_scalar alpha = job->alpha, beta = job->beta;
    for (size_t i = 0; i < job->factor_count; i++) {
        const matrix_view left = rows_of(job->factors[i], run.row, run.step);
        matrix_view right = rows_of(job->factors[1 - i], run.column, run.step);
        right.conjugated = right.conjugated != job->hermitian;
        TRY(view_multiply(call, run.size, job->k, alpha, left, view_transposed(right), beta, to));
        alpha.imaginary = job->hermitian ? -alpha.imaginary : alpha.imaginary;
        beta = (hone_scalar){1, 0};
    }
    return HONE_OK;
}

static hone_status update_diagonal(const blas_call *call, const syrk_job *job, int64_t first,
                                   int64_t side, int64_t count) {
    if (side == 0 || count == 0) {
        return HONE_OK;
    }
    const block_run run = {first, first, count > 1 ? side : 0, {side, side, count}};
    const matrix_view blocks = blocks_of(job->c, run);
    triangle_form form = {job->lower, OUTSIDE_ZERO,
                          job->hermitian ? DIAGONAL_REAL : DIAGONAL_STORED};
    matrix_view whole;
    TRY(view_scratch(call, BLAS_RESULT_SLOT, run.size, job->c, &whole));
    TRY(blas_number_of(call->precision, job->beta).is_zero
            ? HONE_OK
            : view_copy_triangle(call, run.size, form, 0, blocks, whole));
    TRY(add_products(call, job, run, whole));
    form.outside = OUTSIDE_SKIPPED;
    return view_copy_triangle(call, run.size, form, 0, whole, blocks);
}

/* The blocks between `side` indices from `first` on and the `length` that follow them. */
static hone_status update_between(const blas_call *call, const syrk_job *job, int64_t first,
                                  int64_t side, int64_t length, int64_t count) {
    if (length <= 0 || count == 0) {
        return HONE_OK;
    }
    const int64_t step = count > 1 ? 2 * side : 0;
    const block_run run = job->lower
                              ? (block_run){first + side, first, step, {length, side, count}}
                              : (block_run){first, first + side, step, {side, length, count}};
    return add_products(call, job, run, blocks_of(job->c, run));
}

static hone_status enqueue(const blas_call *call, const void *context) {
    const syrk_job *job = context;
    const int64_t n = job->n, block = call->blas->block;
    TRY(update_diagonal(call, job, 0, block, n / block));
    TRY(update_diagonal(call, job, n - n % block, n % block, 1));
    for (int64_t side = block; side < n; side *= 2) {
        const int64_t rest = n % (2 * side);
        TRY(update_between(call, job, 0, side, side, n / (2 * side)));
        TRY(update_between(call, job, n - rest, side, rest - side, 1));
    }
    return HONE_OK;
}

/* Copies the factors' rows from `first` on side by side: the parts `from` to `to` of [A B A]. */
static hone_status join_factors(const blas_call *call, const syrk_job *job, size_t slot,
                                int64_t first, int64_t rows, size_t from, size_t to,
                                matrix_view *joined) {
    const view_size whole = {rows, (int64_t)(to - from) * job->k, 1};
    /* Padding would multiply the size of a few rows. */
    TRY(view_scratch(call, slot, whole, (matrix_view){.transposed = rows < 8}, joined));
    for (size_t i = from; i < to; i++) {
        TRY(view_copy(call, (view_size){rows, job->k, 1}, view_at(job->factors[i % 2], first, 0),
                      view_at(*joined, 0, (int64_t)(i - from) * job->k)));
    }
    return HONE_OK;
}

/* Two products would round C to half between them. So this computes the one product of [A B] and
 * [B A] transposed, in panels of rows. */
static hone_status enqueue_joined(const blas_call *call, const void *context) {
    const syrk_job *job = context;
    const int64_t height = view_fitting(call, 3 * job->k);
    const matrix_view lower_c = job->lower ? job->c : view_transposed(job->c);
    for (int64_t row = 0; row < job->n; row += height) {
        syrk_job square = *job;
        square.n = lesser(height, job->n - row);
        square.k = 2 * job->k;
        square.factor_count = 1;
        square.c = view_at(job->c, row, row);
        matrix_view left, right;
        TRY(join_factors(call, job, BLAS_OPERAND_SLOT, row, square.n, 0, 3, &left));
        square.factors[0] = left;
        square.factors[1] = view_at(left, 0, job->k);
        TRY(enqueue(call, &square));
        for (int64_t column = 0; column < row; column += height) {
            TRY(join_factors(call, job, BLAS_RESULT_SLOT, column, height, 1, 3, &right));
            TRY(view_multiply(call, (view_size){square.n, height, 1}, square.k, job->alpha, left,
                              view_transposed(right), job->beta, view_at(lower_c, row, column)));
        }
    }
    return HONE_OK;
}

static hone_status check_op(const blas_call *call, hone_transpose op, bool hermitian) {
    TRY(check_transpose(call, "op", op));
    const hone_transpose refused = hermitian ? HONE_TRANSPOSE : HONE_CONJUGATE_TRANSPOSE;
    return op == refused && precision_is_complex(call->precision)
               ? REFUSE(call, "op is %s, which would not give a %s product",
                        hermitian ? "HONE_TRANSPOSE" : "HONE_CONJUGATE_TRANSPOSE",
                        hermitian ? "Hermitian" : "symmetric")
               : HONE_OK;
}

/* `job` lacks its triangle and views. */
static hone_status update(const blas_call *call, hone_layout layout, hone_triangle triangle,
                          hone_transpose op, syrk_job job, const hone_matrix *factors,
                          hone_matrix c) {
    TRY(check_call(call));
    TRY(check_layout(call, layout));
    TRY(check_triangle(call, triangle));
    TRY(check_op(call, op, job.hermitian));
    TRY(check_size(call, "n", job.n));
    TRY(check_size(call, "k", job.k));
    const bool plain = op == HONE_NO_TRANSPOSE;
    const bool adds_nothing = job.k == 0 || blas_number_of(call->precision, job.alpha).is_zero;
    job.lower = triangle == HONE_LOWER;
    job.c = view_of(c, layout, HONE_NO_TRANSPOSE);
    for (size_t i = 0; i < job.factor_count; i++) {
        TRY(check_matrix(call, i == 0 ? "a" : "b", factors[i], layout, plain ? job.n : job.k,
                         plain ? job.k : job.n));
        /* Nothing bounds the steps of a factor without elements. */
        job.factors[i] = adds_nothing ? job.c : view_of(factors[i], layout, op);
    }
    job.factors[1] = job.factors[job.factor_count - 1];
    TRY(check_matrix(call, "c", c, layout, job.n, job.n));
    const bool idle = adds_nothing && blas_number_of(call->precision, job.beta).is_one;
    const bool joins = call->precision == HONE_HALF && job.factor_count == 2 && !adds_nothing;
    return blas_run(call, idle ? NULL : joins ? enqueue_joined : enqueue, &job);
}

hone_status hone_blas_syrk(hone_blas *blas, hone_precision precision, hone_layout layout,
                           hone_triangle triangle, hone_transpose op, int64_t n, int64_t k,
                           hone_scalar alpha, hone_matrix a, hone_scalar beta, hone_matrix c,
                           const hone_sync *sync) {
    const syrk_job job = {n, k, .alpha = alpha, .beta = beta, .factor_count = 1};
    return update(THIS_CALL, layout, triangle, op, job, &a, c);
}

hone_status hone_blas_herk(hone_blas *blas, hone_precision precision, hone_layout layout,
                           hone_triangle triangle, hone_transpose op, int64_t n, int64_t k,
                           double alpha, hone_matrix a, double beta, hone_matrix c,
                           const hone_sync *sync) {
    const syrk_job job = {n, k, .hermitian = true, {alpha, 0}, {beta, 0}, .factor_count = 1};
    return update(THIS_CALL, layout, triangle, op, job, &a, c);
}

hone_status hone_blas_syr2k(hone_blas *blas, hone_precision precision, hone_layout layout,
                            hone_triangle triangle, hone_transpose op, int64_t n, int64_t k,
                            hone_scalar alpha, hone_matrix a, hone_matrix b, hone_scalar beta,
                            hone_matrix c, const hone_sync *sync) {
    const syrk_job job = {n, k, .alpha = alpha, .beta = beta, .factor_count = 2};
    return update(THIS_CALL, layout, triangle, op, job, (hone_matrix[]){a, b}, c);
}

hone_status hone_blas_her2k(hone_blas *blas, hone_precision precision, hone_layout layout,
                            hone_triangle triangle, hone_transpose op, int64_t n, int64_t k,
                            hone_scalar alpha, hone_matrix a, hone_matrix b, double beta,
                            hone_matrix c, const hone_sync *sync) {
    const syrk_job job = {n, k, .hermitian = true, alpha, {beta, 0}, .factor_count = 2};
    return update(THIS_CALL, layout, triangle, op, job, (hone_matrix[]){a, b}, c);
}
