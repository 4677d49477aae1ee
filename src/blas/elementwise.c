/* had, rot, rotm, scal_real and axpy_batched. */
#include "blas/level1.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static blas_problem elementwise_problem = {.path = "hone/blas/elementwise.json"};

/* As elementwise.cl numbers them. It also says what each makes of alpha, beta and z. */
enum {
    HAD,
    ROT,
    ROTM,
    SCAL_REAL,
    AXPY
};

enum {
    MOST_ITEMS_A_LAUNCH = 65535 /* CUDA's limit for the second axis */
};

typedef struct elementwise_job {
    int32_t operation;
    hone_scalar alpha, beta;
    vector_pair pair; /* these two as the kernel takes them */
    hone_vector z;
} elementwise_job;

static hone_status launch(const blas_call *call, const elementwise_job *job, size_t items) {
    const hone_vector z = job->z.buffer ? job->z : job->pair.y; /* a stand-in, if it is unused */
    const blas_number alpha = blas_number_of(call->precision, job->alpha);
    const blas_number beta = blas_number_of(call->precision, job->beta);
    const hone_plan *plan = NULL;
    TRY(blas_plan(call, &elementwise_problem, (int64_t[]){rounded_extent(job->pair.n)}, 1, &plan));
    hone_geometry geometry = *hone_plan_geometry(plan, 0);
    geometry.groups[1] = items;
    return hone_launch(blas_queue(call), hone_plan_kernel(plan, 0), &geometry,
                       ARGUMENT_LIST(BY_VALUE(job->operation), BY_VALUE(job->pair.n),
                                     BY_NUMBER(alpha), BY_NUMBER(beta), BY_VECTOR(job->pair.x),
                                     BY_VECTOR(job->pair.y), BY_VECTOR(z)));
}

static hone_status launch_once(const blas_call *call, const void *context) {
    return launch(call, context, 1);
}

hone_status hone_blas_scal_real(hone_blas *blas, hone_precision precision, int64_t n, double alpha,
                                hone_vector x, const hone_sync *sync) {
    const blas_call *call = THIS_CALL;
    TRY(check_call(call));
    TRY(check_size(call, "n", n));
    TRY(check_vector(call, "x", x, n));
    const elementwise_job job = {SCAL_REAL, {alpha, 0}, .pair = {n, x, x}};
    const bool changes = n > 0 && x.increment > 0 && !blas_number_of(precision, job.alpha).is_one;
    return blas_run(call, changes ? launch_once : NULL, &job);
}

static hone_status rotate(const blas_call *call, elementwise_job job) {
    TRY(check_pair(call, job.pair));
    TRY(check_written(call, "x", job.pair.x, job.pair.n));
    TRY(check_written(call, "y", job.pair.y, job.pair.n));
    job.pair = pair_for_kernel(job.pair);
    return blas_run(call, job.pair.n > 0 ? launch_once : NULL, &job);
}

hone_status hone_blas_rot(hone_blas *blas, hone_precision precision, int64_t n, hone_vector x,
                          hone_vector y, double c, hone_scalar s, const hone_sync *sync) {
    const blas_call *call = THIS_CALL;
    TRY(check_call(call));
    return rotate(call, (elementwise_job){ROT, {c, 0}, s, .pair = {n, x, y}});
}

hone_status hone_blas_rotm(hone_blas *blas, hone_precision precision, int64_t n, hone_vector x,
                           hone_vector y, hone_place parameters, const hone_sync *sync) {
    const blas_call *call = THIS_CALL;
    TRY(check_call(call));
    TRY(check_not_complex(call));
    TRY(check_place(call, "parameters", parameters, n > 0 ? ROTATION_PARAMETERS : 0));
    return rotate(call, (elementwise_job){ROTM, .pair = {n, x, y},
                                          .z = {parameters.buffer, parameters.offset, 1}});
}

hone_status hone_blas_had(hone_blas *blas, hone_precision precision, int64_t n, hone_scalar alpha,
                          hone_vector x, hone_vector y, hone_scalar beta, hone_vector z,
                          const hone_sync *sync) {
    const blas_call *call = THIS_CALL;
    TRY(check_call(call));
    TRY(check_pair(call, (vector_pair){n, x, y}));
    TRY(check_vector(call, "z", z, n));
    TRY(check_written(call, "z", z, n));
    const elementwise_job job = {
        HAD, alpha, beta, {n, from_first(x, n), from_first(y, n)}, .z = from_first(z, n)};
    const bool keeps =
        blas_number_of(precision, alpha).is_zero && blas_number_of(precision, beta).is_one;
    return blas_run(call, n > 0 && !keeps ? launch_once : NULL, &job);
}

/* elementwise.cl's item. */
typedef struct packed_axpy_item {
    int64_t offset_x, offset_y;
    unsigned char alpha[2 * sizeof(double)];
} packed_axpy_item;

typedef struct axpy_batch_job {
    vector_pair pair;
    const hone_axpy_item *items;
    int64_t count;
} axpy_batch_job;

/* Packed items have the whole offsets, as only those are checked. An alpha of 0 is left out. */
static hone_status launch_items(const blas_call *call, const axpy_batch_job *job,
                                packed_axpy_item *packed, size_t room) {
    vector_pair from_start = job->pair;
    from_start.x.offset = from_start.y.offset = 0;
    elementwise_job part = {AXPY, .pair = pair_for_kernel(from_start)};
    TRY(blas_scratch(call, 0, room * sizeof *packed, &part.z.buffer));
    size_t count = 0;
    for (int64_t i = 0; i < job->count; i++) {
        const hone_axpy_item *item = &job->items[i];
        const blas_number alpha = blas_number_of(call->precision, item->alpha);
        packed[count] = (packed_axpy_item){.offset_x = job->pair.x.offset + item->offset_x,
                                           .offset_y = job->pair.y.offset + item->offset_y};
        memcpy(packed[count].alpha, &alpha.parts, alpha.bytes);
        count += !alpha.is_zero;
        if (count == room || (count > 0 && i == job->count - 1)) {
            TRY(hone_buffer_send(blas_queue(call), part.z.buffer, 0, packed,
                                 count * sizeof *packed));
            TRY(launch(call, &part, count));
            count = 0;
        }
    }
    return HONE_OK;
}

static hone_status launch_batch(const blas_call *call, const void *context) {
    const axpy_batch_job *job = context;
    const size_t room = (size_t)lesser(job->count, MOST_ITEMS_A_LAUNCH);
    packed_axpy_item *packed = malloc(room * sizeof *packed);
    const hone_status status = packed ? launch_items(call, job, packed, room) : FAIL_MEMORY();
    free(packed);
    return status;
}

static hone_status check_item(const blas_call *call, vector_pair pair, hone_axpy_item item) {
    if (__builtin_add_overflow(pair.x.offset, item.offset_x, &pair.x.offset) ||
        __builtin_add_overflow(pair.y.offset, item.offset_y, &pair.y.offset)) {
        return REFUSE(call, "an offset %s 64 bits", "exceeds");
    }
    return check_pair(call, pair);
}

hone_status hone_blas_axpy_batched(hone_blas *blas, hone_precision precision, int64_t n,
                                   hone_vector x, hone_vector y, const hone_axpy_item *items,
                                   int64_t count, const hone_sync *sync) {
    const blas_call *call = THIS_CALL;
    TRY(check_call(call));
    TRY(check_size(call, "n", n));
    TRY(check_size(call, "count", count));
    TRY(check_written(call, "y", y, n));
    if (count > 0 && !items) {
        return REFUSE(call, "%s is NULL", "items");
    }
    for (int64_t i = 0; i < count; i++) {
        if (check_item(call, (vector_pair){n, x, y}, items[i]) != HONE_OK) {
            return FAIL(HONE_ERROR_ARGUMENT, "%s, in item %" PRId64, hone_error_message(), i);
        }
    }
    const axpy_batch_job job = {{n, x, y}, items, count};
    return blas_run(call, n > 0 && count > 0 ? launch_batch : NULL, &job);
}
