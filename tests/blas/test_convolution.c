/* im2col, col2im and convgemm against plain loops. */
#include "blas/cases.h"
#include "blas/handle.h"

typedef struct slid {
    hone_convolution shape;
    int positions[2];
    int pixels, lines, places; /* of one image, and the two extents of its columns */
} slid;

static slid any_convolution(const trial *run) {
    slid made = {.shape = {.channels = 1 + below(run, 4), .flipped = below(run, 2)}};
    hone_convolution *form = &made.shape;
    for (int i = 0; i < 2; i++) {
        form->size[i] = 1 + below(run, getenv("TEST_TINY") ? 9 : 30);
        form->window[i] = 1 + below(run, 4);
        form->padding[i] = below(run, 4);
        form->stride[i] = 1 + below(run, 3);
        form->dilation[i] = 1 + below(run, 3);
        int64_t last = (form->window[i] - 1) * form->dilation[i];
        do {
            made.positions[i]++;
            last += form->stride[i];
        } while (last < form->size[i] + 2 * form->padding[i]);
    }
    made.pixels = (int)(form->channels * form->size[0] * form->size[1]);
    made.lines = (int)(form->channels * form->window[0] * form->window[1]);
    made.places = made.positions[0] * made.positions[1];
    describe_case("%d pixels under %d lines at %dx%d positions", made.pixels, made.lines,
                  made.positions[0], made.positions[1]);
    return made;
}

/* The image's element that belongs at that line and place of the columns, or -1. */
static int64_t source_of(const slid *over, int line, int place) {
    const hone_convolution *form = &over->shape;
    const int64_t within[2] = {line / form->window[1] % form->window[0], line % form->window[1]};
    const int position[2] = {place / over->positions[1], place % over->positions[1]};
    int64_t index = line / (form->window[0] * form->window[1]);
    for (int i = 0; i < 2; i++) {
        const int64_t step = form->flipped ? form->window[i] - 1 - within[i] : within[i];
        const int64_t pixel =
            position[i] * form->stride[i] + step * form->dilation[i] - form->padding[i];
        if (pixel < 0 || pixel >= form->size[i]) {
            return -1;
        }
        index = index * form->size[i] + pixel;
    }
    return index;
}

static operand any_array(const trial *run, int length) {
    return random_vector(run->queue, run->precision, length, 1, run->tidy, run->random);
}

static hone_place start_of(const operand *array) {
    return (hone_place){array->vector.buffer, array->vector.offset};
}

static void try_unfolding(const trial *run) {
    const slid over = any_convolution(run);
    const int count = over.lines * over.places;
    operand image = any_array(run, over.pixels), sums = any_array(run, over.pixels);
    operand columns = any_array(run, count), terms = any_array(run, count);
    assert_ok(hone_blas_im2col(run->blas, run->precision, &over.shape, start_of(&image),
                               start_of(&columns), NULL));
    assert_ok(hone_blas_col2im(run->blas, run->precision, &over.shape, start_of(&terms),
                               start_of(&sums), NULL));
    for (int i = 0; i < count; i++) {
        const int64_t source = source_of(&over, i / over.places, i % over.places);
        columns.values[i] = source < 0 ? 0 : image.values[source];
        if (source >= 0) {
            sums.values[source] += terms.values[i];
        }
    }
    assert_operand(&columns, 0);
    assert_operand(&sums, over.lines);
    assert_operand(&image, 0);
    assert_operand(&terms, 0);
}

static void unfolding_and_folding_match_plain_loops(void **state) {
    try_configurations(*state, "hone/blas/im2col.json", try_unfolding);
}

static void try_convgemm(const trial *run) {
    const slid over = any_convolution(run);
    const int filter_count = 1 + below(run, 9), image_count = 1 + below(run, 5);
    operand images = any_array(run, image_count * over.pixels);
    operand filters = any_array(run, filter_count * over.lines);
    operand results = any_array(run, image_count * filter_count * over.places);
    fill_operand(&results, NAN);

    /* Room for a part of one image's columns, or for those of a few images. */
    const int bytes = over.lines * over.places * (int)precision_bytes(run->precision);
    run->blas->panel_bytes = bytes * (int64_t)(1 << below(run, 6)) / 3;
    assert_ok(hone_blas_convgemm(run->blas, run->precision, &over.shape, filter_count, image_count,
                                 start_of(&images), start_of(&filters), start_of(&results), NULL));
    for (int i = 0; i < image_count * filter_count * over.places; i++) {
        const int filter = i / over.places % filter_count, image = i / over.places / filter_count;
        results.values[i] = 0;
        for (int line = 0; line < over.lines; line++) {
            const int64_t source = source_of(&over, line, i % over.places);
            results.values[i] += source < 0 ? 0
                                            : images.values[(int64_t)image * over.pixels + source] *
                                                  filters.values[filter * over.lines + line];
        }
    }
    assert_operand(&results, over.lines);
    assert_operand(&images, 0);
    assert_operand(&filters, 0);
}

/* GEMM is slow to build for a CPU and to simulate, so by default those get one precision. */
static void convgemm_matches_plain_loops_in_any_scratch(void **state) {
    const bool sparing =
        !getenv("TEST_ROUNDS") && (device_is_cpu(tested_device) || getenv("TEST_TINY"));
    random_state random = {random_mix((uint64_t)setting("TEST_SEED", 1))};
    trial run = {.queue = *state, .random = &random};
    assert_ok(hone_blas_create(run.queue, NULL, &run.blas));
    for (int i = 0; i < (sparing ? 1 : PRECISION_COUNT) * setting("TEST_CASES", 30); i++) {
        run.precision = all_precisions[i / setting("TEST_CASES", 30)];
        run.tidy = i % 2 == 0;
        try_convgemm(&run);
    }

    /* A sum over no channels is 0. */
    const hone_convolution empty = {0, {2, 3}, {1, 1}, {0, 0}, {1, 1}, {1, 1}, false};
    operand results = any_array(&run, 24);
    assert_ok(hone_blas_convgemm(run.blas, run.precision, &empty, 2, 2, (hone_place){0},
                                 (hone_place){0}, start_of(&results), NULL));
    memset(results.values, 0, 24 * sizeof *results.values);
    assert_operand(&results, 0);
    hone_blas_release(run.blas);
}

static void bad_shapes_are_named_and_empty_ones_need_no_buffers(void **state) {
    const hone_convolution good = {2, {4, 4}, {3, 3}, {0, 0}, {1, 1}, {1, 1}, false};
    hone_convolution bad[] = {good, good, good, good, good, good, good, good};
    bad[0].channels = -1;
    bad[1].stride[1] = 0;
    bad[2].padding[0] = -1;
    bad[3].padding[1] = INT64_MAX / 2;
    bad[4].dilation[0] = INT64_MAX;
    bad[5].padding[0] = bad[5].padding[1] = INT64_C(1) << 40;
    bad[6].size[0] = 5;
    bad[7].window[0] = 0;
    const char *const words[] = {"shape.channels",    "shape.stride[1]", "shape.padding[0]",
                                 "along axis 1",      "along axis 0",    "columns reaches past",
                                 "columns needs 432", "shape.window[0]"};
    const hone_place some = {filled_buffer(*state, 72, 0), 0}, none = {0};
    hone_blas *blas = NULL;
    assert_ok(hone_blas_create(*state, NULL, &blas));
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_fails(hone_blas_im2col(blas, HONE_SINGLE, &bad[i], some, some, NULL),
                     HONE_ERROR_ARGUMENT, words[i]);
    }
    assert_fails(hone_blas_col2im(blas, HONE_SINGLE, NULL, some, some, NULL), HONE_ERROR_ARGUMENT,
                 "hone_blas_col2im: shape is NULL");
    assert_fails(hone_blas_convgemm(blas, HONE_SINGLE, &good, 1, 3, some, some, some, NULL),
                 HONE_ERROR_ARGUMENT, "images needs 384");
    assert_fails(hone_blas_convgemm(blas, HONE_SINGLE, &good, 5, 1, some, some, some, NULL),
                 HONE_ERROR_ARGUMENT, "filters needs 360");
    assert_fails(hone_blas_convgemm(blas, HONE_SINGLE, &good, 1, 1, some, some, none, NULL),
                 HONE_ERROR_ARGUMENT, "results is NULL");

    hone_event *done = NULL;
    assert_ok(hone_blas_convgemm(blas, HONE_SINGLE, &good, 0, 3, none, none, none,
                                 &(hone_sync){.done = &done}));
    assert_ok(hone_event_wait(done));
    bad[0].channels = 0;
    assert_ok(hone_blas_im2col(blas, HONE_SINGLE, &bad[0], none, none, NULL));
    hone_event_release(done);
    hone_blas_release(blas);
    hone_buffer_release(some.buffer);
}

int main(void) {
    need_reference();
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(unfolding_and_folding_match_plain_loops),
        DEVICE_TEST(convgemm_matches_plain_loops_in_any_scratch),
        DEVICE_TEST(bad_shapes_are_named_and_empty_ones_need_no_buffers)};
    return RUN_ON_EACH_DEVICE(tests);
}
