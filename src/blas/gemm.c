/* The GEMM routines: their checks, and the conversion of either layout to column-major. */
#include "blas/gemm.h"

#include "blas/check_arguments.h"
#include "blas/gemv.h"
#include "blas/handle.h"

#include <inttypes.h>

enum {
    LEAST_GEMV_TERMS = 64 /* with fewer, GEMM is faster than GEMV on PoCL */
};

/* The kernels count tiles, and steps of at least 8 along k, in 32 bits. */
static hone_status check_counters(const blas_call *call, const gemm_job *job) {
    if (job->m == 0 || job->n == 0 || job->count == 0) {
        return HONE_OK;
    }
    if (job->k > INT64_C(1) << 34) {
        return REFUSE(call, "k is %" PRId64 ", and must be at most 2^34", job->k);
    }
    if (gemm_most_tiles(job) > INT64_C(1) << 30) {
        return REFUSE(call,
                      "m and n are %" PRId64 " and %" PRId64
                      ", and must make at most 2^30 tiles of 16 by 16",
                      job->m, job->n);
    }
    return HONE_OK;
}

static hone_status check_shape(const blas_call *call, hone_layout layout, const gemm_job *job) {
    TRY(check_call(call));
    TRY(check_layout(call, layout));
    TRY(check_transpose(call, "op_a", job->a.op));
    TRY(check_transpose(call, "op_b", job->b.op));
    TRY(check_size(call, "m", job->m));
    TRY(check_size(call, "n", job->n));
    TRY(check_size(call, "k", job->k));
    TRY(check_size(call, "stride_a", job->a.stride));
    TRY(check_size(call, "stride_b", job->b.stride));
    TRY(check_size(call, "stride_c", job->c.stride));
    TRY(check_size(call, "count", job->count));
    return check_counters(call, job);
}

/* `rows` and `columns` are those of op(operand). */
static hone_status check_operand(const blas_call *call, const char *name, hone_layout layout,
                                 const gemm_operand *operand, int64_t rows, int64_t columns,
                                 int64_t count) {
    const bool plain = operand->op == HONE_NO_TRANSPOSE;
    return check_matrices(call, name, operand->first, layout, plain ? rows : columns,
                          plain ? columns : rows, operand->stride, count);
}

static hone_status check_operands(const blas_call *call, hone_layout layout, const gemm_job *job) {
    /* With no C to compute, A and B are not read, and only their leading dimensions count. */
    const int64_t count = job->m > 0 && job->n > 0 ? job->count : 0;
    TRY(check_operand(call, "a", layout, &job->a, job->m, job->k, count));
    TRY(check_operand(call, "b", layout, &job->b, job->k, job->n, count));
    return check_operand(call, "c", layout, &job->c, job->m, job->n, count);
}

static void shift(gemm_operand *operand, int64_t offset) {
    if (__builtin_add_overflow(operand->first.offset, offset, &operand->first.offset)) {
        operand->first.offset = offset < 0 ? INT64_MIN : INT64_MAX;
    }
}

static hone_status check_items(const blas_call *call, hone_layout layout, const gemm_job *job) {
    if (job->count > 0 && !job->items) {
        return REFUSE(call, "%s is NULL", "items");
    }
    for (int64_t i = 0; i < job->count; i++) {
        gemm_job one = *job;
        one.count = 1;
        shift(&one.a, job->items[i].offset_a);
        shift(&one.b, job->items[i].offset_b);
        shift(&one.c, job->items[i].offset_c);
        if (check_operands(call, layout, &one) != HONE_OK) {
            return FAIL(HONE_ERROR_ARGUMENT, "%s, in item %" PRId64, hone_error_message(), i);
        }
    }
    return job->count > 0 ? HONE_OK : check_operands(call, layout, job);
}

/* Drops a sum that adds nothing, and tells whether any work is left. */
static bool simplify(gemm_job *job) {
    const bool adds_nothing = !job->items && (job->k == 0 || job->alpha.is_zero);
    job->k = adds_nothing ? 0 : job->k;
    return job->m > 0 && job->n > 0 && job->count > 0 && !(adds_nothing && job->beta.is_one);
}

/* A C of one column is op(A) times a vector, and one of one row is op(B)^T times a vector. GEMV
 * cannot conjugate its vector. */
static bool as_gemv(const blas_call *call, const gemm_job *job, gemv_job *product) {
    /* With one element, the kernel that reads along the sum is faster. */
    const bool column = job->n == 1 && (job->m > 1 || job->a.op != HONE_NO_TRANSPOSE);
    const gemm_operand *matrix = column ? &job->a : &job->b, *vector = column ? &job->b : &job->a;
    const hone_matrix x = vector->first, y = job->c.first;
    const bool contiguous = (vector->op == HONE_NO_TRANSPOSE) == column;
    *product = (gemv_job){.transposes = (matrix->op != HONE_NO_TRANSPOSE) == column,
                          .conjugate_a = matrix->op == HONE_CONJUGATE_TRANSPOSE,
                          .outputs = column ? job->m : job->n,
                          .terms = job->k,
                          .alpha = job->alpha,
                          .beta = job->beta,
                          .a = matrix->first,
                          .x = {x.buffer, x.offset, contiguous ? 1 : x.leading},
                          .y = {y.buffer, y.offset, column || job->n == 1 ? 1 : y.leading}};
    return (column || job->m == 1) && job->k >= LEAST_GEMV_TERMS && job->count == 1 &&
           !job->items &&
           !(vector->op == HONE_CONJUGATE_TRANSPOSE && precision_is_complex(call->precision));
}

static hone_status enqueue(const blas_call *call, const void *job) {
    gemv_job product;
    return !call->blas->gemm_only && as_gemv(call, job, &product) ? gemv_enqueue(call, &product)
                                                                  : gemm_enqueue(call, job);
}

hone_status gemm_from_routine(const blas_call *call, gemm_job job) {
    TRY(check_counters(call, &job));
    return simplify(&job) ? enqueue(call, &job) : HONE_OK;
}

static hone_status run(const blas_call *call, hone_layout layout, gemm_job *job) {
    /* Row-major C is column-major C^T = B^T A^T, so the operands change places. */
    if (layout == HONE_ROW_MAJOR) {
        const gemm_job given = *job;
        job->m = given.n;
        job->n = given.m;
        job->a = given.b;
        job->b = given.a;
        job->exchanged = true;
    }
    return blas_run(call, simplify(job) ? enqueue : NULL, job);
}

static hone_status run_strided(const blas_call *call, hone_layout layout, hone_scalar alpha,
                               hone_scalar beta, gemm_job *job) {
    job->alpha = blas_number_of(call->precision, alpha);
    job->beta = blas_number_of(call->precision, beta);
    TRY(check_shape(call, layout, job));
    TRY(check_operands(call, layout, job));
    if (job->count > 1 && job->c.stride == 0 && job->m > 0 && job->n > 0) {
        return REFUSE(call, "%s is 0, so all products would write one C", "stride_c");
    }
    return run(call, layout, job);
}

hone_status hone_blas_gemm(hone_blas *blas, hone_precision precision, hone_layout layout,
                           hone_transpose op_a, hone_transpose op_b, int64_t m, int64_t n,
                           int64_t k, hone_scalar alpha, hone_matrix a, hone_matrix b,
                           hone_scalar beta, hone_matrix c, const hone_sync *sync) {
    gemm_job job = {
        m, n, k, 1, .a = {a, 0, op_a}, .b = {b, 0, op_b}, .c = {c, 0, HONE_NO_TRANSPOSE}};
    return run_strided(THIS_CALL, layout, alpha, beta, &job);
}

hone_status hone_blas_gemm_strided(hone_blas *blas, hone_precision precision, hone_layout layout,
                                   hone_transpose op_a, hone_transpose op_b, int64_t m, int64_t n,
                                   int64_t k, hone_scalar alpha, hone_matrix a, int64_t stride_a,
                                   hone_matrix b, int64_t stride_b, hone_scalar beta, hone_matrix c,
                                   int64_t stride_c, int64_t count, const hone_sync *sync) {
    gemm_job job = {m,
                    n,
                    k,
                    count,
                    .a = {a, stride_a, op_a},
                    .b = {b, stride_b, op_b},
                    .c = {c, stride_c, HONE_NO_TRANSPOSE}};
    return run_strided(THIS_CALL, layout, alpha, beta, &job);
}

hone_status hone_blas_gemm_batched(hone_blas *blas, hone_precision precision, hone_layout layout,
                                   hone_transpose op_a, hone_transpose op_b, int64_t m, int64_t n,
                                   int64_t k, hone_matrix a, hone_matrix b, hone_matrix c,
                                   const hone_gemm_item *items, int64_t count,
                                   const hone_sync *sync) {
    const blas_call *call = THIS_CALL;
    gemm_job job = {m, n, k, count, {a, 0, op_a}, {b, 0, op_b}, .c = {c, 0, HONE_NO_TRANSPOSE}};
    job.items = items;
    job.alpha = job.beta = blas_number_of(precision, (hone_scalar){0, 0}); /* only for their size */
    TRY(check_shape(call, layout, &job));
    TRY(check_items(call, layout, &job));
    return run(call, layout, &job);
}
