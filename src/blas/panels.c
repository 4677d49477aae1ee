/* symm, hemm and trmm: GEMM on panels of A's rows, which are first written out in full. */
#include "blas/handle.h"
#include "blas/precision.h"
#include "blas/sided.h"

enum {
    /* More of them waste less of trmm's work on zeros, and make GEMMs that fill the device less. */
    TRMM_PANELS = 8
};

static int64_t whole_blocks(const blas_call *call, int64_t lines) {
    const int64_t block = call->blas->block;
    return lines < block ? block : lines / block * block;
}

/* How many lines of this length a panel takes. */
static int64_t fitting(const blas_call *call, int64_t length) {
    const int64_t elements = call->blas->panel_bytes / (int64_t)precision_bytes(call->precision);
    return whole_blocks(call, elements / length);
}

static hone_status write_out(const blas_call *call, const sided_job *job, int64_t row,
                             int64_t column, view_size size, view panel) {
    return view_copy_triangle(call, size, job->form, row - column, view_at(job->a, row, column),
                              panel);
}

hone_status symm_enqueue(const blas_call *call, const void *context) {
    const sided_job *job = context;
    const int64_t order = job->order, height = lesser(order, fitting(call, order));
    view panel;
    TRY(view_scratch(call, BLAS_OPERAND_SLOT, (view_size){height, order, 1}, job->c, &panel));
    for (int64_t row = 0; row < order; row += height) {
        const int64_t rows = lesser(height, order - row);
        TRY(write_out(call, job, row, 0, (view_size){rows, order, 1}, panel));
        TRY(view_multiply(call, (view_size){rows, job->columns, 1}, order, job->alpha, panel,
                          job->b, job->beta, view_at(job->c, row, 0)));
    }
    return HONE_OK;
}

/* The panels go from the triangle's long rows to its short ones, which need none of B's new rows.
 */
hone_status trmm_enqueue(const blas_call *call, const void *context) {
    const sided_job *job = context;
    const int64_t order = job->order;
    const int64_t height =
        lesser(order, lesser(whole_blocks(call, order / TRMM_PANELS), fitting(call, order)));
    const int64_t width = lesser(job->columns, fitting(call, height));
    const int64_t panels = (order - 1) / height + 1;
    view panel, product;
    TRY(view_scratch(call, BLAS_OPERAND_SLOT, (view_size){height, order, 1}, job->b, &panel));
    TRY(view_scratch(call, BLAS_RESULT_SLOT, (view_size){height, width, 1}, job->b, &product));
    for (int64_t i = 0; i < panels; i++) {
        const int64_t row = (job->form.lower ? panels - 1 - i : i) * height;
        const int64_t rows = lesser(height, order - row);
        const int64_t first = job->form.lower ? 0 : row;
        const int64_t depth = job->form.lower ? row + rows : order - row;
        TRY(write_out(call, job, row, first, (view_size){rows, depth, 1}, panel));
        for (int64_t column = 0; column < job->columns; column += width) {
            const view_size size = {rows, lesser(width, job->columns - column), 1};
            TRY(view_multiply(call, size, depth, job->alpha, panel, view_at(job->b, first, column),
                              (hone_scalar){0, 0}, product));
            TRY(view_copy(call, size, product, view_at(job->b, row, column)));
        }
    }
    return HONE_OK;
}
