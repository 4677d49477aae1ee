/* GEMM against OpenBLAS, on every device. */
#include "blas/products.h"

#include "problem/instance.h"

#define GEMM "hone/blas/gemm.json"

static int between(random_state *random, int least, int most) {
    return least + (int)random_below(random, (uint64_t)most - (uint64_t)least + 1);
}

/* The size that the library looks up. */
static shape size_of(const product *job) {
    const bool by_rows = job->layout == HONE_ROW_MAJOR;
    const int most = precision_is_complex(job->precision) ? 3 : 2;
    const int op_a = (int)(by_rows ? job->op_b : job->op_a) - HONE_NO_TRANSPOSE + 1;
    const int op_b = (int)(by_rows ? job->op_a : job->op_b) - HONE_NO_TRANSPOSE + 1;
    return (shape){.rank = 7,
                   .extent = {by_rows ? job->n : job->m, by_rows ? job->m : job->n, job->k,
                              job->count, op_a < most ? op_a : most, op_b < most ? op_b : most,
                              job->tidy ? 3 : 1}};
}

/* Many tiles, a sum that is split, a tiny product, and a tall one. */
static void draw_shape(product *job, int round, random_state *random) {
    static const int most[][3] = {{600, 400, 140}, {70, 40, 5000}, {5, 3, 9}, {2400, 20, 200}};
    const int *limit = most[round % 4];
    const int shrink = round % 4 == 2 ? 1 : setting("TEST_SHRINK", 1);
    job->m = between(random, 1, limit[0] / shrink);
    job->n = between(random, 1, limit[1] / shrink);
    job->k = between(random, limit[2] / 8, limit[2]) / shrink + 1;
    job->kind = (batching)between(random, SINGLE, round < 4 ? STRIDED : LISTED);
    job->count = job->kind == SINGLE ? 1 : between(random, 2, round % 4 ? MOST_ITEMS : 2);
    job->alpha = random_scalar(job->precision, random);
    job->beta = between(random, 0, 1) ? random_scalar(job->precision, random) : 0;
    if (between(random, 0, 1)) {
        job->m = (job->m + 7) / 8 * 8;
        job->n = (job->n + 7) / 8 * 8;
    }
}

static product draw_product(hone_precision precision, random_state *random) {
    product job = {.precision = precision};
    job.layout = (hone_layout)between(random, HONE_ROW_MAJOR, HONE_COLUMN_MAJOR);
    job.op_a = (hone_transpose)between(random, HONE_NO_TRANSPOSE, HONE_CONJUGATE_TRANSPOSE);
    job.op_b = (hone_transpose)between(random, HONE_NO_TRANSPOSE, HONE_CONJUGATE_TRANSPOSE);
    job.tidy = between(random, 0, 2) > 0;
    draw_shape(&job, 0, random);
    return job;
}

/* A random configuration of this method. False if the device has none. */
static bool force_method(hone_queue *queue, const product *job, const char *method,
                         random_state *random, forced_blas *forced) {
    char variant[16];
    snprintf(variant, sizeof variant, "%d", (int)job->precision);
    const shape size = size_of(job);
    hone_problem *problem = NULL;
    instance *sized = NULL;
    value_index point[SPACE_MAX_PARAMETERS];
    assert_ok(hone_problem_load(GEMM, variant, &problem));
    assert_ok(instance_create(problem, &size, tested_device, &(value_override){"METHOD", method}, 1,
                              &sized));
    const bool found = space_sample(instance_space(sized), random, point) == HONE_OK;
    if (found) {
        hone_config *config = NULL;
        assert_ok(space_config(instance_space(sized), point, &config));
        *forced = force_config(queue, GEMM, job->precision, size, hone_config_text(config), random);
        hone_config_release(config);
    }
    instance_release(sized);
    hone_problem_release(problem);
    return found;
}

/* TEST_ROUNDS configurations of each method (or of TEST_METHOD) and precision, from TEST_SEED. A
 * CPU compiles slowly, so by default it takes every other one. */
static void random_configurations_are_right_on_awkward_shapes(void **state) {
    static const char *const methods[] = {"DIRECT", "TILED", "CPU", "MMA", "WGMMA"};
    const char *only = getenv("TEST_METHOD");
    const bool sparing =
        !getenv("TEST_ROUNDS") && strcmp(hone_device_type(tested_device), "cpu") == 0;
    const int pairs = PRECISION_COUNT * COUNT_OF(methods);
    random_state random = {random_mix((uint64_t)setting("TEST_SEED", 1))};
    for (int at = 0; at < setting("TEST_ROUNDS", 1) * pairs; at += sparing ? 2 : 1) {
        product job = draw_product(all_precisions[at % PRECISION_COUNT], &random);
        const char *method = methods[at % pairs / PRECISION_COUNT];
        forced_blas forced;
        job.tidy |= strcmp(method, "WGMMA") == 0;
        if ((only && strcmp(only, method) != 0) ||
            !force_method(*state, &job, method, &random, &forced)) {
            assert_true(only || at % pairs >= 2 * PRECISION_COUNT);
            continue;
        }
        /* WGMMA stands back for a listed batch, or a buffer that ends within 16 bytes. */
        const bool particular = strcmp(method, "WGMMA") == 0;
        int used = 0;
        for (int round = 0; round < (particular ? 24 : 8); round++) {
            draw_shape(&job, round, &random);
            check_product(*state, &forced, &job, &random);
            used += forced_was_used(&forced);
        }
        assert_true(used >= (particular ? 4 : 8));
        release_forced(&forced);
    }
}

static product plain_product(int m, int n, int k, exact alpha, exact beta) {
    return (product){HONE_SINGLE,
                     HONE_COLUMN_MAJOR,
                     HONE_NO_TRANSPOSE,
                     HONE_NO_TRANSPOSE,
                     m,
                     n,
                     k,
                     1,
                     SINGLE,
                     false,
                     alpha,
                     beta};
}

static forced_blas small_tiles(hone_queue *queue, random_state *random) {
    const product job = plain_product(64, 64, 64, 1, 0);
    const bool cpu = strcmp(hone_device_type(tested_device), "cpu") == 0;
#define SMALL_TILES "METHOD=DIRECT,TILE_M=16,TILE_N=16,OCCUPANCY="
    return force_config(queue, GEMM, HONE_SINGLE, size_of(&job),
                        cpu ? SMALL_TILES "0" : SMALL_TILES "16", random);
}

static void empty_sizes_and_zero_factors_are_as_in_reference_blas(void **state) {
    random_state random = {1};
    forced_blas forced = small_tiles(*state, &random);
    const product jobs[] = {plain_product(0, 5, 5, 1, 2),  plain_product(5, 0, 5, 1, 2),
                            plain_product(9, 5, 0, 1, 2),  plain_product(9, 5, 0, 1, 0),
                            plain_product(9, 5, 7, 0, 2),  plain_product(9, 5, 7, 0, 1),
                            plain_product(9, 5, 700, 0, 0)};
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        check_product(*state, &forced, &jobs[i], &random);
    }
    release_forced(&forced);
}

static void a_split_product_repeats_exactly(void **state) {
    enum {
        ROWS = 12
    };
    random_state random = {2};
    forced_blas forced = small_tiles(*state, &random);
    const product job = plain_product(ROWS, 1, 30000, 1, 0);
    operands in = make_operands(*state, &job, &random);
    float results[10][ROWS];
    for (size_t run = 0; run < COUNT_OF(results); run++) {
        assert_ok(call_hone(forced.blas, &job, &in));
        assert_ok(hone_buffer_read(*state, in.c.matrix.buffer,
                                   (size_t)in.c.matrix.offset * sizeof(float), results[run],
                                   sizeof *results));
        assert_memory_equal(results[0], results[run], sizeof *results);
    }
    call_reference(&job, &in);
    assert_operands(&in, job.k);
    release_forced(&forced);
}

static void bad_arguments_are_named_and_nothing_is_written(void **state) {
    random_state random = {3};
    forced_blas forced = small_tiles(*state, &random);
    product good = plain_product(9, 5, 7, 1, 0.5);
    good.count = 2;
    good.kind = STRIDED;
    operands in = make_operands(*state, &good, &random);
#define REFUSED(change, words)                                                                     \
    do {                                                                                           \
        product job = good;                                                                        \
        operands given = in;                                                                       \
        (change);                                                                                  \
        assert_fails(call_hone(forced.blas, &job, &given), HONE_ERROR_ARGUMENT, (words));          \
    } while (0)
    REFUSED(job.k = -1, "hone_blas_gemm_strided: k is negative");
    REFUSED(job.op_b = (hone_transpose)0, "op_b is 0");
    REFUSED(job.layout = (hone_layout)7, "layout is 7");
    REFUSED(given.a.matrix.leading = 8, "a.leading is 8, and must be at least 9");
    REFUSED(given.b.matrix.buffer = NULL, "the buffer of b is NULL");
    REFUSED(given.c.matrix.offset = 1 << 20, "c needs");
    REFUSED(given.b.stride = INT64_MAX, "b reaches past");
    REFUSED(given.c.stride = 0, "stride_c is 0");
    REFUSED((job.kind = LISTED, given.c.stride = 1 << 20), "in item 1");
    REFUSED((job.kind = LISTED, given.a.stride = -(1 << 20)), "the offset of a is negative");
    assert_operands(&in, 0);
    release_forced(&forced);
}

int main(void) {
    need_reference();
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(random_configurations_are_right_on_awkward_shapes),
        DEVICE_TEST(empty_sizes_and_zero_factors_are_as_in_reference_blas),
        DEVICE_TEST(a_split_product_repeats_exactly),
        DEVICE_TEST(bad_arguments_are_named_and_nothing_is_written),
    };
    return RUN_ON_EACH_DEVICE(tests);
}
