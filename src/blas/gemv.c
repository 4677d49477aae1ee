/* gemv: the product of a general matrix and a vector. */
#include "blas/gemv.h"

#include "blas/check_arguments.h"
#include "blas/operands.h"

static blas_problem plain_problem = {.path = "hone/blas/gemv_n.json"};
static blas_problem transposed_problem = {.path = "hone/blas/gemv_t.json"};

hone_status gemv_enqueue(const blas_call *call, const void *context) {
    const gemv_job *job = context;
    const hone_plan *plan = NULL;
    hone_buffer *partial = NULL;
    int32_t lanes = 0, parts = 0, team = 0;
    TRY(job->transposes
            ? plan_for_matrix(call, &transposed_problem, job->terms, job->outputs, &plan)
            : plan_for_matrix(call, &plain_problem, job->outputs, job->terms, &plan));
    TRY(blas_plan_scratch(call, plan, "partial", 0, &partial));
    TRY(PLAN_SCALAR(plan, lanes));
    TRY(PLAN_SCALAR(plan, parts));
    TRY(PLAN_SCALAR(plan, team));
    TRY(BLAS_LAUNCH(call, plan, 0, BY_VALUE(job->outputs), BY_VALUE(job->terms), BY_VALUE(lanes),
                    BY_VALUE(job->conjugate_a), BY_NUMBER(job->alpha), BY_MATRIX(job->a),
                    BY_VECTOR(job->x), BY_NUMBER(job->beta), BY_VECTOR(job->y),
                    BY_BUFFER(partial)));
    return BLAS_LAUNCH(call, plan, 1, BY_VALUE(job->outputs), BY_VALUE(parts), BY_VALUE(team),
                       BY_NUMBER(job->alpha), BY_NUMBER(job->beta), BY_VECTOR(job->y),
                       BY_BUFFER(partial));
}

hone_status hone_blas_gemv(hone_blas *blas, hone_precision precision, hone_layout layout,
                           hone_transpose op_a, int64_t m, int64_t n, hone_scalar alpha,
                           hone_matrix a, hone_vector x, hone_scalar beta, hone_vector y,
                           const hone_sync *sync) {
    const blas_call *call = THIS_CALL;
    TRY(check_call(call));
    TRY(check_layout(call, layout));
    TRY(check_transpose(call, "op_a", op_a));
    TRY(check_size(call, "m", m));
    TRY(check_size(call, "n", n));
    TRY(check_matrix(call, "a", a, layout, m, n));
    TRY(check_increment(call, "x", x));
    TRY(check_increment(call, "y", y));

    /* Reference BLAS leaves y alone if either size is 0. */
    const bool empty = m == 0 || n == 0;
    const int64_t outputs = empty ? 0 : op_a == HONE_NO_TRANSPOSE ? m : n;
    const int64_t terms = empty ? 0 : op_a == HONE_NO_TRANSPOSE ? n : m;
    TRY(check_vector(call, "x", x, terms));
    TRY(check_vector(call, "y", y, outputs));

    const blas_number factor = blas_number_of(precision, alpha);
    const gemv_job job = {.transposes = (op_a != HONE_NO_TRANSPOSE) != (layout == HONE_ROW_MAJOR),
                          .conjugate_a = op_a == HONE_CONJUGATE_TRANSPOSE,
                          .outputs = outputs,
                          .terms = factor.is_zero ? 0 : terms,
                          .alpha = factor,
                          .beta = blas_number_of(precision, beta),
                          .a = a,
                          .x = from_first(x, terms),
                          .y = from_first(y, outputs)};
    return blas_run(call, empty || (factor.is_zero && job.beta.is_one) ? NULL : gemv_enqueue, &job);
}
