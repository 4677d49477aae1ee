/* omatcopy: a scaled copy or transposition, out of place. */
#include "blas/check_arguments.h"
#include "blas/operands.h"

static blas_problem plain_problem = {.path = "hone/blas/omatcopy_n.json"};
static blas_problem transposed_problem = {.path = "hone/blas/omatcopy_t.json"};

/* With both matrices read as column-major. */
typedef struct omatcopy_job {
    int64_t rows, columns; /* of A */
    int32_t conjugate_a;
    blas_number alpha;
    hone_matrix a, b;
} omatcopy_job;

static hone_status launch_copy(const blas_call *call, const void *context) {
    const omatcopy_job *job = context;
    const hone_plan *plan = NULL;
    int32_t lanes = 0;
    uint32_t row_tiles = 0;
    TRY(plan_for_matrix(call, &plain_problem, job->rows, job->columns, &plan));
    TRY(PLAN_SCALAR(plan, lanes));
    TRY(PLAN_SCALAR(plan, row_tiles));
    return BLAS_LAUNCH(call, plan, 0, BY_VALUE(job->rows), BY_VALUE(job->columns), BY_VALUE(lanes),
                       BY_VALUE(row_tiles), BY_NUMBER(job->alpha), BY_MATRIX(job->a),
                       BY_MATRIX(job->b));
}

static hone_status launch_transpose(const blas_call *call, const void *context) {
    const omatcopy_job *job = context;
    const hone_plan *plan = NULL;
    uint32_t band = 0, column_tiles = 0;
    TRY(plan_for_matrix(call, &transposed_problem, job->rows, job->columns, &plan));
    TRY(PLAN_SCALAR(plan, band));
    TRY(PLAN_SCALAR(plan, column_tiles));
    return BLAS_LAUNCH(call, plan, 0, BY_VALUE(job->rows), BY_VALUE(job->columns), BY_VALUE(band),
                       BY_VALUE(column_tiles), BY_VALUE(job->conjugate_a), BY_NUMBER(job->alpha),
                       BY_MATRIX(job->a), BY_MATRIX(job->b));
}

hone_status hone_blas_omatcopy(hone_blas *blas, hone_precision precision, hone_layout layout,
                               hone_transpose op_a, int64_t m, int64_t n, hone_scalar alpha,
                               hone_matrix a, hone_matrix b, const hone_sync *sync) {
    const blas_call *call = THIS_CALL;
    const bool transposes = op_a != HONE_NO_TRANSPOSE;
    TRY(check_call(call));
    TRY(check_layout(call, layout));
    TRY(check_transpose(call, "op_a", op_a));
    TRY(check_size(call, "m", m));
    TRY(check_size(call, "n", n));
    TRY(check_matrix(call, "a", a, layout, m, n));
    TRY(check_matrix(call, "b", b, layout, transposes ? n : m, transposes ? m : n));
    const omatcopy_job job = {.rows = layout == HONE_COLUMN_MAJOR ? m : n,
                              .columns = layout == HONE_COLUMN_MAJOR ? n : m,
                              .conjugate_a = op_a == HONE_CONJUGATE_TRANSPOSE,
                              .alpha = blas_number_of(precision, alpha),
                              .a = a,
                              .b = b};
    const blas_work work = transposes ? launch_transpose : launch_copy;
    return blas_run(call, m == 0 || n == 0 ? NULL : work, &job);
}
