/* trsv, tbsv and tpsv. */
#include "blas/operands.h"
#include "blas/stored_matrix.h"

static blas_problem trsv_problem = {.path = "hone/blas/trsv.json"};

/* The unknowns that one launch finds. A band no wider than PANEL leaves too little for other groups
 * to do, so its launches are only kept short enough for a display's watchdog. */
enum {
    PANEL = 128, /* as in trsv.json */
    NARROW_PANEL = 8192
};

typedef struct trsv_job {
    int64_t n;
    stored_matrix matrix;
    hone_vector x;
} trsv_job;

static hone_status launch(const blas_call *call, const void *context) {
    const trsv_job *job = context;
    const int64_t reach = job->matrix.below + job->matrix.above;
    const int64_t panel = reach <= PANEL ? NARROW_PANEL : PANEL;
    const size_t number_bytes = blas_number_of(call->precision, (hone_scalar){0, 0}).bytes;
    const hone_plan *plan = NULL;
    hone_buffer *left = NULL;
    TRY(blas_plan(call, &trsv_problem, (int64_t[]){rounded_extent(reach)}, 1, &plan));
    TRY(blas_scratch(call, 0, (size_t)job->n * number_bytes, &left));
    for (int64_t begin = 0; begin < job->n; begin += panel) {
        const int64_t end = lesser(begin + panel, job->n);
        TRY(BLAS_LAUNCH(call, plan, 0, BY_VALUE(job->n), BY_VALUE(begin), BY_VALUE(end),
                        BY_STORED(job->matrix), BY_VECTOR(job->x), BY_BUFFER(left)));
    }
    return HONE_OK;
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
