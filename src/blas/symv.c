/* The products of a vector with a band, or with a symmetric, Hermitian or triangular matrix. */
#include "blas/operands.h"
#include "blas/stored_matrix.h"

static blas_problem symv_problem = {.path = "hone/blas/symv.json"};
static blas_problem gbmv_problem = {.path = "hone/blas/gbmv.json"};

typedef struct symv_job {
    int64_t outputs, terms;
    blas_number alpha, beta;
    stored_matrix matrix;
    hone_vector x, y;
} symv_job;

static hone_status launch_tiles(const blas_call *call, const void *context) {
    const symv_job *job = context;
    const hone_plan *plan = NULL;
    hone_buffer *partial = NULL;
    uint32_t tiles = 0;
    TRY(blas_plan(call, &symv_problem, (int64_t[]){rounded_extent(job->outputs)}, 1, &plan));
    TRY(blas_plan_scratch(call, plan, "partial", 0, &partial));
    TRY(PLAN_SCALAR(plan, tiles));
    TRY(BLAS_LAUNCH(call, plan, 0, BY_VALUE(job->outputs), BY_VALUE(tiles), BY_STORED(job->matrix),
                    BY_VECTOR(job->x), BY_BUFFER(partial)));
    return BLAS_LAUNCH(call, plan, 1, BY_VALUE(job->outputs), BY_NUMBER(job->alpha),
                       BY_STORED(job->matrix), BY_VECTOR(job->x), BY_NUMBER(job->beta),
                       BY_VECTOR(job->y), BY_BUFFER(partial));
}

static hone_status launch_rows(const blas_call *call, const void *context) {
    const symv_job *job = context;
    const int64_t width = job->matrix.below + job->matrix.above + 1;
    const hone_plan *plan = NULL;
    int32_t team = 0;
    TRY(plan_for_matrix(call, &gbmv_problem, job->outputs, lesser(width, job->terms), &plan));
    TRY(PLAN_SCALAR(plan, team));
    return BLAS_LAUNCH(call, plan, 0, BY_VALUE(job->outputs), BY_VALUE(job->terms), BY_VALUE(team),
                       BY_NUMBER(job->alpha), BY_STORED(job->matrix), BY_VECTOR(job->x),
                       BY_NUMBER(job->beta), BY_VECTOR(job->y));
}

/* Rows read each other's x, so they read a copy: its product with the identity. */
static hone_status launch_rows_in_place(const blas_call *call, const void *context) {
    symv_job job = *(const symv_job *)context;
    symv_job copy = job;
    copy.matrix = (stored_matrix){.a = job.matrix.a, .diagonal = USE_ONES};
    copy.y = (hone_vector){.increment = 1};
    TRY(blas_scratch(call, 0, (size_t)job.terms * precision_bytes(call->precision),
                     &copy.y.buffer));
    TRY(launch_rows(call, &copy));
    job.x = copy.y;
    return launch_rows(call, &job);
}

static hone_status multiply(const blas_call *call, blas_work work, symv_job job, hone_scalar alpha,
                            hone_scalar beta) {
    TRY(stored_vector(call, "x", job.terms, &job.x));
    TRY(stored_vector(call, "y", job.outputs, &job.y));
    job.alpha = blas_number_of(call->precision, alpha);
    job.beta = blas_number_of(call->precision, beta);
    if (job.alpha.is_zero) {
        job.terms = 0;
        work = job.beta.is_one ? NULL : launch_rows;
    }
    return blas_run(call, job.outputs ? work : NULL, &job);
}

static hone_status symmetric(const blas_call *call, triangle_argument a, bool hermitian,
                             hone_scalar alpha, hone_vector x, hone_scalar beta, hone_vector y) {
    symv_job job = {.outputs = a.n, .terms = a.n, .x = x, .y = y};
    TRY(stored_symmetric(call, a, hermitian, &job.matrix));
    return multiply(call, a.storage == STORAGE_BAND ? launch_rows : launch_tiles, job, alpha, beta);
}

static hone_status triangular(const blas_call *call, triangle_argument a, hone_transpose op,
                              hone_diagonal diagonal, hone_vector x) {
    symv_job job = {.outputs = a.n, .terms = a.n, .x = x, .y = x};
    TRY(stored_triangular(call, a, op, diagonal, &job.matrix));
    const blas_work work = a.storage == STORAGE_BAND ? launch_rows_in_place : launch_tiles;
    return multiply(call, stored_is_identity(&job.matrix) ? NULL : work, job, (hone_scalar){1, 0},
                    (hone_scalar){0, 0});
}

hone_status hone_blas_gbmv(hone_blas *blas, hone_precision precision, hone_layout layout,
                           hone_transpose op_a, int64_t m, int64_t n, int64_t below, int64_t above,
                           hone_scalar alpha, hone_matrix a, hone_vector x, hone_scalar beta,
                           hone_vector y, const hone_sync *sync) {
    const blas_call *call = THIS_CALL;
    symv_job job = {.x = x, .y = y};
    TRY(stored_band(call, layout, op_a, m, n, below, above, a, &job.matrix));

    /* Reference BLAS leaves y alone if either size is 0. */
    if (m > 0 && n > 0) {
        job.outputs = op_a == HONE_NO_TRANSPOSE ? m : n;
        job.terms = op_a == HONE_NO_TRANSPOSE ? n : m;
    }
    return multiply(call, launch_rows, job, alpha, beta);
}

hone_status hone_blas_symv(hone_blas *blas, hone_precision precision, hone_layout layout,
                           hone_triangle triangle, int64_t n, hone_scalar alpha, hone_matrix a,
                           hone_vector x, hone_scalar beta, hone_vector y, const hone_sync *sync) {
    return symmetric(THIS_CALL, full_triangle(layout, triangle, n, a), false, alpha, x, beta, y);
}

hone_status hone_blas_hemv(hone_blas *blas, hone_precision precision, hone_layout layout,
                           hone_triangle triangle, int64_t n, hone_scalar alpha, hone_matrix a,
                           hone_vector x, hone_scalar beta, hone_vector y, const hone_sync *sync) {
    return symmetric(THIS_CALL, full_triangle(layout, triangle, n, a), true, alpha, x, beta, y);
}

hone_status hone_blas_sbmv(hone_blas *blas, hone_precision precision, hone_layout layout,
                           hone_triangle triangle, int64_t n, int64_t k, hone_scalar alpha,
                           hone_matrix a, hone_vector x, hone_scalar beta, hone_vector y,
                           const hone_sync *sync) {
    return symmetric(THIS_CALL, band_triangle(layout, triangle, n, k, a), false, alpha, x, beta, y);
}

hone_status hone_blas_hbmv(hone_blas *blas, hone_precision precision, hone_layout layout,
                           hone_triangle triangle, int64_t n, int64_t k, hone_scalar alpha,
                           hone_matrix a, hone_vector x, hone_scalar beta, hone_vector y,
                           const hone_sync *sync) {
    return symmetric(THIS_CALL, band_triangle(layout, triangle, n, k, a), true, alpha, x, beta, y);
}

hone_status hone_blas_spmv(hone_blas *blas, hone_precision precision, hone_layout layout,
                           hone_triangle triangle, int64_t n, hone_scalar alpha, hone_place a,
                           hone_vector x, hone_scalar beta, hone_vector y, const hone_sync *sync) {
    return symmetric(THIS_CALL, packed_triangle(layout, triangle, n, a), false, alpha, x, beta, y);
}

hone_status hone_blas_hpmv(hone_blas *blas, hone_precision precision, hone_layout layout,
                           hone_triangle triangle, int64_t n, hone_scalar alpha, hone_place a,
                           hone_vector x, hone_scalar beta, hone_vector y, const hone_sync *sync) {
    return symmetric(THIS_CALL, packed_triangle(layout, triangle, n, a), true, alpha, x, beta, y);
}

hone_status hone_blas_trmv(hone_blas *blas, hone_precision precision, hone_layout layout,
                           hone_triangle triangle, hone_transpose op_a, hone_diagonal diagonal,
                           int64_t n, hone_matrix a, hone_vector x, const hone_sync *sync) {
    return triangular(THIS_CALL, full_triangle(layout, triangle, n, a), op_a, diagonal, x);
}

hone_status hone_blas_tbmv(hone_blas *blas, hone_precision precision, hone_layout layout,
                           hone_triangle triangle, hone_transpose op_a, hone_diagonal diagonal,
                           int64_t n, int64_t k, hone_matrix a, hone_vector x,
                           const hone_sync *sync) {
    return triangular(THIS_CALL, band_triangle(layout, triangle, n, k, a), op_a, diagonal, x);
}

hone_status hone_blas_tpmv(hone_blas *blas, hone_precision precision, hone_layout layout,
                           hone_triangle triangle, hone_transpose op_a, hone_diagonal diagonal,
                           int64_t n, hone_place a, hone_vector x, const hone_sync *sync) {
    return triangular(THIS_CALL, packed_triangle(layout, triangle, n, a), op_a, diagonal, x);
}
