#include "blas/matrix_view.h"

#include "blas/gemm.h"
#include "blas/handle.h"
#include "blas/operands.h"

static blas_problem triangle_problem = {.path = "hone/blas/triangle.json"};

enum {
    ALIGNED_ELEMENTS = 8,
    COLUMNS_AN_ITEM = 8 /* triangle.json's COLUMNS */
};

static view_size size_as_stored(view_size size, matrix_view view) {
    return view.transposed ? (view_size){size.columns, size.rows, size.count} : size;
}

int64_t view_whole_blocks(const blas_call *call, int64_t lines) {
    const int64_t block = call->blas->block;
    return lines < block ? block : lines / block * block;
}

int64_t view_fitting(const blas_call *call, int64_t length) {
    const int64_t elements = call->blas->panel_bytes / (int64_t)precision_bytes(call->precision);
    return view_whole_blocks(call, elements / length);
}

hone_status view_scratch(const blas_call *call, size_t slot, view_size size, matrix_view like,
                         matrix_view *made) {
    size = size_as_stored(size, like);
    const int64_t leading = ((size.rows - 1) / ALIGNED_ELEMENTS + 1) * ALIGNED_ELEMENTS;
    *made = (matrix_view){
        {NULL, 0, leading}, like.transposed, false, leading * size.columns, like.widened};
    const size_t bytes = (size_t)(made->stride * size.count) *
                         precision_bytes(like.widened ? HONE_SINGLE : call->precision);
    return blas_scratch(call, slot, bytes, &made->stored.buffer);
}

static gemm_operand operand_of(matrix_view view, matrix_view c) {
    const hone_transpose turned = view.conjugated ? HONE_CONJUGATE_TRANSPOSE : HONE_TRANSPOSE;
    return (gemm_operand){view.stored, view.stride,
                          view.transposed != c.transposed ? turned : HONE_NO_TRANSPOSE};
}

hone_status view_multiply(const blas_call *call, view_size size, int64_t depth, hone_scalar alpha,
                          matrix_view a, matrix_view b, hone_scalar beta, matrix_view c) {
    size = size_as_stored(size, c);
    return gemm_from_routine(call, (gemm_job){size.rows, size.columns, depth, size.count,
                                              operand_of(c.transposed ? b : a, c),
                                              operand_of(c.transposed ? a : b, c), operand_of(c, c),
                                              .alpha = blas_number_of(call->precision, alpha),
                                              .beta = blas_number_of(call->precision, beta)});
}

hone_status view_copy_triangle(const blas_call *call, view_size size, triangle_form form,
                               int64_t shift, matrix_view from, matrix_view to) {
    /* Neighbouring work-items take neighbouring rows, which should be neighbours in memory. */
    size = size_as_stored(size, to);
    const int32_t lower = form.lower != to.transposed, conjugated = from.conjugated;
    const int32_t outside = (int32_t)form.outside, diagonal = (int32_t)form.diagonal;
    const int32_t from_widened = from.widened, to_widened = to.widened;
    const view_strides in_from = strides_of(to.transposed ? view_transposed(from) : from);
    const view_strides in_to = strides_of(to.transposed ? view_transposed(to) : to);
    shift = to.transposed ? -shift : shift;

    const int64_t items = size.rows * ((size.columns - 1) / COLUMNS_AN_ITEM + 1) * size.count;
    const hone_plan *plan = NULL;
    TRY(blas_plan(call, &triangle_problem, (int64_t[]){rounded_extent(items)}, 1, &plan));
    return BLAS_LAUNCH(call, plan, 0, BY_VALUE(size.rows), BY_VALUE(size.columns),
                       BY_VALUE(size.count), BY_VALUE(shift), BY_VALUE(lower), BY_VALUE(outside),
                       BY_VALUE(diagonal), BY_VALUE(conjugated), BY_BUFFER(from.stored.buffer),
                       BY_VALUE(in_from), BY_VALUE(from_widened), BY_BUFFER(to.stored.buffer),
                       BY_VALUE(in_to), BY_VALUE(to_widened));
}

/* As a block that lies wholly below the diagonal. */
hone_status view_copy(const blas_call *call, view_size size, matrix_view from, matrix_view to) {
    return view_copy_triangle(call, size, (triangle_form){.lower = true}, size.columns, from, to);
}
