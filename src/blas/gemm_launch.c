/* The host's side of kernels/blas/gemm_task.h. */
#include "blas/gemm_launch.h"

#include "blas/gemm.h"
#include "blas/handle.h"

#include <stdlib.h>
#include <string.h>

static blas_problem gemm_problem = {.path = "hone/blas/gemm.json"};

enum {
    REPACK_STAGE,
    PRODUCT_STAGE,
    FINISH_STAGE
};

enum {
    LEAST_TILE_SIDE = 16
};

typedef struct gemm_place {
    int64_t offset, leading, stride, listed;
} gemm_place;

typedef struct gemm_copies {
    int64_t leading_a, leading_b, count_a, count_b;
} gemm_copies;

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

/* A tensor map's steps are below 2^40 bytes. No buffer bounds that of a single line. */
static bool is_mappable(const blas_call *call, const gemm_operand *operand) {
    return operand->first.leading < (INT64_C(1) << 40) / (int64_t)precision_bytes(call->precision);
}

gemm_regularity gemm_regularity_of(const blas_call *call, const gemm_job *job) {
    if (job->k == 0 || !is_aligned(call, job, &job->a, job->m, job->k) ||
        !is_aligned(call, job, &job->b, job->k, job->n)) {
        return GEMM_UNALIGNED;
    }
    return is_mappable(call, &job->a) && is_mappable(call, &job->b) && !job->items
               ? GEMM_ALIGNED_AND_STRIDED
               : GEMM_ALIGNED;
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

/* How many matrices of an operand a plan that repacks must copy. */
static int64_t copies_needed(const blas_call *call, const gemm_job *job,
                             const gemm_operand *operand, int64_t rows, int64_t columns) {
    if (is_aligned(call, job, operand, rows, columns) && is_mappable(call, operand)) {
        return 0;
    }
    return operand->stride ? job->count : 1;
}

bool gemm_may_split(const hone_device *device, hone_precision precision) {
    return (precision == HONE_SINGLE || precision == HONE_COMPLEX_SINGLE) &&
           strcmp(hone_device_architecture(device), "SM9.0") == 0;
}

/* Where nothing splits, the setting changes nothing, and the device's results serve as they are. */
int64_t gemm_regularity_extent(const hone_blas *blas, hone_precision precision,
                               gemm_regularity regularity) {
    const bool refuses_splitting =
        blas->plain_fp32 && gemm_may_split(hone_queue_device(blas->queue), precision);
    return regularity + (refuses_splitting ? GEMM_PLAIN_FP32 : 0);
}

static hone_status find_plan(const blas_call *call, const gemm_job *job, gemm_regularity regularity,
                             const hone_plan **plan) {
    const int64_t size[] = {job->m,
                            job->n,
                            job->k > 0 ? job->k : 1,
                            job->count,
                            op_number(call, job->a.op),
                            op_number(call, job->b.op),
                            gemm_regularity_extent(call->blas, call->precision, regularity)};
    return blas_plan(call, &gemm_problem, size, sizeof size / sizeof *size, plan);
}

/* A plan, its scratch, and the division of its work. */
typedef struct gemm_setup {
    const hone_plan *plan;
    hone_buffer *partials, *maps, *copies;
    gemm_copies in_copies;
    gemm_grid grid;
    hone_geometry stages[FINISH_STAGE + 1];
} gemm_setup;

/* A plan that needs copies or tensor maps which cannot be had gives way to one that needs none. */
static hone_status choose_plan(const blas_call *call, const gemm_job *job, gemm_setup *setup) {
    TRY(find_plan(call, job, gemm_regularity_of(call, job), &setup->plan));
    const bool repacks = hone_plan_geometry(setup->plan, REPACK_STAGE)->groups[0] > 0;
    size_t map_bytes = 0;
    TRY(call->precision == HONE_HALF ? hone_plan_argument_bytes(setup->plan, "maps", &map_bytes)
                                     : HONE_OK);
    if ((repacks && (job->k == 0 || job->items ||
                     blas_plan_scratch(call, setup->plan, "copies", COPIES_SLOT, &setup->copies) !=
                         HONE_OK)) ||
        (map_bytes > 0 && blas_scratch(call, MAPS_SLOT, map_bytes, &setup->maps) != HONE_OK)) {
        setup->copies = setup->maps = NULL;
        return find_plan(call, job, GEMM_UNALIGNED_IN_PLACE, &setup->plan);
    }
    if (repacks) {
        TRY(hone_plan_scalar(setup->plan, "in_copies", &setup->in_copies, sizeof setup->in_copies));
        setup->in_copies.count_a = copies_needed(call, job, &job->a, job->m, job->k);
        setup->in_copies.count_b = copies_needed(call, job, &job->b, job->k, job->n);
    }
    return HONE_OK;
}

/* Without memory for partial sums, no tile is split along k. */
static hone_status divide_work(const blas_call *call, gemm_setup *setup) {
    gemm_grid *grid = &setup->grid;
    TRY(hone_plan_scalar(setup->plan, "grid", grid, sizeof *grid));
    for (size_t stage = REPACK_STAGE; stage <= FINISH_STAGE; stage++) {
        setup->stages[stage] = *hone_plan_geometry(setup->plan, stage);
    }
    if (grid->split_tiles == 0 || blas_plan_scratch(call, setup->plan, "partials", PARTIALS_SLOT,
                                                    &setup->partials) == HONE_OK) {
        return HONE_OK;
    }
    int64_t cluster = 1;
    TRY(hone_config_integer(hone_plan_config(setup->plan), "CLUSTER", &cluster));
    grid->whole_tiles += grid->split_tiles;
    grid->split_tiles = 0;
    grid->slices = 1;
    size_t *groups = setup->stages[PRODUCT_STAGE].groups;
    groups[0] = (size_t)lesser((int64_t)groups[0], grid->whole_tiles * cluster);
    setup->stages[FINISH_STAGE].groups[0] = 0;
    return HONE_OK;
}

static hone_status launch(const blas_call *call, const gemm_job *job) {
    gemm_setup setup = {0};
    hone_buffer *items = NULL;
    TRY(choose_plan(call, job, &setup));
    TRY(divide_work(call, &setup));
    TRY(job->items ? send_items(call, job, &items) : HONE_OK);

    /* C stands in for operands that are not read, which may have no buffer. */
    const bool reads = job->k > 0;
    const hone_buffer *c = job->c.first.buffer;
    const hone_buffer *a = reads ? job->a.first.buffer : c;
    const hone_buffer *b = reads ? job->b.first.buffer : c;
    const blas_number alpha =
        reads ? job->alpha : blas_number_of(call->precision, (hone_scalar){0, 0});
    const gemm_place in_a = place_of(job, &job->a);
    const gemm_place in_b = place_of(job, &job->b);
    const gemm_place in_c = place_of(job, &job->c);
    for (size_t stage = REPACK_STAGE; stage <= FINISH_STAGE; stage++) {
        const bool loads = stage != FINISH_STAGE, stores = stage != REPACK_STAGE;
        if (setup.stages[stage].groups[0] > 0) {
            TRY(hone_launch(
                blas_queue(call), hone_plan_kernel(setup.plan, stage), &setup.stages[stage],
                ARGUMENT_LIST(BY_VALUE(setup.grid), BY_NUMBER(alpha), BY_NUMBER(job->beta),
                              buffer_if(loads, a), BY_VALUE(in_a), buffer_if(loads, b),
                              BY_VALUE(in_b), buffer_if(stores, c), BY_VALUE(in_c),
                              buffer_if(stores, items), buffer_if(stores, setup.partials),
                              buffer_if(loads && stores, setup.maps),
                              buffer_if(loads, setup.copies), BY_VALUE(setup.in_copies))));
        }
    }
    return HONE_OK;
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
