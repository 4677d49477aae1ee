/* trsm halves its triangle until trsm.cl can solve it. GEMM joins the halves. */
#include "blas/operands.h"
#include "blas/precision.h"
#include "blas/sided.h"

static blas_problem trsm_problem = {.path = "hone/blas/trsm.json"};

enum {
    LEAF_ORDER = 128 /* trsm.json's ORDER */
};

static hone_status substitute(const blas_call *call, const sided_job *job, int64_t first,
                              int64_t rows, hone_scalar alpha) {
    /* An upper triangle is a lower one, read from its far corner. */
    const int64_t start = job->form.lower ? first : first + rows - 1;
    const int64_t direction = job->form.lower ? 1 : -1;
    view_steps in_a = steps_of(view_at(job->a, start, start));
    view_steps in_b = steps_of(view_at(job->b, start, 0));
    in_a.row_step *= direction;
    in_a.column_step *= direction;
    in_b.row_step *= direction;

    const int32_t order = (int32_t)rows, conjugated = job->a.conjugated;
    const int32_t unit = job->form.diagonal == DIAGONAL_ONE;
    const blas_number factor = blas_number_of(call->precision, alpha);
    const hone_plan *plan = NULL;
    TRY(blas_plan(call, &trsm_problem, (int64_t[]){rounded_extent(job->columns)}, 1, &plan));
    return BLAS_LAUNCH(call, plan, 0, BY_VALUE(order), BY_VALUE(job->columns), BY_VALUE(unit),
                       BY_VALUE(conjugated), BY_NUMBER(factor), BY_BUFFER(job->a.stored.buffer),
                       BY_VALUE(in_a), BY_BUFFER(job->b.stored.buffer), BY_VALUE(in_b));
}

/* The upper half is a power of two, so every block starts as aligned as its matrix. */
static hone_status solve(const blas_call *call, const sided_job *job, int64_t first, int64_t rows,
                         hone_scalar alpha) {
    if (rows <= LEAF_ORDER) {
        return substitute(call, job, first, rows, alpha);
    }
    const int64_t upper_rows = INT64_C(1) << (63 - __builtin_clzll((uint64_t)rows - 1));
    const int64_t starts[] = {first, first + upper_rows},
                  counts[] = {upper_rows, rows - upper_rows};
    const size_t early = job->form.lower ? 0 : 1, late = 1 - early;
    TRY(solve(call, job, starts[early], counts[early], alpha));
    TRY(view_multiply(call, (view_size){counts[late], job->columns, 1}, counts[early],
                      (hone_scalar){-1, 0}, view_at(job->a, starts[late], starts[early]),
                      view_at(job->b, starts[early], 0), alpha, view_at(job->b, starts[late], 0)));
    return solve(call, job, starts[late], counts[late], (hone_scalar){1, 0});
}

hone_status trsm_enqueue(const blas_call *call, const void *context) {
    const sided_job *job = context;
    return solve(call, job, 0, job->order, job->alpha);
}
