/* trsv, tbsv and tpsv. */
#include "blas/handle.h"
#include "blas/operands.h"
#include "blas/stored_matrix.h"

static blas_problem trsv_problem = {.path = "hone/blas/trsv.json"};
static blas_problem pipelined_problem = {.path = "hone/blas/trsv_pipelined.json"};

/* The unknowns that one launch finds. A band no wider than PANEL leaves too little for other groups
 * to do, so its launches are only kept short enough for a display's watchdog. */
enum {
    PANEL = 128, /* as in trsv.json */
    NARROW_PANEL = 8192,

    BLOCK = 32 /* the rows of a group, as in trsv_pipelined.cl */
};

typedef struct trsv_job {
    int64_t n;
    stored_matrix matrix;
    hone_vector x;
} trsv_job;

static hone_status launch_panels(const blas_call *call, const trsv_job *job, int64_t reach,
                                 hone_buffer *left) {
    const int64_t panel = reach <= PANEL ? NARROW_PANEL : PANEL;
    const hone_plan *plan = NULL;
    TRY(blas_plan(call, &trsv_problem, (int64_t[]){rounded_extent(reach)}, 1, &plan));
    for (int64_t begin = 0; begin < job->n; begin += panel) {
        const int64_t end = lesser(begin + panel, job->n);
        TRY(BLAS_LAUNCH(call, plan, 0, BY_VALUE(job->n), BY_VALUE(begin), BY_VALUE(end),
                        BY_STORED(job->matrix), BY_VECTOR(job->x), BY_BUFFER(left)));
    }
    return HONE_OK;
}

/* Each launch's groups go on with the tickets where those of the last one ended. */
static hone_status launch_pipeline(const blas_call *call, const trsv_job *job,
                                   const hone_plan *plan, hone_buffer *posted) {
    hone_buffer *tickets = NULL;
    TRY(blas_plan_scratch(call, plan, "tickets", 1, &tickets));
    TRY(BLAS_LAUNCH(call, plan, 0, BY_VALUE(job->n), BY_BUFFER(posted), BY_BUFFER(tickets)));
    const int64_t rows = (int64_t)hone_plan_geometry(plan, 1)->groups[0] * BLOCK;
    for (int64_t begin = 0; begin < job->n; begin += rows) {
        TRY(BLAS_LAUNCH(call, plan, 1, BY_VALUE(job->n), BY_STORED(job->matrix), BY_VECTOR(job->x),
                        BY_BUFFER(posted), BY_BUFFER(tickets)));
    }
    return HONE_OK;
}

static hone_status launch(const blas_call *call, const void *context) {
    const trsv_job *job = context;
    const int64_t reach = job->matrix.below + job->matrix.above;
    const size_t number_bytes = blas_number_of(call->precision, (hone_scalar){0, 0}).bytes;
    hone_buffer *numbers = NULL;
    TRY(blas_scratch(call, 0, (size_t)job->n * number_bytes, &numbers));
    const int64_t rows = lesser(rounded_extent(job->n), call->blas->pipeline_rows);
    if (rows > BLOCK) {
        const int64_t size[] = {rows, lesser(rounded_extent(reach), rows)};
        const hone_plan *plan = NULL;
        if (blas_plan(call, &pipelined_problem, size, 2, &plan) == HONE_OK) {
            return launch_pipeline(call, job, plan, numbers);
        }
        call->blas->pipeline_rows = 0; /* this driver cannot build it, or gets it wrong */
    }
    return launch_panels(call, job, reach, numbers);
}

static hone_status solve(const blas_call *call, triangle_argument a, hone_transpose op,
                         hone_diagonal diagonal, hone_vector x) {
    trsv_job job = {.n = a.n, .x = x};
    TRY(stored_triangular(call, a, op, diagonal, &job.matrix));
    TRY(stored_vector(call, "x", a.n, &job.x));
    return blas_run(call, a.n == 0 || stored_is_identity(&job.matrix) ? NULL : launch, &job);
}

hone_status hone_blas_trsv(hone_blas *blas, hone_precision precision, hone_layout layout,
                           hone_triangle triangle, hone_transpose op_a, hone_diagonal diagonal,
                           int64_t n, hone_matrix a, hone_vector x, const hone_sync *sync) {
    return solve(THIS_CALL, full_triangle(layout, triangle, n, a), op_a, diagonal, x);
}

hone_status hone_blas_tbsv(hone_blas *blas, hone_precision precision, hone_layout layout,
                           hone_triangle triangle, hone_transpose op_a, hone_diagonal diagonal,
                           int64_t n, int64_t k, hone_matrix a, hone_vector x,
                           const hone_sync *sync) {
    return solve(THIS_CALL, band_triangle(layout, triangle, n, k, a), op_a, diagonal, x);
}

hone_status hone_blas_tpsv(hone_blas *blas, hone_precision precision, hone_layout layout,
                           hone_triangle triangle, hone_transpose op_a, hone_diagonal diagonal,
                           int64_t n, hone_place a, hone_vector x, const hone_sync *sync) {
    return solve(THIS_CALL, packed_triangle(layout, triangle, n, a), op_a, diagonal, x);
}
