/* Buffers over the caller's own memory (CL_MEM_USE_HOST_PTR), which may start at any element. */
#include "cases.h"

#include "device/opencl/opencl.h"

enum {
    ORDER = 64,
    MOST_BYTES = 1 << 16
};

static _Alignas(4096) char memory[3][MOST_BYTES];

static hone_buffer *lend(hone_queue *queue, char *start, size_t bytes) {
    cl_mem native =
        cl.CreateBuffer(queue->context->native, CL_MEM_USE_HOST_PTR, bytes, start, NULL);
    hone_buffer *buffer = NULL;
    assert_ok(hone_buffer_adopt(queue, native, bytes, &buffer));
    cl.ReleaseMemObject(native);
    return buffer;
}

/* Its offset and leading dimension are aligned, so only the address is not. */
static operand lent_matrix(hone_queue *queue, char *start, random_state *random) {
    operand made =
        random_matrices(queue, HONE_SINGLE, HONE_COLUMN_MAJOR, ORDER, ORDER, 1, true, random);
    const size_t bytes = hone_buffer_bytes(made.matrix.buffer);
    assert_true(bytes < MOST_BYTES / 2);
    hone_buffer_release(made.matrix.buffer);
    made.matrix.buffer = made.vector.buffer = lend(queue, start, bytes);
    made.vector.increment = 1;
    upload_operand(&made);
    return made;
}

static void any_element_may_come_first(void **state) {
    if (testing_cuda()) {
        skip();
    }
    random_state random = {1};
    forced_blas forced = force_config(*state, "hone/blas/gemm.json", HONE_SINGLE, (shape){0},
                                      "METHOD=TILED", &random);
    const exact one = 1;
    for (size_t shift = 4; shift <= 8; shift += 4) {
        operand a = lent_matrix(*state, memory[0] + shift, &random);
        operand b = lent_matrix(*state, memory[1] + shift, &random);
        operand c = lent_matrix(*state, memory[2] + shift, &random);
        assert_int_equal(hone_buffer_alignment(a.matrix.buffer), shift);
        reference.gemm(HONE_COLUMN_MAJOR, HONE_NO_TRANSPOSE, HONE_NO_TRANSPOSE, ORDER, ORDER, ORDER,
                       &one, a.values, a.step, b.values, b.step, &one, c.values, c.step);
        assert_ok(hone_blas_gemm(forced.blas, HONE_SINGLE, HONE_COLUMN_MAJOR, HONE_NO_TRANSPOSE,
                                 HONE_NO_TRANSPOSE, ORDER, ORDER, ORDER, scalar_of(1), a.matrix,
                                 b.matrix, scalar_of(1), c.matrix, NULL));
        assert_true(forced_was_used(&forced));
        reference.gemv(HONE_COLUMN_MAJOR, HONE_NO_TRANSPOSE, ORDER, ORDER, &one, a.values, a.step,
                       b.values, 1, &one, c.values, 1);
        assert_ok(hone_blas_gemv(forced.blas, HONE_SINGLE, HONE_COLUMN_MAJOR, HONE_NO_TRANSPOSE,
                                 ORDER, ORDER, scalar_of(1), a.matrix, b.vector, scalar_of(1),
                                 c.vector, NULL));
        assert_operand(&c, 2 * ORDER);
        release_operand(&a);
        release_operand(&b);
    }
    release_forced(&forced);
}

static void a_start_within_an_element_is_refused(void **state) {
    if (testing_cuda()) {
        skip();
    }
    hone_blas *blas = NULL;
    assert_ok(hone_blas_create(*state, NULL, &blas));
    hone_buffer *shifted = lend(*state, memory[0] + 4, 64);
    assert_fails(hone_blas_scal(blas, HONE_COMPLEX_SINGLE, 4, scalar_of(2),
                                (hone_vector){shifted, 0, 1}, NULL),
                 HONE_ERROR_ARGUMENT, "the address of the buffer of x is not a multiple of 8");
    hone_buffer_release(shifted);
    hone_blas_release(blas);
}

static void a_sub_buffer_is_aligned_as_its_parent(void **state) {
    if (testing_cuda()) {
        skip();
    }
    hone_buffer *whole = lend(*state, memory[0] + 8, 8192), *part = NULL;
    cl_mem native = cl.CreateSubBuffer(hone_buffer_native(whole), 0, CL_BUFFER_CREATE_TYPE_REGION,
                                       &(cl_buffer_region){4096, 64}, NULL);
    assert_ok(hone_buffer_adopt(*state, native, 64, &part));
    assert_int_equal(hone_buffer_alignment(part), 8);
    cl.ReleaseMemObject(native);
    hone_buffer_release(part);
    hone_buffer_release(whole);
}

int main(void) {
    need_reference();
    const struct CMUnitTest tests[] = {DEVICE_TEST(any_element_may_come_first),
                                       DEVICE_TEST(a_start_within_an_element_is_refused),
                                       DEVICE_TEST(a_sub_buffer_is_aligned_as_its_parent)};
    return RUN_ON_EACH_DEVICE(tests);
}
