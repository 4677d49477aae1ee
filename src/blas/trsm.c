/* Recursive trsm: halves the triangle until trsm.cl can solve it, with a GEMM update between the
 * halves. */
#include "blas/level3_side.h"
#include "blas/operands.h"

static blas_problem trsm_problem = {.path = "hone/blas/trsm.json"};

enum {
    LEAF_ORDER = 128 /* trsm.json's ORDER */
};

static hone_status substitute(const blas_call *call, const sided_job *job, int64_t first,
                              int64_t rows, hone_scalar alpha) {
    /* An upper triangle is a lower one, read from its far corner. */
    const int64_t start = job->form.lower ? first : first + rows - 1;
    const int64_t direction = job->form.lower ? 1 : -1;
    view_strides in_a = strides_of(view_at(job->a, start, start));
    view_strides in_b = strides_of(view_at(job->b, start, 0));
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

static hone_status solve(const blas_call *call, const sided_job *job, int64_t first, int64_t rows,
                         hone_scalar alpha);

static hone_status widened_scratch(const blas_call *call, size_t slot, view_size size,
                                   matrix_view like, matrix_view *made) {
    like.widened = true;
    return view_scratch(call, slot, size, like, made);
}

/* For a widened B: widens this part of the triangle too, and solves it in single precision. */
static hone_status solve_in_single(const blas_call *call, const sided_job *job, int64_t first,
                                   int64_t rows, hone_scalar alpha) {
    const blas_call single = call_in(call, HONE_SINGLE);
    const view_size size = {rows, rows, 1};
    sided_job part = *job;
    part.form.outside = OUTSIDE_SKIPPED;
    TRY(widened_scratch(call, BLAS_OPERAND_SLOT, size, job->a, &part.a));
    TRY(view_copy_triangle(call, size, part.form, 0, view_at(job->a, first, first), part.a));
    part.b = view_at(job->b, first, 0);
    return solve(&single, &part, 0, rows, alpha);
}

/* B = alpha * B - A * X, where `size` is B's. */
static hone_status subtract(const blas_call *call, view_size size, int64_t depth, matrix_view a,
                            matrix_view x, hone_scalar alpha, matrix_view b) {
    const hone_scalar minus_one = {-1, 0};
    if (a.widened == b.widened) {
        return view_multiply(call, size, depth, minus_one, a, x, alpha, b);
    }
    const blas_call single = call_in(call, HONE_SINGLE);
    const int64_t height = view_fitting(&single, depth);
    for (int64_t row = 0; row < size.rows; row += height) {
        const view_size panel_size = {lesser(height, size.rows - row), depth, 1};
        matrix_view panel;
        TRY(widened_scratch(call, BLAS_OPERAND_SLOT, panel_size, a, &panel));
        TRY(view_copy(call, panel_size, view_at(a, row, 0), panel));
        TRY(view_multiply(&single, (view_size){panel_size.rows, size.columns, 1}, depth, minus_one,
                          panel, x, alpha, view_at(b, row, 0)));
    }
    return HONE_OK;
}

/* The upper half is a power of two, so every block starts as aligned as its matrix. */
static hone_status solve(const blas_call *call, const sided_job *job, int64_t first, int64_t rows,
                         hone_scalar alpha) {
    const blas_call single = call_in(call, HONE_SINGLE);
    if (job->a.widened != job->b.widened &&
        (rows <= LEAF_ORDER || rows <= view_fitting(&single, rows))) {
        return solve_in_single(call, job, first, rows, alpha);
    }
    if (rows <= LEAF_ORDER) {
        return substitute(call, job, first, rows, alpha);
    }
    const int64_t upper_rows = INT64_C(1) << (63 - __builtin_clzll((uint64_t)rows - 1));
    const int64_t starts[] = {first, first + upper_rows},
                  counts[] = {upper_rows, rows - upper_rows};
    const size_t early = job->form.lower ? 0 : 1, late = 1 - early;
    TRY(solve(call, job, starts[early], counts[early], alpha));
    TRY(subtract(call, (view_size){counts[late], job->columns, 1}, counts[early],
                 view_at(job->a, starts[late], starts[early]), view_at(job->b, starts[early], 0),
                 alpha, view_at(job->b, starts[late], 0)));
    return solve(call, job, starts[late], counts[late], (hone_scalar){1, 0});
}

/* B would be rounded to half after each step, so panels of its columns are solved as singles. */
static hone_status solve_widened(const blas_call *call, const sided_job *job) {
    const blas_call single = call_in(call, HONE_SINGLE);
    const int64_t width = view_fitting(&single, job->order);
    for (int64_t column = 0; column < job->columns; column += width) {
        sided_job part = *job;
        part.columns = lesser(width, job->columns - column);
        const view_size size = {job->order, part.columns, 1};
        TRY(widened_scratch(call, BLAS_RESULT_SLOT, size, job->b, &part.b));
        TRY(view_copy(call, size, view_at(job->b, 0, column), part.b));
        TRY(solve(call, &part, 0, job->order, job->alpha));
        TRY(view_copy(call, size, part.b, view_at(job->b, 0, column)));
    }
    return HONE_OK;
}

hone_status trsm_enqueue(const blas_call *call, const void *context) {
    const sided_job *job = context;
    return call->precision == HONE_HALF && job->order > LEAF_ORDER
               ? solve_widened(call, job)
               : solve(call, job, 0, job->order, job->alpha);
}
