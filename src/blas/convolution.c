/* im2col, col2im, and convolution as im2col followed by GEMM. */
#include "blas/check_arguments.h"
#include "blas/gemm.h"
#include "blas/handle.h"
#include "blas/operands.h"

#include <inttypes.h>

static blas_problem unfolding = {.path = "hone/blas/im2col.json"};

typedef enum unfold_stage {
    IM2COL,
    COL2IM
} unfold_stage;

/* These two are as in kernels/blas/im2col.cl. */
typedef struct window_axis {
    int64_t size, window, padding, stride, dilation, positions;
} window_axis;

typedef struct sliding_window {
    window_axis down, across;
    int64_t planes, flipped, first, taken;
} sliding_window;

typedef struct unfold_job {
    unfold_stage stage;
    sliding_window slide;
    hone_place image;
    hone_matrix columns;
} unfold_job;

typedef struct convgemm_job {
    sliding_window slide; /* over one image */
    int64_t filter_count, image_count;
    hone_place images, filters, results;
} convgemm_job;

/* INT64_MAX if it is more, which no buffer holds. */
static int64_t product(int64_t a, int64_t b, int64_t c) {
    int64_t all = 0;
    return __builtin_mul_overflow(a, b, &all) || __builtin_mul_overflow(all, c, &all)
               ? (c == 0 ? 0 : INT64_MAX)
               : all;
}

static int64_t pixels_of(const sliding_window *slide) {
    return product(slide->planes, slide->down.size, slide->across.size);
}

static int64_t lines_of(const sliding_window *slide) {
    return product(slide->planes, slide->down.window, slide->across.window);
}

static hone_status check_axis(const blas_call *call, const hone_convolution *shape, int index,
                              window_axis *along) {
    const struct {
        const char *name;
        int64_t value, least;
    } fields[] = {{"size", shape->size[index], 1},
                  {"window", shape->window[index], 1},
                  {"padding", shape->padding[index], 0},
                  {"stride", shape->stride[index], 1},
                  {"dilation", shape->dilation[index], 1}};
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        if (fields[i].value < fields[i].least) {
            return REFUSE(call, "shape.%s[%d] is %" PRId64 ", and must be at least %" PRId64,
                          fields[i].name, index, fields[i].value, fields[i].least);
        }
    }
    *along = (window_axis){shape->size[index],   shape->window[index],   shape->padding[index],
                           shape->stride[index], shape->dilation[index], 1};
    int64_t padded = 0;
    int64_t reach = 0;
    if (__builtin_add_overflow(along->size, product(2, along->padding, 1), &padded) ||
        __builtin_mul_overflow(along->dilation, along->window - 1, &reach)) {
        return REFUSE(call, "the padded image or dilated window is past 2^63 along axis %d", index);
    }
    along->positions += padded > reach ? (padded - reach - 1) / along->stride : 0;
    return HONE_OK;
}

static hone_status check_shape(const blas_call *call, const hone_convolution *shape,
                               sliding_window *slide) {
    TRY(check_call(call));
    if (!shape) {
        return REFUSE(call, "%s is NULL", "shape");
    }
    *slide = (sliding_window){.planes = shape->channels, .flipped = shape->flipped};
    TRY(check_size(call, "shape.channels", shape->channels));
    TRY(check_axis(call, shape, 0, &slide->down));
    TRY(check_axis(call, shape, 1, &slide->across));
    slide->taken = product(slide->down.positions, slide->across.positions, 1);
    return HONE_OK;
}

static hone_status launch_unfold(const blas_call *call, const void *context) {
    const unfold_job *job = context;
    const sliding_window *slide = &job->slide;
    const int64_t items =
        rounded_extent(job->stage == IM2COL ? slide->planes * slide->taken : pixels_of(slide));
    const hone_plan *plan = NULL;
    TRY(blas_plan(call, &unfolding, &items, 1, &plan));
    return BLAS_LAUNCH(call, plan, job->stage, BY_VALUE(job->slide), BY_VALUE(job->columns.leading),
                       BY_PLACE(job->image), BY_PLACE(job->columns));
}

static hone_status run_unfold(const blas_call *call, unfold_stage direction,
                              const hone_convolution *shape, hone_place image, hone_place columns) {
    unfold_job job = {.stage = direction, .image = image};
    TRY(check_shape(call, shape, &job.slide));
    TRY(check_place(call, "image", image, pixels_of(&job.slide)));
    TRY(check_place(call, "columns", columns, product(lines_of(&job.slide), job.slide.taken, 1)));
    job.columns = (hone_matrix){columns.buffer, columns.offset, job.slide.taken};
    return blas_run(call, job.slide.planes > 0 ? launch_unfold : NULL, &job);
}

hone_status hone_blas_im2col(hone_blas *blas, hone_precision precision,
                             const hone_convolution *shape, hone_place image, hone_place columns,
                             const hone_sync *sync) {
    return run_unfold(THIS_CALL, IM2COL, shape, image, columns);
}

hone_status hone_blas_col2im(hone_blas *blas, hone_precision precision,
                             const hone_convolution *shape, hone_place columns, hone_place image,
                             const hone_sync *sync) {
    return run_unfold(THIS_CALL, COL2IM, shape, image, columns);
}

/* Rounded up to the 16 bytes that GEMM's fast kernels want between lines. */
static int64_t padded_line(const blas_call *call, int64_t length) {
    const int64_t pack = 16 / (int64_t)precision_bytes(call->precision);
    return (length + pack - 1) / pack * pack;
}

/* im2col into a scratch slot, with padded lines. */
static hone_status unfold_to_scratch(const blas_call *call, size_t slot, sliding_window slide,
                                     hone_place image, hone_matrix *columns) {
    *columns = (hone_matrix){.leading = padded_line(call, slide.taken)};
    const int64_t bytes =
        product(lines_of(&slide), columns->leading, (int64_t)precision_bytes(call->precision));
    TRY(blas_scratch(call, slot, (size_t)bytes, &columns->buffer));
    return launch_unfold(call, &(unfold_job){IM2COL, slide, image, *columns});
}

/* Copies the filters if they would keep GEMM from its aligned kernels. They count as planes of one
 * row under a window of one element. */
static hone_status align_filters(const blas_call *call, gemm_job *job) {
    if (gemm_regularity_of(call, job) != GEMM_UNALIGNED) {
        return HONE_OK;
    }
    const sliding_window copy = {
        {1, 1, 0, 1, 1, 1}, {job->k, 1, 0, 1, 1, job->k}, job->n, 0, 0, job->k};
    const hone_place filters = {job->b.first.buffer, job->b.first.offset};
    return unfold_to_scratch(call, BLAS_RESULT_SLOT, copy, filters, &job->b.first);
}

/* Column-major, an image's results are its columns times the filters. The scratch takes as many
 * whole images as fit, or else some of the positions of one. */
static hone_status launch_convgemm(const blas_call *call, const void *context) {
    const convgemm_job *job = context;
    const int64_t depth = lines_of(&job->slide);
    const int64_t positions = job->slide.taken;
    const int64_t packs = depth > 0 ? call->blas->panel_bytes / 16 / depth : 0;
    const int64_t room = depth > 0 ? (packs > 1 ? packs : 1) * padded_line(call, 1) : positions;
    const int64_t together = room > positions ? room / padded_line(call, positions) : 1;
    gemm_job gemm = {.n = job->filter_count,
                     .k = depth,
                     .a.op = HONE_NO_TRANSPOSE,
                     .b = {{job->filters.buffer, job->filters.offset, depth}, 0, HONE_NO_TRANSPOSE},
                     .c = {{job->results.buffer, 0, positions},
                           positions * job->filter_count,
                           HONE_NO_TRANSPOSE},
                     .alpha = blas_number_of(call->precision, (hone_scalar){1, 0}),
                     .beta = blas_number_of(call->precision, (hone_scalar){0, 0})};
    for (int64_t image = 0; image < job->image_count; image += together) {
        const hone_place from = {job->images.buffer,
                                 job->images.offset + image * pixels_of(&job->slide)};
        sliding_window part = job->slide;
        gemm.count = lesser(together, job->image_count - image);
        part.planes *= gemm.count;
        for (; part.first < positions; part.first += room) {
            gemm.m = part.taken = lesser(room, positions - part.first);
            gemm.c.first.offset = job->results.offset + image * gemm.c.stride + part.first;
            if (depth > 0) {
                TRY(unfold_to_scratch(call, BLAS_OPERAND_SLOT, part, from, &gemm.a.first));
                gemm.a.stride = depth * gemm.a.first.leading;
                TRY(align_filters(call, &gemm));
            }
            TRY(gemm_from_routine(call, gemm));
        }
    }
    return HONE_OK;
}

hone_status hone_blas_convgemm(hone_blas *blas, hone_precision precision,
                               const hone_convolution *shape, int64_t filter_count,
                               int64_t image_count, hone_place images, hone_place filters,
                               hone_place results, const hone_sync *sync) {
    const blas_call *call = THIS_CALL;
    convgemm_job job = {.filter_count = filter_count,
                        .image_count = image_count,
                        .images = images,
                        .filters = filters,
                        .results = results};
    TRY(check_shape(call, shape, &job.slide));
    TRY(check_size(call, "filter_count", filter_count));
    TRY(check_size(call, "image_count", image_count));
    const bool works = filter_count > 0 && image_count > 0;
    TRY(check_place(call, "images", images, product(image_count, pixels_of(&job.slide), works)));
    TRY(check_place(call, "filters", filters, product(filter_count, lines_of(&job.slide), works)));
    TRY(check_place(call, "results", results, product(image_count, filter_count, job.slide.taken)));
    return blas_run(call, works ? launch_convgemm : NULL, &job);
}
