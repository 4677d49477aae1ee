/* symm, hemm and trmm: GEMM on panels of A's rows, which are first written out in full. */
#include "blas/level3_side.h"
#include "blas/operands.h"

static blas_problem write_back_problem = {.path = "hone/blas/write_back.json"};

enum {
    /* More panels waste less work on zeros, but their smaller GEMMs fill the device less well. */
    TRMM_PANELS = 8,

    /* write_back.json's ROWS, and its GROUP on most devices. */
    ROWS_AN_ITEM = 8,
    GROUP = 256,
    COLUMNS_A_GROUP = 16 /* where rows are contiguous, to use whole sectors of them */
};

/* As write_back.cl numbers them. */
enum {
    NO_ZEROS,
    ZEROS_OF_A,
    ZEROS_OF_B
};

static hone_status expand_panel(const blas_call *call, const sided_job *job, int64_t row,
                                int64_t column, view_size size, matrix_view panel) {
    return view_copy_triangle(call, size, job->form, row - column, view_at(job->a, row, column),
                              panel);
}

hone_status symm_enqueue(const blas_call *call, const void *context) {
    const sided_job *job = context;
    const int64_t order = job->order, height = lesser(order, view_fitting(call, order));
    matrix_view panel;
    TRY(view_scratch(call, BLAS_OPERAND_SLOT, (view_size){height, order, 1}, job->c, &panel));
    for (int64_t row = 0; row < order; row += height) {
        const int64_t rows = lesser(height, order - row);
        TRY(expand_panel(call, job, row, 0, (view_size){rows, order, 1}, panel));
        TRY(view_multiply(call, (view_size){rows, job->columns, 1}, order, job->alpha, panel,
                          job->b, job->beta, view_at(job->c, row, 0)));
    }
    return HONE_OK;
}

/* Reference BLAS skips A's zeros on the right of a column-major B, and B's if A is on its left and
 * not transposed. */
static int32_t skipped_zeros(const sided_job *job) {
    return job->b.transposed ? ZEROS_OF_A : job->a.transposed ? NO_ZEROS : ZEROS_OF_B;
}

/* The work-items that share a column: a power of two. */
static int32_t lanes_for(view_size size, matrix_view product) {
    const int64_t across = product.transposed ? lesser(size.columns, COLUMNS_A_GROUP) : 1;
    int64_t lanes = 1;
    while (lanes * ROWS_AN_ITEM < size.rows && 2 * lanes * across <= GROUP) {
        lanes *= 2;
    }
    return (int32_t)lanes;
}

/* Copies the product into B at this element, without the NaNs that the panel's zeros made. */
static hone_status write_back(const blas_call *call, const sided_job *job, int64_t row,
                              int64_t column, view_size size, matrix_view product) {
    const int32_t rows = (int32_t)size.rows, lanes = lanes_for(size, product);
    const int32_t lower = job->form.lower, unit = job->form.diagonal == DIAGONAL_ONE;
    const int32_t conjugated = job->a.conjugated, skipped = skipped_zeros(job);
    const blas_number alpha = blas_number_of(call->precision, job->alpha);
    const view_strides in_a = strides_of(job->a), in_b = strides_of(view_at(job->b, 0, column));
    const view_strides in_product = strides_of(product);
    const hone_plan *plan = NULL;
    TRY(plan_for_matrix(call, &write_back_problem, lanes, size.columns, &plan));
    return BLAS_LAUNCH(call, plan, 0, BY_VALUE(job->order), BY_VALUE(row), BY_VALUE(rows),
                       BY_VALUE(size.columns), BY_VALUE(lanes), BY_VALUE(lower), BY_VALUE(unit),
                       BY_VALUE(conjugated), BY_VALUE(skipped), BY_NUMBER(alpha),
                       BY_BUFFER(job->a.stored.buffer), BY_VALUE(in_a),
                       BY_BUFFER(job->b.stored.buffer), BY_VALUE(in_b),
                       BY_BUFFER(product.stored.buffer), BY_VALUE(in_product));
}

/* The panels go from the triangle's long rows to its short ones, which need none of B's new rows.
 */
hone_status trmm_enqueue(const blas_call *call, const void *context) {
    const sided_job *job = context;
    const int64_t order = job->order;
    const int64_t height = lesser(
        order, lesser(view_whole_blocks(call, order / TRMM_PANELS), view_fitting(call, order)));
    const int64_t width = lesser(job->columns, view_fitting(call, height));
    const int64_t panels = (order - 1) / height + 1;
    matrix_view panel, product;
    TRY(view_scratch(call, BLAS_OPERAND_SLOT, (view_size){height, order, 1}, job->b, &panel));
    TRY(view_scratch(call, BLAS_RESULT_SLOT, (view_size){height, width, 1}, job->b, &product));
    for (int64_t i = 0; i < panels; i++) {
        const int64_t row = (job->form.lower ? panels - 1 - i : i) * height;
        const int64_t rows = lesser(height, order - row);
        const int64_t first = job->form.lower ? 0 : row;
        const int64_t depth = job->form.lower ? row + rows : order - row;
        TRY(expand_panel(call, job, row, first, (view_size){rows, depth, 1}, panel));
        for (int64_t column = 0; column < job->columns; column += width) {
            const view_size size = {rows, lesser(width, job->columns - column), 1};
            TRY(view_multiply(call, size, depth, job->alpha, panel, view_at(job->b, first, column),
                              (hone_scalar){0, 0}, product));
            TRY(write_back(call, job, row, column, size, product));
        }
    }
    return HONE_OK;
}
