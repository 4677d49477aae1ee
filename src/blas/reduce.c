/* nrm2, asum, sum, and the searches amax, amin, max and min. */
#include "blas/level1.h"

static blas_problem reduce_problem = {.path = "hone/blas/reduce.json"};

/* As reduce_state.h numbers them. */
enum {
    NRM2,
    ASUM,
    SUM,
    AMAX,
    AMIN,
    MAX,
    MIN
};

typedef struct reduce_job {
    int32_t operation;
    int64_t n;
    hone_vector x;
    hone_place result;
} reduce_job;

/* The call as its result sees it. An index is as large as a double. */
static blas_call for_result(const blas_call *call, int32_t operation) {
    return operation >= AMAX ? call_in(call, HONE_DOUBLE) : with_real_parts(call);
}

static hone_status answer_zero(const blas_call *call, const void *context) {
    const reduce_job *job = context;
    const size_t bytes = precision_bytes(for_result(call, job->operation).precision);
    return hone_buffer_fill(blas_queue(call), job->result.buffer,
                            (size_t)job->result.offset * bytes, bytes, "", 1);
}

static hone_status launch_reduce(const blas_call *call, const void *context) {
    const reduce_job *job = context;
    const hone_plan *plan = NULL;
    hone_buffer *partial = NULL;
    int32_t parts = 0;
    TRY(blas_plan(call, &reduce_problem, (int64_t[]){rounded_extent(job->n)}, 1, &plan));
    TRY(blas_plan_scratch(call, plan, "partial", 0, &partial));
    TRY(PLAN_SCALAR(plan, parts));
    TRY(BLAS_LAUNCH(call, plan, 0, BY_VALUE(job->operation), BY_VALUE(job->n), BY_VECTOR(job->x),
                    BY_BUFFER(partial), BY_PLACE(job->result)));
    return BLAS_LAUNCH(call, plan, 1, BY_VALUE(job->operation), BY_VALUE(parts), BY_BUFFER(partial),
                       BY_PLACE(job->result));
}

static hone_status reduce(const blas_call *call, reduce_job job) {
    TRY(check_call(call));
    TRY(check_size(call, "n", job.n));
    TRY(check_vector(call, "x", job.x, job.n));
    const blas_call result_call = for_result(call, job.operation);
    TRY(check_place(&result_call, "result", job.result, 1));
    if (job.n == 0 || (job.x.increment < 1 && job.operation != NRM2)) {
        return blas_run(call, answer_zero, &job);
    }
    /* A norm is the same forwards. */
    job.x.increment = job.n == 1 ? 1 : job.x.increment < 0 ? -job.x.increment : job.x.increment;
    return blas_run(call, launch_reduce, &job);
}

hone_status hone_blas_nrm2(hone_blas *blas, hone_precision precision, int64_t n, hone_vector x,
                           hone_buffer *result, int64_t result_offset, const hone_sync *sync) {
    return reduce(THIS_CALL, (reduce_job){NRM2, n, x, {result, result_offset}});
}

hone_status hone_blas_asum(hone_blas *blas, hone_precision precision, int64_t n, hone_vector x,
                           hone_buffer *result, int64_t result_offset, const hone_sync *sync) {
    return reduce(THIS_CALL, (reduce_job){ASUM, n, x, {result, result_offset}});
}

hone_status hone_blas_sum(hone_blas *blas, hone_precision precision, int64_t n, hone_vector x,
                          hone_buffer *result, int64_t result_offset, const hone_sync *sync) {
    return reduce(THIS_CALL, (reduce_job){SUM, n, x, {result, result_offset}});
}

hone_status hone_blas_amax(hone_blas *blas, hone_precision precision, int64_t n, hone_vector x,
                           hone_buffer *result, int64_t result_offset, const hone_sync *sync) {
    return reduce(THIS_CALL, (reduce_job){AMAX, n, x, {result, result_offset}});
}

hone_status hone_blas_amin(hone_blas *blas, hone_precision precision, int64_t n, hone_vector x,
                           hone_buffer *result, int64_t result_offset, const hone_sync *sync) {
    return reduce(THIS_CALL, (reduce_job){AMIN, n, x, {result, result_offset}});
}

hone_status hone_blas_max(hone_blas *blas, hone_precision precision, int64_t n, hone_vector x,
                          hone_buffer *result, int64_t result_offset, const hone_sync *sync) {
    return reduce(THIS_CALL, (reduce_job){MAX, n, x, {result, result_offset}});
}

hone_status hone_blas_min(hone_blas *blas, hone_precision precision, int64_t n, hone_vector x,
                          hone_buffer *result, int64_t result_offset, const hone_sync *sync) {
    return reduce(THIS_CALL, (reduce_job){MIN, n, x, {result, result_offset}});
}
