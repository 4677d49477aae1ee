/* The host's side of kernels/blas/matmul_task.h and matmul_copy.h. */
#include "blas/matmul.h"

#include "blas/gemm_launch.h"
#include "blas/handle.h"

#include <stdlib.h>

static blas_problem of_16_bits = {.path = "hone/blas/matmul.json", .variant = "16"};
static blas_problem of_fp8 = {.path = "hone/blas/matmul.json", .variant = "fp8"};
static blas_problem of_int8 = {.path = "hone/blas/matmul.json", .variant = "int8"};

enum {
    COPY_STAGE,
    MAP_STAGE,
    PRODUCT_STAGE,
    FINISH_STAGE
};

enum {
    PRODUCT_MAP_BYTES = 512,
    SQUARE = 64,
    MOST_COPIED_BYTES = 1 << 30,
    MOST_MAPPED = 1 << 29 /* extents, and leading dimensions, that tensor maps are sure to take */
};

typedef struct matmul_item {
    int64_t first_tile, m, n, k;
    int64_t offset_a, lda, offset_b, ldb, offset_c, ldc;
    int64_t offsets[4];
    float alpha, beta;
} matmul_item;

typedef struct matmul_tiling {
    int64_t rows, columns, most_tasks, cluster;
} matmul_tiling;

/* A or B: `extent` lines of k values, or k lines of `extent`. */
typedef struct operand {
    hone_matrix matrix;
    int64_t extent, k, bytes;
    bool along_k;
} operand;

static operand operand_of(const hone_matmul_form *form, const hone_matmul_product *product,
                          bool of_b) {
    return (operand){of_b ? product->b : product->a, of_b ? product->n : product->m, product->k,
                     dtype_bytes(form->type_a),
                     of_b ? form->op_b == HONE_NO_TRANSPOSE : form->op_a != HONE_NO_TRANSPOSE};
}

/* Every line starts on 16 bytes, and may be read up to the next multiple of 16. Bytes come in
 * pairs along k. */
static bool is_regular(operand given) {
    const hone_matrix *matrix = &given.matrix;
    if (given.k == 0) { /* copies of no bytes still need aligned addresses */
        return !matrix->buffer || hone_buffer_alignment(matrix->buffer) >= 16;
    }
    if ((given.bytes == 1 && given.k % 2) ||
        (given.k | given.extent | matrix->leading) >= MOST_MAPPED) {
        return false;
    }
    const int64_t lines = given.along_k ? given.extent : given.k;
    const int64_t end =
        matrix->offset + (lines - 1) * matrix->leading + (given.along_k ? given.k : given.extent);
    return hone_buffer_alignment(matrix->buffer) >= 16 &&
           (matrix->offset | matrix->leading) * given.bytes % 16 == 0 &&
           (size_t)divide_up(end * given.bytes, 16) * 16 <= hone_buffer_bytes(matrix->buffer);
}

static bool suits_tensor_cores(operand given) {
    return is_regular(given) && (given.bytes == 2 || given.along_k);
}

/* A group is planned as a batch of its mean shape. */
static hone_status find_plan(const blas_call *call, const matmul_job *job, bool may_be_regular,
                             const hone_plan **plan) {
    const hone_matmul_form *form = &job->form;
    const int64_t count = (int64_t)job->count;
    int64_t size[] = {0,
                      0,
                      0,
                      count,
                      1 + (form->op_a != HONE_NO_TRANSPOSE),
                      1 + (form->op_b != HONE_NO_TRANSPOSE),
                      1 + may_be_regular,
                      1 + (form->type_a == HONE_F16) + (form->type_a == HONE_E5M2) +
                          2 * (form->type_b == HONE_E5M2)};
    for (const hone_matmul_product *one = job->products; one < job->products + count; one++) {
        size[0] += one->m;
        size[1] += one->n;
        size[2] += one->k > 0 ? one->k : 1;
        if (!is_regular(operand_of(form, one, false)) || !is_regular(operand_of(form, one, true))) {
            size[6] = 1;
        }
    }
    for (size_t i = 0; count > 1 && i < 3; i++) {
        /* To two significant bits, so that shapes that change with each call need few plans. */
        const int64_t mean = divide_up(size[i], count);
        const int64_t step = INT64_C(1) << (62 - __builtin_clzll((uint64_t)mean | 2U));
        size[i] = divide_up(mean, step) * step;
    }
    blas_problem *problem = form->type_a == HONE_I8          ? &of_int8
                            : dtype_bytes(form->type_a) == 1 ? &of_fp8
                                                             : &of_16_bits;
    return blas_plan(call, problem, size, sizeof size / sizeof *size, plan);
}

/* All that one launch is given beside its first product. */
typedef struct launch {
    const hone_plan *plan;
    gemm_grid grid;
    matmul_tiling tiling;
    hone_geometry geometry;
    hone_buffer *items, *partials, *maps;
} launch;

static int64_t count_tiles(const matmul_tiling *tiling, const hone_matmul_product *product) {
    return divide_up(product->m, tiling->rows) * divide_up(product->n, tiling->columns);
}

/* Replaces the plan's tasks by whole tiles. */
static void take_whole_tiles(launch *self, const matmul_job *job) {
    self->grid.whole_tiles = self->grid.split_tiles = 0;
    self->grid.slices = 1;
    for (size_t i = 0; i < job->count; i++) {
        self->grid.whole_tiles += count_tiles(&self->tiling, &job->products[i]);
    }
    self->geometry.groups[0] =
        (size_t)(lesser(self->grid.whole_tiles, self->tiling.most_tasks) * self->tiling.cluster);
}

static hone_status send_items(const blas_call *call, const matmul_job *job, const launch *self) {
    matmul_item *items = calloc(job->count, sizeof *items);
    REQUIRE_MEMORY(items);
    int64_t first_tile = 0;
    for (size_t i = 0; i < job->count; i++) {
        const hone_matmul_product *one = &job->products[i];
        items[i] = (matmul_item){first_tile,
                                 one->m,
                                 one->n,
                                 one->k,
                                 one->a.offset,
                                 one->a.leading,
                                 one->b.offset,
                                 one->b.leading,
                                 one->c.offset,
                                 one->c.leading,
                                 {one->scale_a.offset, one->scale_b.offset, one->bias.offset},
                                 one->alpha,
                                 one->beta};
        first_tile += count_tiles(&self->tiling, one);
    }
    const hone_status status =
        hone_buffer_send(blas_queue(call), self->items, 0, items, job->count * sizeof *items);
    free(items);
    return status;
}

static hone_status launch_stage(const blas_call *call, const matmul_job *job, const launch *self,
                                size_t stage, const hone_geometry *geometry) {
    const hone_matmul_product *first = job->products;
    const hone_matmul_form *given = &job->form;
    const int64_t in_a[4] = {first->a.offset, first->a.leading};
    const int64_t in_b[4] = {first->b.offset, first->b.leading};
    const int64_t in_c[4] = {first->c.offset, first->c.leading};
    const int64_t offsets[4] = {first->scale_a.offset, first->scale_b.offset, first->bias.offset};
    const int64_t form[8] = {given->type_c,
                             given->type_bias,
                             given->activation,
                             given->scale_a_each_row,
                             given->scale_b_each_column,
                             given->bias_each_row,
                             self->items ? (int64_t)job->count : 0};
    const bool loads = stage != FINISH_STAGE, stores = stage != MAP_STAGE;
    return hone_launch(
        blas_queue(call), hone_plan_kernel(self->plan, stage), geometry,
        ARGUMENT_LIST(
            BY_VALUE(self->grid), BY_VALUE(first->alpha), BY_VALUE(first->beta),
            buffer_if(loads, first->a.buffer), BY_VALUE(in_a), buffer_if(loads, first->b.buffer),
            BY_VALUE(in_b), buffer_if(stores, first->c.buffer), BY_VALUE(in_c),
            buffer_if(stores, first->scale_a.buffer), buffer_if(stores, first->scale_b.buffer),
            buffer_if(stores, first->bias.buffer), BY_VALUE(offsets), BY_VALUE(form),
            buffer_if(true, self->items), buffer_if(true, self->partials),
            buffer_if(loads, self->maps), BY_VALUE(self->tiling)));
}

/* Tells whether there is the scratch that the plan cannot do without. */
static hone_status prepare(const blas_call *call, const matmul_job *job, bool may_be_regular,
                           launch *self, bool *has_scratch) {
    *self = (launch){0};
    size_t map_bytes = 0;
    TRY(find_plan(call, job, may_be_regular, &self->plan));
    TRY(hone_plan_scalar(self->plan, "grid", &self->grid, sizeof self->grid));
    TRY(hone_plan_scalar(self->plan, "tiling", &self->tiling, sizeof self->tiling));
    TRY(hone_plan_argument_bytes(self->plan, "maps", &map_bytes));
    self->geometry = *hone_plan_geometry(self->plan, PRODUCT_STAGE);
    const size_t listed = job->count > 1 ? job->count : 0;
    if (listed || (self->grid.split_tiles > 0 &&
                   blas_plan_scratch(call, self->plan, "partials", PARTIALS_SLOT,
                                     &self->partials) != HONE_OK)) {
        take_whole_tiles(self, job);
    }
    *has_scratch =
        (!map_bytes || blas_scratch(call, MAPS_SLOT, map_bytes + listed * PRODUCT_MAP_BYTES,
                                    &self->maps) == HONE_OK) &&
        (!listed ||
         blas_scratch(call, ITEMS_SLOT, listed * sizeof(matmul_item), &self->items) == HONE_OK);
    return HONE_OK;
}

static hone_status run(const blas_call *call, const matmul_job *job, const launch *self) {
    TRY(self->items ? send_items(call, job, self) : HONE_OK);
    if (self->items && self->maps) {
        hone_geometry mapping = *hone_plan_geometry(self->plan, MAP_STAGE);
        mapping.groups[0] = job->count;
        TRY(launch_stage(call, job, self, MAP_STAGE, &mapping));
    }
    TRY(launch_stage(call, job, self, PRODUCT_STAGE, &self->geometry));
    return self->partials ? launch_stage(call, job, self, FINISH_STAGE,
                                         hone_plan_geometry(self->plan, FINISH_STAGE))
                          : HONE_OK;
}

/* Bytes cannot reach the tensor cores otherwise. Halves can, but more slowly, so their copy pays
 * only if each is used often. */
static bool wants_copies(const hone_matmul_form *form, const hone_matmul_product *one) {
    const double work = (double)one->m * (double)one->n * (double)one->k;
    const bool pays = dtype_bytes(form->type_a) == 1
                          ? work >= 0x1p22
                          : work >= 0x1p26 && lesser(one->m, one->n) >= 256;
    return pays && !(suits_tensor_cores(operand_of(form, one, false)) &&
                     suits_tensor_cores(operand_of(form, one, true)));
}

static hone_status copy_operand(const blas_call *call, const hone_plan *plan, operand from,
                                hone_matrix to) {
    const int64_t leading = from.matrix.leading;
    const int64_t source[4] = {from.matrix.offset, from.along_k ? leading : 1,
                               from.along_k ? 1 : leading};
    const int64_t target[4] = {from.extent, from.k, to.leading, to.offset};
    hone_geometry geometry = *hone_plan_geometry(plan, COPY_STAGE);
    geometry.groups[0] = (size_t)(divide_up(from.extent, SQUARE) * divide_up(to.leading, SQUARE));
    return hone_launch(blas_queue(call), hone_plan_kernel(plan, COPY_STAGE), &geometry,
                       ARGUMENT_LIST(BY_BUFFER(from.matrix.buffer), BY_VALUE(source),
                                     BY_BUFFER(to.buffer), BY_VALUE(target)));
}

/* Runs one product on copies of the operands that need one, if there is the scratch. */
static hone_status run_on_copies(const blas_call *call, matmul_job job, bool *has_scratch) {
    hone_matmul_product copied = *job.products;
    const operand given[2] = {operand_of(&job.form, &copied, false),
                              operand_of(&job.form, &copied, true)};
    hone_matrix *const matrices[2] = {&copied.a, &copied.b};
    const int64_t leading = divide_up(copied.k, SQUARE) * SQUARE;
    const int64_t lines[2] = {suits_tensor_cores(given[0]) ? 0 : copied.m,
                              suits_tensor_cores(given[1]) ? 0 : copied.n};
    hone_buffer *copies = NULL;
    *has_scratch =
        lines[0] + lines[1] <= MOST_COPIED_BYTES / (leading * given[0].bytes) &&
        blas_scratch(call, COPIES_SLOT, (size_t)((lines[0] + lines[1]) * leading * given[0].bytes),
                     &copies) == HONE_OK;
    if (!*has_scratch) {
        return HONE_OK;
    }
    copied.a = lines[0] ? (hone_matrix){copies, 0, leading} : copied.a;
    copied.b = lines[1] ? (hone_matrix){copies, lines[0] * leading, leading} : copied.b;
    copied.k += given[0].bytes == 1 ? copied.k % 2 : 0;
    job.form.op_a = lines[0] ? HONE_TRANSPOSE : job.form.op_a;
    job.form.op_b = lines[1] ? HONE_NO_TRANSPOSE : job.form.op_b;
    job.products = &copied;
    launch self;
    TRY(prepare(call, &job, true, &self, has_scratch));
    for (size_t i = 0; *has_scratch && i < 2; i++) {
        TRY(lines[i] ? copy_operand(call, self.plan, given[i], *matrices[i]) : HONE_OK);
    }
    return *has_scratch ? run(call, &job, &self) : HONE_OK;
}

static hone_status run_in_place(const blas_call *call, const matmul_job *job, bool may_be_regular,
                                bool *has_scratch) {
    launch self;
    TRY(prepare(call, job, may_be_regular, &self, has_scratch));
    return *has_scratch ? run(call, job, &self) : HONE_OK;
}

static bool has_same_buffers(const hone_matmul_product *x, const hone_matmul_product *y) {
    return x->a.buffer == y->a.buffer && x->b.buffer == y->b.buffer && x->c.buffer == y->c.buffer &&
           x->scale_a.buffer == y->scale_a.buffer && x->scale_b.buffer == y->scale_b.buffer &&
           x->bias.buffer == y->bias.buffer;
}

/* How many of the job's first products can share a launch: at least one. */
static size_t count_group(const blas_call *call, const matmul_job *job) {
    const matmul_tiling least = {.rows = MATMUL_LEAST_TILE, .columns = MATMUL_LEAST_TILE};
    int64_t tiles = 0;
    size_t count = 0;
    for (const hone_matmul_product *next = job->products; count < job->count; count++, next++) {
        tiles += count_tiles(&least, next);
        if (tiles > call->blas->most_tiles || !has_same_buffers(job->products, next) ||
            wants_copies(&job->form, next)) {
            break;
        }
    }
    return count > 0 ? count : 1;
}

/* Without scratch, each product runs alone and as an irregular one, whose methods need none. */
static hone_status run_group(const blas_call *call, matmul_job group) {
    bool done = false;
    if (wants_copies(&group.form, group.products)) {
        TRY(run_on_copies(call, group, &done));
    }
    TRY(done ? HONE_OK : run_in_place(call, &group, true, &done));
    for (size_t i = 0; !done && i < group.count; i++) {
        TRY(run_in_place(call, &(matmul_job){group.form, group.products + i, 1}, false,
                         &(bool){false}));
    }
    return HONE_OK;
}

hone_status matmul_enqueue(const blas_call *call, const void *context) {
    for (matmul_job left = *(const matmul_job *)context; left.count > 0;) {
        const size_t count = count_group(call, &left);
        TRY(run_group(call, (matmul_job){left.form, left.products, count}));
        left.products += count;
        left.count -= count;
    }
    return HONE_OK;
}
