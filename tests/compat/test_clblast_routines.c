/* Where CLBlast's habits are not Hone's. scripts/conformance tests every routine's results. The
 * status codes are written as numbers, which are those of clblast_c.h. */
#include "compat/clblast_support.h"

#include "base/random.h"
#include "compat/clblast/overlap.h"

enum {
    ROWS = HONE_ROW_MAJOR,
    COLUMNS = HONE_COLUMN_MAJOR,
    PLAIN = HONE_NO_TRANSPOSE
};

typedef struct product {
    unsigned layout, op_a;
    size_t m, n, k;
    cl_mem buffers[3];
    size_t offsets[3], leading[3];
} product;

static int multiply(client *self, const product *p, cl_event *event) {
    return CLBlastSgemm(p->layout, p->op_a, PLAIN, p->m, p->n, p->k, 1, p->buffers[0],
                        p->offsets[0], p->leading[0], p->buffers[1], p->offsets[1], p->leading[1],
                        0, p->buffers[2], p->offsets[2], p->leading[2], &self->queue, event);
}

/* Each fault that is added comes before all the others. */
static void the_first_fault_gives_the_status(void **state) {
    client *self = client_of(state);
    cl_mem four = upload(self, FLOATS(1, 2, 3, 4)), c = upload(self, FLOATS(5, 6, 7, 8));
    product p = {COLUMNS, PLAIN, 2, 2, 2, {four, four, c}, {0}, {2, 2, 2}};
    cl_event event = NULL;
    for (int i = 2; i >= 0; i--) {
        p.offsets[i] = 1;
        assert_int_equal(multiply(self, &p, &event), -1011 + i);
        p.buffers[i] = NULL;
        assert_int_equal(multiply(self, &p, &event), -1022 + i);
        p.leading[i] = 1;
        assert_int_equal(multiply(self, &p, &event), -1016 + i);
    }
    p.k = 0;
    assert_int_equal(multiply(self, &p, &event), -1017);
    p.layout = 0;
    assert_int_equal(multiply(self, &p, &event), -30);
    assert_int_equal(multiply(&(client){0}, &p, &event), -36);
    assert_null(event);
    assert_true(holds(self, c, FLOATS(5, 6, 7, 8)));
}

static void matrices_come_before_vectors_and_those_before_results(void **state) {
    client *self = client_of(state);
    cl_command_queue *queue = &self->queue;
    cl_mem b = upload(self, FLOATS(1, 2, 3, 4));
    assert_int_equal(CLBlastSger(ROWS, 2, 2, 1, b, 0, 0, b, 0, 0, b, 0, 1, queue, NULL), -1016);
    assert_int_equal(CLBlastSger(ROWS, 2, 2, 1, b, 0, 0, b, 0, 0, b, 0, 2, queue, NULL), -1013);
    assert_int_equal(CLBlastSdot(2, b, 4, b, 0, 1, b, 0, 0, queue, NULL), -1012);
    assert_int_equal(CLBlastSdot(2, b, 4, b, 0, 1, b, 0, 4, queue, NULL), -1007);
    assert_int_equal(CLBlastSdot(2, b, 4, b, 0, 1, b, 0, 1, queue, NULL), -2042);
    assert_int_equal(CLBlastSdot(2, NULL, 0, b, 0, 1, b, 0, 1, queue, NULL), -2043);
    assert_int_equal(CLBlastScnrm2(1, b, 2, b, 0, 1, queue, NULL), -2042);
    assert_int_equal(CLBlastiDamax(1, b, 4, b, 0, 1, queue, NULL), -2042);
    assert_int_equal(CLBlastSspr(ROWS, HONE_UPPER, 3, 1, b, 0, 1, b, 0, queue, NULL), -1011);
    assert_int_equal(CLBlastShad(2, 1, b, 0, 1, b, 0, 1, 1, b, 3, 1, queue, NULL), -1007);
    assert_int_equal(CLBlastSscal(0, 2, b, 0, 1, queue, NULL), -1017);

    client other = open_client(tested_device->native, 0);
    assert_int_equal(CLBlastSscal(1, 2, b, 0, 1, &other.queue, NULL), -1019);
    close_client(&other);
}

static void sizes_that_would_overflow_are_refused(void **state) {
    client *self = client_of(state);
    cl_command_queue *queue = &self->queue;
    cl_mem b = upload(self, FLOATS(1, 2, 3, 4));
    const size_t huge[] = {SIZE_MAX, SIZE_MAX / 2 + 1, SIZE_MAX / 4 + 1, (size_t)1 << 32};
    for (size_t i = 0; i < sizeof huge / sizeof *huge; i++) {
        const size_t h = huge[i];
        assert_int_equal(CLBlastSscal(h, 2, b, 0, h, queue, NULL), -1008);
        assert_int_equal(CLBlastSscal(2, 2, b, h, 1, queue, NULL), -1008);
        assert_int_equal(CLBlastSscal(2, 2, b, 1, h, queue, NULL), -1008);
        assert_int_equal(CLBlastSspr(ROWS, HONE_UPPER, h, 1, b, 0, 1, b, 0, queue, NULL), -1011);
        assert_int_equal(CLBlastiSamax(h | 1, b, 0, b, 0, 1, queue, NULL), -1017);
        assert_int_equal(
            CLBlastSim2col(151, h, 2, 2, 1, 1, 0, 0, 1, 1, 1, 1, b, 0, b, 0, queue, NULL), -1011);
        assert_int_equal(CLBlastSgemmStridedBatched(ROWS, PLAIN, PLAIN, 1, 1, 1, 1, b, 0, 1, 0, b,
                                                    0, 1, h, 0, b, 0, 1, 1, 5, queue, NULL),
                         -1010);
    }
    assert_int_equal(CLBlastSim2col(151, 1, 2, 2, 1, 1, 0, 0, 0, 1, 1, 1, b, 0, b, 0, queue, NULL),
                     -1017);
    assert_true(holds(self, b, FLOATS(1, 2, 3, 4)));
}

static void indices_have_32_bits_and_count_from_0(void **state) {
    client *self = client_of(state);
    cl_mem x = upload(self, FLOATS(50, 50, 1, 50, -9, 50, 2));
    cl_mem index = upload(self, ARRAY(uint32_t, 7, 7, 7));
    assert_success(CLBlastiSamax(3, index, 1, x, 2, 2, &self->queue, NULL));
    assert_true(holds(self, index, ARRAY(uint32_t, 7, 1, 7)));
    assert_success(cxx_CLBlastiSmax(3, index, 2, x, 2, 2, &self->queue, NULL));
    assert_true(holds(self, index, ARRAY(uint32_t, 7, 1, 2)));
}

static void complex_reductions_write_complex_elements(void **state) {
    client *self = client_of(state);
    cl_mem x = upload(self, FLOATS(9, 9, 3, -4, 9, 9, 1, 2));
    cl_mem results = upload(self, FLOATS(7, 7, 7, 7, 7, 7));
    assert_success(CLBlastScasum(2, results, 1, x, 1, 2, &self->queue, NULL));
    assert_success(CLBlastScsum(2, results, 2, x, 1, 2, &self->queue, NULL));
    assert_true(holds(self, results, FLOATS(7, 7, 10, 7, 4, -2)));
}

static void scalars_arrive_in_each_type(void **state) {
    client *self = client_of(state);
    cl_command_queue *queue = &self->queue;
    const cl_half one = 0x3c00, minus_two = 0xc000, four = 0x4400;
    cl_mem h = upload(self, ARRAY(cl_half, one, one));
    assert_success(CLBlastHscal(1, minus_two, h, 1, 1, queue, NULL));
    assert_success(cxx_CLBlastHscal(2, minus_two, h, 0, 1, queue, NULL));
    assert_true(holds(self, h, ARRAY(cl_half, minus_two, four)));

    cl_mem z = upload(self, ARRAY(double, 1, 0));
    assert_success(CLBlastZscal(1, (cl_double2){{1, 2}}, z, 0, 1, queue, NULL));
    assert_success(cxx_CLBlastZscal(1, (clblast_complex_double){3, 4}, z, 0, 1, queue, NULL));
    assert_true(holds(self, z, ARRAY(double, -5, 10)));
}

static void batches_have_their_own_scalars_and_offsets(void **state) {
    client *self = client_of(state);
    cl_command_queue *queue = &self->queue;
    cl_mem x = upload(self, FLOATS(1, 2, 3)), y = upload(self, FLOATS(10, 20, 30));
    const float alphas[] = {2, 3};
    const size_t from[] = {2, 0}, to[] = {1, 2}, far[] = {3, 0};
    assert_int_equal(CLBlastSaxpyBatched(0, alphas, x, from, 1, y, to, 1, 0, queue, NULL), -2049);
    assert_int_equal(CLBlastSaxpyBatched(1, alphas, x, from, 1, y, far, 1, 2, queue, NULL), -1007);
    assert_int_equal(CLBlastSaxpyBatched(1, NULL, x, from, 1, y, to, 1, 2, queue, NULL), -30);
    assert_int_equal(CLBlastSgemmStridedBatched(ROWS, PLAIN, PLAIN, 1, 1, 1, 1, x, 0, 1, 1, x, 0, 1,
                                                1, 0, y, 0, 1, 0, 1, queue, NULL),
                     -1017);
    assert_success(CLBlastSaxpyBatched(1, alphas, x, from, 1, y, to, 1, 2, queue, NULL));
    assert_true(holds(self, y, FLOATS(10, 26, 33)));
}

static void a_temporary_buffer_of_the_given_size_serves(void **state) {
    client *self = client_of(state);
    size_t bytes = 0;
    assert_success(CLBlastSGemmTempBufferSize(COLUMNS, PLAIN, PLAIN, 2, 2, 2, 1, 2, 0, 2, 1, 2,
                                              &self->queue, &bytes));
    cl_mem temporary = cl.CreateBuffer(self->context, 0, bytes, NULL, NULL);
    assert_non_null(temporary);
    cl_mem a = upload(self, FLOATS(1, 2, 3, 4, 5)), c = upload(self, FLOATS(1, 1, 1, 1, 1));
    assert_success(CLBlastSgemmWithTempBuffer(COLUMNS, PLAIN, PLAIN, 2, 2, 2, 1, a, 1, 2, a, 0, 2,
                                              2, c, 1, 2, &self->queue, NULL, temporary));
    assert_true(holds(self, c, FLOATS(1, 12, 15, 24, 31)));
    cl.ReleaseMemObject(temporary);
}

static void routines_that_clblast_lacks_work(void **state) {
    client *self = client_of(state);
    cl_command_queue *queue = &self->queue;
    cl_mem x = upload(self, FLOATS(7, 1)), y = upload(self, FLOATS(2));
    assert_success(CLBlastSrot(1, x, 1, 1, y, 0, 1, 3, 5, queue, NULL));
    assert_true(holds(self, x, FLOATS(7, 13)) && holds(self, y, FLOATS(1)));

    cl_mem givens = upload(self, FLOATS(0, 2, 7, 7));
    assert_success(CLBlastSrotg(givens, 0, givens, 1, givens, 2, givens, 3, queue, NULL));
    assert_true(holds(self, givens, FLOATS(2, 1, 0, 1)));

    cl_mem a = upload(self, FLOATS(2, 1, 4)), b = upload(self, FLOATS(8, 36));
    assert_success(
        CLBlastStpsv(COLUMNS, HONE_LOWER, PLAIN, HONE_NON_UNIT, 2, a, 0, b, 0, 1, queue, NULL));
    assert_true(holds(self, b, FLOATS(4, 8)));
    assert_success(CLBlastStbsv(COLUMNS, HONE_LOWER, PLAIN, HONE_NON_UNIT, 2, 0, a, 1, 1, b, 0, 1,
                                queue, NULL));
    assert_true(holds(self, b, FLOATS(4, 2)));
}

static void parameters_are_accepted_and_none_are_known(void **state) {
    client_of(state);
    cl_device_id device = tested_device->native;
    const char *names[] = {"WGS"};
    assert_success(CLBlastOverrideParameters(device, "Xaxpy", 32, 1, names, (size_t[]){64}));
    assert_int_equal(CLBlastOverrideParameters(NULL, "Xaxpy", 32, 1, names, (size_t[]){64}), -33);
    assert_int_equal(cxx_RetrieveParameters(device, NULL, 32, NULL), -2041);
    assert_int_equal(CLBlastFillCache(NULL), -33);
}

static long cached_binaries(void) {
    return strtol(run_shell("find .cache/hone -type f | wc -l").out, NULL, 10);
}

static void a_filled_cache_has_the_kernels(void **state) {
    client *self = client_of(state);
    if (!getenv("TEST_ROUNDS")) {
        print_message("skipped: FillCache builds every kernel, so it needs TEST_ROUNDS\n");
        return;
    }
    const long before = cached_binaries();
    assert_success(CLBlastFillCache(tested_device->native));
    const long filled = cached_binaries();
    assert_int_equal(filled > before, tested_device->uses_binary_cache);
    static const cl_double2 zeros[256];
    cl_mem x = upload(self, zeros, sizeof zeros), result = upload(self, zeros, sizeof *zeros);
    assert_success(CLBlastZdotc(256, result, 0, x, 0, 1, x, 0, 1, &self->queue, NULL));
    assert_int_equal(cached_binaries(), filled);
}

static uint64_t bytes_of(clblast_region region) {
    uint64_t bits = 0;
    for (int64_t i = 0; i < region.lines; i++) {
        bits |= (((uint64_t)1 << region.line) - 1) << (region.start + i * region.step);
    }
    return bits;
}

static clblast_region draw_region(random_state *random) {
    clblast_region region = {(int64_t)random_below(random, 24), 0,
                             1 + (int64_t)random_below(random, 5),
                             4 + (int64_t)random_below(random, 4)};
    region.line = 1 + (int64_t)random_below(random, (uint64_t)region.step);
    return region;
}

static void no_overlap_is_missed_and_none_imagined_within_a_matrix(void **state) {
    (void)state;
    random_state random = {1};
    for (int i = 0; i < 20000; i++) {
        const clblast_region a = draw_region(&random), b = draw_region(&random);
        const bool meet = (bytes_of(a) & bytes_of(b)) != 0;
        if (meet || a.step == b.step || a.lines == 1 || b.step == b.line) {
            assert_int_equal(clblast_regions_meet(a, b), meet);
        }
    }
}

static void an_input_that_is_overwritten_counts_as_it_was(void **state) {
    client *self = client_of(state);
    cl_mem x = upload(self, FLOATS(1, 2, 3, 4, 5, 6, 7));
    assert_success(CLBlastSaxpy(5, 1, x, 1, 1, x, 2, 1, &self->queue, NULL));
    assert_true(holds(self, x, FLOATS(1, 2, 5, 7, 9, 11, 13)));

    cl_mem a = upload(self, FLOATS(0, 1, 2, 3, 4, 5, 6));
    assert_success(CLBlastSomatcopy(HONE_ROW_MAJOR, HONE_TRANSPOSE, 2, 3, 1, a, 1, 3, a, 1, 2,
                                    &self->queue, NULL));
    assert_true(holds(self, a, FLOATS(0, 1, 4, 2, 5, 3, 6)));

    cl_mem y = upload(self, FLOATS(1, 2, 3, 4, 5, 6, 7));
    assert_success(CLBlastSaxpyBatched(2, (float[]){1, 1}, y, (size_t[]){3, 1}, 1, y,
                                       (size_t[]){2, 4}, 1, 2, &self->queue, NULL));
    assert_true(holds(self, y, FLOATS(1, 2, 7, 9, 7, 9, 7)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CLIENT_TEST(the_first_fault_gives_the_status),
        CLIENT_TEST(matrices_come_before_vectors_and_those_before_results),
        CLIENT_TEST(sizes_that_would_overflow_are_refused),
        CLIENT_TEST(indices_have_32_bits_and_count_from_0),
        CLIENT_TEST(complex_reductions_write_complex_elements),
        CLIENT_TEST(scalars_arrive_in_each_type),
        CLIENT_TEST(batches_have_their_own_scalars_and_offsets),
        CLIENT_TEST(a_temporary_buffer_of_the_given_size_serves),
        CLIENT_TEST(routines_that_clblast_lacks_work),
        CLIENT_TEST(parameters_are_accepted_and_none_are_known),
        CLIENT_TEST(a_filled_cache_has_the_kernels),
        CLIENT_TEST(an_input_that_is_overwritten_counts_as_it_was),
        cmocka_unit_test(no_overlap_is_missed_and_none_imagined_within_a_matrix),
    };
    return RUN_ON_EACH_DEVICE(tests);
}
