/* ger, geru and gerc. */
#include "blas/check_arguments.h"
#include "blas/operands.h"

static blas_problem ger_problem = {.path = "hone/blas/ger.json"};

typedef struct ger_vector {
    int64_t length;
    hone_vector vector;
    int32_t conjugated;
} ger_vector;

/* With A read as column-major. */
typedef struct ger_job {
    blas_number alpha;
    ger_vector down, across;
    hone_matrix a;
} ger_job;

static hone_status launch(const blas_call *call, const void *context) {
    const ger_job *job = context;
    const hone_plan *plan = NULL;
    int32_t lanes = 0;
    uint32_t row_tiles = 0;
    TRY(plan_for_matrix(call, &ger_problem, job->down.length, job->across.length, &plan));
    TRY(PLAN_SCALAR(plan, lanes));
    TRY(PLAN_SCALAR(plan, row_tiles));
    const hone_vector x = from_first(job->down.vector, job->down.length);
    const hone_vector y = from_first(job->across.vector, job->across.length);
    return BLAS_LAUNCH(call, plan, 0, BY_VALUE(job->down.length), BY_VALUE(job->across.length),
                       BY_VALUE(lanes), BY_VALUE(row_tiles), BY_VALUE(job->down.conjugated),
                       BY_VALUE(job->across.conjugated), BY_NUMBER(job->alpha), BY_VECTOR(x),
                       BY_VECTOR(y), BY_MATRIX(job->a));
}

static hone_status ger(const blas_call *call, bool real_only, hone_layout layout, hone_scalar alpha,
                       ger_vector x, ger_vector y, hone_matrix a) {
    TRY(check_call(call));
    TRY(real_only ? check_real(call) : HONE_OK);
    TRY(check_layout(call, layout));
    TRY(check_size(call, "m", x.length));
    TRY(check_size(call, "n", y.length));
    TRY(check_increment(call, "x", x.vector));
    TRY(check_increment(call, "y", y.vector));
    const bool empty = x.length == 0 || y.length == 0;
    TRY(check_vector(call, "x", x.vector, empty ? 0 : x.length));
    TRY(check_vector(call, "y", y.vector, empty ? 0 : y.length));
    TRY(check_matrix(call, "a", a, layout, x.length, y.length));
    const bool by_column = layout == HONE_COLUMN_MAJOR;
    const ger_job job = {blas_number_of(call->precision, alpha), by_column ? x : y,
                         by_column ? y : x, a};
    return blas_run(call, empty || job.alpha.is_zero ? NULL : launch, &job);
}

hone_status hone_blas_ger(hone_blas *blas, hone_precision precision, hone_layout layout, int64_t m,
                          int64_t n, hone_scalar alpha, hone_vector x, hone_vector y, hone_matrix a,
                          const hone_sync *sync) {
    return ger(THIS_CALL, true, layout, alpha, (ger_vector){m, x, false}, (ger_vector){n, y, false},
               a);
}

hone_status hone_blas_geru(hone_blas *blas, hone_precision precision, hone_layout layout, int64_t m,
                           int64_t n, hone_scalar alpha, hone_vector x, hone_vector y,
                           hone_matrix a, const hone_sync *sync) {
    return ger(THIS_CALL, false, layout, alpha, (ger_vector){m, x, false},
               (ger_vector){n, y, false}, a);
}

hone_status hone_blas_gerc(hone_blas *blas, hone_precision precision, hone_layout layout, int64_t m,
                           int64_t n, hone_scalar alpha, hone_vector x, hone_vector y,
                           hone_matrix a, const hone_sync *sync) {
    return ger(THIS_CALL, false, layout, alpha, (ger_vector){m, x, false}, (ger_vector){n, y, true},
               a);
}
