/* The host's side of kernels/blas/gemm_task.h. */
#include "blas/gemm.h"

#include "blas/handle.h"

#include <stdlib.h>
#include <string.h>

static blas_problem gemm_problem = {.path = "hone/blas/gemm.json"};

enum {
    PARTIALS_SLOT,
    MAPS_SLOT,
    ITEMS_SLOT
};

enum {
    LEAST_TILE_SIDE = 16
};

typedef struct gemm_grid {
    int64_t m, n, k;
    int64_t whole_tiles, split_tiles, slices, slice_depth, sharers;
} gemm_grid;

typedef struct gemm_place {
    int64_t offset, leading, stride, listed;
} gemm_place;

static int64_t item_offset(const gemm_job *job, const gemm_operand *operand, int64_t index) {
    const hone_gemm_item *item = &job->items[index];
    return (operand == &job->a) != job->exchanged ? item->offset_a : item->offset_b;
}

/* Every line starts on 16 bytes, and may be read up to the next multiple of 16. */
static bool is_aligned(const blas_call *call, const gemm_job *job, const gemm_operand *operand,
                       int64_t rows, int64_t columns) {
    const hone_matrix *first = &operand->first;
    const bool plain = operand->op == HONE_NO_TRANSPOSE;
    const uint64_t base = hone_buffer_alignment(first->buffer);
    const uint64_t bytes = precision_bytes(call->precision);
    const uint64_t stride = job->count > 1 ? (uint64_t)operand->stride : 0;
    uint64_t last = (uint64_t)first->offset + stride * (uint64_t)(job->count - 1);
    uint64_t low_bits = base | ((uint64_t)first->leading | stride) * bytes;
    for (int64_t i = 0; job->items && i < job->count; i++) {
        const uint64_t offset = (uint64_t)(first->offset + item_offset(job, operand, i));
        last = i == 0 || offset > last ? offset : last;
        low_bits |= offset * bytes;
    }
    low_bits |= last * bytes;
    last += (uint64_t)first->leading * (uint64_t)((plain ? columns : rows) - 1);
    const uint64_t end = (last + (uint64_t)(plain ? rows : columns)) * bytes;
    return low_bits % 16 == 0 && (end + 15) / 16 * 16 <= hone_buffer_bytes(first->buffer);
}

gemm_regularity gemm_regularity_of(const blas_call *call, const gemm_job *job) {
    if (job->k == 0 || !is_aligned(call, job, &job->a, job->m, job->k) ||
        !is_aligned(call, job, &job->b, job->k, job->n)) {
        return GEMM_UNALIGNED;
    }
    /* A tensor map's steps are below 2^40 bytes. No buffer bounds that of a single line. */
    const int64_t too_far = (INT64_C(1) << 40) / (int64_t)precision_bytes(call->precision);
    const bool mappable = job->a.first.leading < too_far && job->b.first.leading < too_far;
    return mappable && !job->items ? GEMM_ALIGNED_AND_STRIDED : GEMM_ALIGNED;
}

int64_t gemm_most_tiles(const gemm_job *job) {
    int64_t tiles = 0;
    return __builtin_mul_overflow((job->m - 1) / LEAST_TILE_SIDE + 1,
                                  (job->n - 1) / LEAST_TILE_SIDE + 1, &tiles)
               ? INT64_MAX
               : tiles;
}

static int64_t op_number(const blas_call *call, hone_transpose op) {
    return op == HONE_NO_TRANSPOSE                                          ? 1
           : op == HONE_TRANSPOSE || !precision_is_complex(call->precision) ? 2
                                                                            : 3;
}

static hone_status send_items(const blas_call *call, const gemm_job *job, hone_buffer **buffer) {
    const size_t number_bytes = job->alpha.bytes;
    const size_t item_bytes = 4 * sizeof(int64_t) + 2 * number_bytes;
    const size_t count = (size_t)job->count;
    TRY(blas_scratch(call, ITEMS_SLOT, count * item_bytes, buffer));
    char *packed = calloc(count, item_bytes);
    REQUIRE_MEMORY(packed);
    for (int64_t i = 0; i < job->count; i++) {
        const hone_gemm_item *item = &job->items[i];
        const int64_t offsets[4] = {item_offset(job, &job->a, i), item_offset(job, &job->b, i),
                                    item->offset_c};
        const blas_number alpha =
            blas_number_of(call->precision, job->k > 0 ? item->alpha : (hone_scalar){0, 0});
        const blas_number beta = blas_number_of(call->precision, item->beta);
        char *to = mempcpy(packed + (size_t)i * item_bytes, offsets, sizeof offsets);
        memcpy(mempcpy(to, &alpha.parts, number_bytes), &beta.parts, number_bytes);
    }
    const hone_status status =
        hone_buffer_send(blas_queue(call), *buffer, 0, packed, count * item_bytes);
    free(packed);
    return status;
}

static gemm_place place_of(const gemm_job *job, const gemm_operand *operand) {
    return (gemm_place){operand->first.offset, operand->first.leading,
                        job->count > 1 ? operand->stride : 0, job->items != NULL};
}

static hone_status launch(const blas_call *call, const gemm_job *job) {
    const bool reads = job->k > 0;
    const int64_t size[] = {job->m,
                            job->n,
                            reads ? job->k : 1,
                            job->count,
                            op_number(call, job->a.op),
                            op_number(call, job->b.op),
                            gemm_regularity_of(call, job)};
    const hone_plan *plan = NULL;
    gemm_grid grid;
    TRY(blas_plan(call, &gemm_problem, size, sizeof size / sizeof *size, &plan));
    TRY(hone_plan_scalar(plan, "grid", &grid, sizeof grid));

    /* C stands in for the buffers that the kernels will not touch. */
    hone_buffer *c = job->c.first.buffer;
    hone_buffer *partials = c;
    hone_buffer *maps = c;
    hone_buffer *items = c;
    TRY(grid.split_tiles > 0 ? blas_plan_scratch(call, plan, "partials", PARTIALS_SLOT, &partials)
                             : HONE_OK);
    TRY(call->precision == HONE_HALF ? blas_plan_scratch(call, plan, "maps", MAPS_SLOT, &maps)
                                     : HONE_OK);
    TRY(job->items ? send_items(call, job, &items) : HONE_OK);

    const blas_number alpha =
        reads ? job->alpha : blas_number_of(call->precision, (hone_scalar){0, 0});
    const gemm_place in_a = place_of(job, &job->a);
    const gemm_place in_b = place_of(job, &job->b);
    const gemm_place in_c = place_of(job, &job->c);
    const hone_argument arguments[] = {
        BY_VALUE(grid),       BY_NUMBER(alpha),
        BY_NUMBER(job->beta), BY_BUFFER(reads ? job->a.first.buffer : c),
        BY_VALUE(in_a),       BY_BUFFER(reads ? job->b.first.buffer : c),
        BY_VALUE(in_b),       BY_BUFFER(c),
        BY_VALUE(in_c),       BY_BUFFER(items),
        BY_BUFFER(partials),  BY_BUFFER(maps)};
    const size_t count = sizeof arguments / sizeof *arguments;
    TRY(blas_launch(call, plan, 0, arguments, count));
    return grid.split_tiles > 0 ? blas_launch(call, plan, 1, arguments, count) : HONE_OK;
}

/* A long batch takes several launches, since drivers and kernels count groups in 32 bits. */
hone_status gemm_enqueue(const blas_call *call, const void *context) {
    const gemm_job *job = context;
    const int64_t fitting = job->count > 1 ? call->blas->most_tiles / gemm_most_tiles(job) : 1;
    const int64_t most = fitting > 1 ? fitting : 1;
    for (int64_t done = 0; done < job->count; done += most) {
        gemm_job part = *job;
        part.count = lesser(job->count - done, most);
        part.items = job->items ? job->items + done : NULL;
        part.c.first.offset += done * job->c.stride;
        if (job->k > 0) { /* else nothing has bounded their strides */
            part.a.first.offset += done * job->a.stride;
            part.b.first.offset += done * job->b.stride;
        }
        TRY(launch(call, &part));
    }
    return HONE_OK;
}
