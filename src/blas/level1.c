/* axpy, scal, copy, swap and the dot products. */
#include "blas/level1.h"

static blas_problem axpy_problem = {.path = "hone/blas/axpy.json"};
static blas_problem dot_problem = {.path = "hone/blas/dot.json"};

/* As axpy.cl numbers them. */
enum {
    AXPY,
    SCAL,
    COPY,
    SWAP
};

typedef struct axpy_job {
    int32_t operation;
    blas_number alpha;
    vector_pair pair;
} axpy_job;

static hone_status launch_update(const blas_call *call, const void *context) {
    const axpy_job *job = context;
    const vector_pair pair = pair_for_kernel(job->pair);
    const hone_plan *plan = NULL;
    TRY(blas_plan(call, &axpy_problem, (int64_t[]){rounded_extent(pair.n)}, 1, &plan));
    return BLAS_LAUNCH(call, plan, 0, BY_VALUE(job->operation), BY_VALUE(pair.n),
                       BY_NUMBER(job->alpha), BY_VECTOR(pair.x), BY_VECTOR(pair.y));
}

static hone_status update(const blas_call *call, int32_t operation, hone_scalar alpha,
                          vector_pair pair) {
    TRY(check_call(call));
    TRY(check_pair(call, pair));
    TRY(operation == SWAP ? check_written(call, "x", pair.x, pair.n) : HONE_OK);
    TRY(check_written(call, "y", pair.y, pair.n));
    const axpy_job job = {operation, blas_number_of(call->precision, alpha), pair};
    return blas_run(call, pair.n > 0 && !job.alpha.is_zero ? launch_update : NULL, &job);
}

hone_status hone_blas_axpy(hone_blas *blas, hone_precision precision, int64_t n, hone_scalar alpha,
                           hone_vector x, hone_vector y, const hone_sync *sync) {
    return update(THIS_CALL, AXPY, alpha, (vector_pair){n, x, y});
}

hone_status hone_blas_copy(hone_blas *blas, hone_precision precision, int64_t n, hone_vector x,
                           hone_vector y, const hone_sync *sync) {
    return update(THIS_CALL, COPY, (hone_scalar){1, 0}, (vector_pair){n, x, y});
}

hone_status hone_blas_swap(hone_blas *blas, hone_precision precision, int64_t n, hone_vector x,
                           hone_vector y, const hone_sync *sync) {
    return update(THIS_CALL, SWAP, (hone_scalar){1, 0}, (vector_pair){n, x, y});
}

hone_status hone_blas_scal(hone_blas *blas, hone_precision precision, int64_t n, hone_scalar alpha,
                           hone_vector x, const hone_sync *sync) {
    const blas_call *call = THIS_CALL;
    TRY(check_call(call));
    TRY(check_size(call, "n", n));
    TRY(check_vector(call, "x", x, n));
    const axpy_job job = {SCAL, blas_number_of(precision, alpha), {n, x, x}};
    const bool changes = n > 0 && x.increment > 0 && !job.alpha.is_one;
    return blas_run(call, changes ? launch_update : NULL, &job);
}

typedef struct dot_job {
    int32_t conjugate_x;
    vector_pair pair;
    hone_place result;
} dot_job;

static hone_status launch_dot(const blas_call *call, const void *context) {
    const dot_job *job = context;
    if (job->pair.n == 0) {
        const size_t bytes = precision_bytes(call->precision);
        return hone_buffer_fill(blas_queue(call), job->result.buffer,
                                (size_t)job->result.offset * bytes, bytes, "", 1);
    }
    const vector_pair pair = pair_for_kernel(job->pair);
    const hone_plan *plan = NULL;
    hone_buffer *partial = NULL;
    int32_t parts = 0;
    TRY(blas_plan(call, &dot_problem, (int64_t[]){rounded_extent(pair.n)}, 1, &plan));
    TRY(blas_plan_scratch(call, plan, "partial", 0, &partial));
    TRY(PLAN_SCALAR(plan, parts));
    TRY(BLAS_LAUNCH(call, plan, 0, BY_VALUE(pair.n), BY_VALUE(job->conjugate_x), BY_VECTOR(pair.x),
                    BY_VECTOR(pair.y), BY_BUFFER(partial), BY_PLACE(job->result)));
    return BLAS_LAUNCH(call, plan, 1, BY_VALUE(parts), BY_BUFFER(partial), BY_PLACE(job->result));
}

static hone_status dot(const blas_call *call, bool real_only, const dot_job *job) {
    TRY(check_call(call));
    TRY(real_only ? check_real(call) : HONE_OK);
    TRY(check_pair(call, job->pair));
    TRY(check_place(call, "result", job->result, 1));
    return blas_run(call, launch_dot, job);
}

hone_status hone_blas_dot(hone_blas *blas, hone_precision precision, int64_t n, hone_vector x,
                          hone_vector y, hone_buffer *result, int64_t result_offset,
                          const hone_sync *sync) {
    return dot(THIS_CALL, true, &(dot_job){false, {n, x, y}, {result, result_offset}});
}

hone_status hone_blas_dotu(hone_blas *blas, hone_precision precision, int64_t n, hone_vector x,
                           hone_vector y, hone_buffer *result, int64_t result_offset,
                           const hone_sync *sync) {
    return dot(THIS_CALL, false, &(dot_job){false, {n, x, y}, {result, result_offset}});
}

hone_status hone_blas_dotc(hone_blas *blas, hone_precision precision, int64_t n, hone_vector x,
                           hone_vector y, hone_buffer *result, int64_t result_offset,
                           const hone_sync *sync) {
    return dot(THIS_CALL, false, &(dot_job){true, {n, x, y}, {result, result_offset}});
}
