/* The entry points of symm, hemm, trmm and trsm: their checks, and the reduction of either side to
 * A on the left. */
#include "blas/level3_side.h"

#include "blas/check_arguments.h"

typedef struct sided_call {
    hone_layout layout;
    hone_side side;
    hone_triangle triangle;
    hone_transpose op_a;
    hone_diagonal diagonal;
    int64_t m, n;
    hone_scalar alpha;
    hone_matrix a, b;
} sided_call;

static matrix_view view_from_left(const sided_call *given, hone_matrix matrix, hone_transpose op) {
    const matrix_view view = view_of(matrix, given->layout, op);
    return given->side == HONE_LEFT ? view : view_transposed(view);
}

static hone_status describe(const blas_call *call, const sided_call *given, sided_job *job) {
    TRY(check_call(call));
    TRY(check_layout(call, given->layout));
    TRY(check_side(call, given->side));
    TRY(check_triangle(call, given->triangle));
    TRY(check_transpose(call, "op_a", given->op_a));
    TRY(check_diagonal(call, given->diagonal));
    TRY(check_size(call, "m", given->m));
    TRY(check_size(call, "n", given->n));
    const bool left = given->side == HONE_LEFT;
    const bool turns = (given->op_a != HONE_NO_TRANSPOSE) == left;
    *job = (sided_job){.order = left ? given->m : given->n,
                       .columns = left ? given->n : given->m,
                       .form.lower = (given->triangle == HONE_LOWER) != turns,
                       .alpha = given->alpha,
                       .a = view_from_left(given, given->a, given->op_a),
                       .b = view_from_left(given, given->b, HONE_NO_TRANSPOSE)};
    TRY(check_matrices(call, "a", given->a, given->layout, job->order, job->order, 0,
                       job->columns > 0));
    return check_matrix(call, "b", given->b, given->layout, given->m, given->n);
}

static hone_status scale_only(const blas_call *call, const void *context) {
    const sided_job *job = context;
    return view_multiply(call, (view_size){job->order, job->columns, 1}, 0, job->alpha, job->c,
                         job->c, job->beta, job->c);
}

static hone_status run(const blas_call *call, blas_work work, const sided_job *job) {
    const bool adds_nothing =
        job->order == 0 || job->columns == 0 || blas_number_of(call->precision, job->alpha).is_zero;
    return blas_run(call, adds_nothing ? scale_only : work, job);
}

static hone_status symmetric(const blas_call *call, const sided_call *given, bool hermitian,
                             hone_scalar beta, hone_matrix c) {
    sided_job job;
    TRY(describe(call, given, &job));
    TRY(check_matrix(call, "c", c, given->layout, given->m, given->n));
    job.form.outside = OUTSIDE_MIRRORED;
    job.form.diagonal = hermitian ? DIAGONAL_REAL : DIAGONAL_STORED;
    job.beta = beta;
    job.c = view_from_left(given, c, HONE_NO_TRANSPOSE);
    return run(call, symm_enqueue, &job);
}

static hone_status triangular(const blas_call *call, const sided_call *given, blas_work work) {
    sided_job job;
    TRY(describe(call, given, &job));
    job.form.outside = OUTSIDE_ZERO;
    job.form.diagonal = given->diagonal == HONE_UNIT ? DIAGONAL_ONE : DIAGONAL_STORED;
    job.c = job.b;
    return run(call, work, &job);
}

hone_status hone_blas_symm(hone_blas *blas, hone_precision precision, hone_layout layout,
                           hone_side side, hone_triangle triangle, int64_t m, int64_t n,
                           hone_scalar alpha, hone_matrix a, hone_matrix b, hone_scalar beta,
                           hone_matrix c, const hone_sync *sync) {
    const sided_call given = {layout, side, triangle, HONE_NO_TRANSPOSE, HONE_NON_UNIT, m, n,
                              alpha,  a,    b};
    return symmetric(THIS_CALL, &given, false, beta, c);
}

hone_status hone_blas_hemm(hone_blas *blas, hone_precision precision, hone_layout layout,
                           hone_side side, hone_triangle triangle, int64_t m, int64_t n,
                           hone_scalar alpha, hone_matrix a, hone_matrix b, hone_scalar beta,
                           hone_matrix c, const hone_sync *sync) {
    const sided_call given = {layout, side, triangle, HONE_NO_TRANSPOSE, HONE_NON_UNIT, m, n,
                              alpha,  a,    b};
    return symmetric(THIS_CALL, &given, true, beta, c);
}

hone_status hone_blas_trmm(hone_blas *blas, hone_precision precision, hone_layout layout,
                           hone_side side, hone_triangle triangle, hone_transpose op_a,
                           hone_diagonal diagonal, int64_t m, int64_t n, hone_scalar alpha,
                           hone_matrix a, hone_matrix b, const hone_sync *sync) {
    const sided_call given = {layout, side, triangle, op_a, diagonal, m, n, alpha, a, b};
    return triangular(THIS_CALL, &given, trmm_enqueue);
}

hone_status hone_blas_trsm(hone_blas *blas, hone_precision precision, hone_layout layout,
                           hone_side side, hone_triangle triangle, hone_transpose op_a,
                           hone_diagonal diagonal, int64_t m, int64_t n, hone_scalar alpha,
                           hone_matrix a, hone_matrix b, const hone_sync *sync) {
    const sided_call given = {layout, side, triangle, op_a, diagonal, m, n, alpha, a, b};
    return triangular(THIS_CALL, &given, trsm_enqueue);
}
