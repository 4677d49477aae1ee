/* Routines captured into a CUDA graph replay what they compute when they are called directly. */
#include "device/each_device.h"

#include "base/array.h"
#include "base/random.h"
#include "device/cuda/cuda.h"
#include "device/load_library.h"

#include <hone/blas.h>

enum {
    ORDER = 384,
    ELEMENTS = ORDER * ORDER,
    ITEMS = 2000, /* more than one part of a transfer that is not captured */
    ROUTINES = 10,
    CAPTURE_GLOBAL = 0 /* the strictest mode, and the default of CUDA's users */
};

static struct graph_calls {
    int (*begin)(void *stream, int mode);
    int (*end)(void *stream, void **graph);
    int (*instantiate)(void **executable, void *graph, unsigned long long flags);
    int (*launch)(void *executable, void *stream);
    int (*destroy)(void *graph);
    int (*destroy_executable)(void *executable);
} graphs;

typedef struct workload {
    hone_queue *queue;
    hone_buffer *input, *outputs[ROUTINES];
    bool pushed;
} workload;

typedef float results[ROUTINES][ELEMENTS];

static workload open_workload(void) {
    if (!testing_cuda()) {
        skip();
    }
    static const driver_entry entries[] = {
        {"cuStreamBeginCapture_v2", offsetof(struct graph_calls, begin), false},
        {"cuStreamEndCapture", offsetof(struct graph_calls, end), false},
        {"cuGraphInstantiateWithFlags", offsetof(struct graph_calls, instantiate), false},
        {"cuGraphLaunch", offsetof(struct graph_calls, launch), false},
        {"cuGraphDestroy", offsetof(struct graph_calls, destroy), false},
        {"cuGraphExecDestroy", offsetof(struct graph_calls, destroy_executable), false}};
    assert_ok(driver_load("libcuda.so.1", entries, COUNT_OF(entries), &graphs));
    workload work = {0};
    assert_ok(hone_queue_create(tested_device, &work.queue));
    assert_ok(cuda_enter(work.queue->context->native, &work.pushed));

    /* As halves, these are small numbers too. */
    static float values[ELEMENTS];
    random_state random = {1};
    for (size_t i = 0; i < ELEMENTS; i++) {
        values[i] = (float)random_below(&random, 64) / 16384;
    }
    work.input = filled_buffer(work.queue, ELEMENTS, 0);
    assert_ok(hone_buffer_write(work.queue, work.input, 0, values, sizeof values));
    for (size_t i = 0; i < ROUTINES; i++) {
        work.outputs[i] = filled_buffer(work.queue, ELEMENTS, 0);
    }
    return work;
}

static void close_workload(workload *work) {
    hone_buffer_release(work->input);
    for (size_t i = 0; i < ROUTINES; i++) {
        hone_buffer_release(work->outputs[i]);
    }
    cuda_leave(work->pushed);
    hone_queue_release(work->queue);
}

/* The items differ with n, and are gone when it returns. */
static void queue_batches(hone_blas *blas, const workload *work, int64_t n) {
    hone_axpy_item *updates = calloc(ITEMS, sizeof *updates);
    hone_gemm_item *products = calloc(ITEMS, sizeof *products);
    assert_true(updates && products);
    for (int64_t i = 0; i < ITEMS; i++) {
        const hone_scalar alpha = {(double)(n + i), 0};
        updates[i] = (hone_axpy_item){alpha, n + i, 64 * i};
        products[i] = (hone_gemm_item){
            .alpha = alpha, .beta = {1, 0}, .offset_a = n + i, .offset_b = i, .offset_c = 64 * i};
    }
    const hone_matrix a = {work->input, 0, 8};
    assert_ok(hone_blas_axpy_batched(blas, HONE_SINGLE, 64, (hone_vector){work->input, 0, 1},
                                     (hone_vector){work->outputs[0], 0, 1}, updates, ITEMS, NULL));
    assert_ok(hone_blas_gemm_batched(blas, HONE_SINGLE, HONE_COLUMN_MAJOR, HONE_NO_TRANSPOSE,
                                     HONE_NO_TRANSPOSE, 8, 8, 8, a, a,
                                     (hone_matrix){work->outputs[1], 0, 8}, products, ITEMS, NULL));
    free(updates);
    free(products);
}

/* Each of them needs scratch memory. The outputs start as copies of the input. */
static void queue_routines(hone_blas *blas, const workload *work, int64_t n) {
    for (size_t i = 0; i < ROUTINES; i++) {
        assert_ok(hone_buffer_copy(work->queue, work->outputs[i], 0, work->input, 0,
                                   ELEMENTS * sizeof(float)));
    }
    queue_batches(blas, work, n);
    const hone_scalar one = {1, 0};
    const hone_matrix a = {work->input, 0, n};
    const hone_vector x = {work->input, 0, 1};
    hone_buffer *const *outputs = work->outputs + 2;
#define VECTOR ((hone_vector){*outputs++, 0, 1})
#define MATRIX ((hone_matrix){*outputs++, 0, n})
#define SINGLE blas, HONE_SINGLE, HONE_COLUMN_MAJOR
#define HALF blas, HONE_HALF, HONE_COLUMN_MAJOR
#define TRIANGLE HONE_UPPER, HONE_NO_TRANSPOSE, HONE_UNIT
    assert_ok(hone_blas_dot(blas, HONE_SINGLE, n * n, x, x, *outputs++, 0, NULL));
    assert_ok(hone_blas_symv(SINGLE, HONE_UPPER, n, one, a, x, one, VECTOR, NULL));
    assert_ok(hone_blas_trsv(SINGLE, TRIANGLE, n, a, VECTOR, NULL));
    assert_ok(hone_blas_gemm(SINGLE, HONE_TRANSPOSE, HONE_NO_TRANSPOSE, 2, 2, n * n / 2, one,
                             (hone_matrix){work->input, 0, n * n / 2},
                             (hone_matrix){work->input, 0, n * n / 2}, one, MATRIX, NULL));
    assert_ok(hone_blas_gemm(HALF, HONE_NO_TRANSPOSE, HONE_NO_TRANSPOSE, n, n, n, one, a, a, one,
                             MATRIX, NULL));
    assert_ok(
        hone_blas_syrk(SINGLE, HONE_UPPER, HONE_NO_TRANSPOSE, n, n, one, a, one, MATRIX, NULL));
    assert_ok(hone_blas_trmm(SINGLE, HONE_LEFT, TRIANGLE, n, n, one, a, MATRIX, NULL));
    assert_ok(hone_blas_trsm(HALF, HONE_LEFT, TRIANGLE, n, n, one, a, MATRIX, NULL));
}

/* Clears the outputs too, so that the next results are new ones. */
static void take_results(const workload *work, results taken) {
    for (size_t i = 0; i < ROUTINES; i++) {
        assert_ok(hone_buffer_read(work->queue, work->outputs[i], 0, taken[i], sizeof taken[i]));
        assert_ok(hone_buffer_fill(work->queue, work->outputs[i], 0, sizeof taken[i], "", 1));
    }
}

static void *capture(hone_blas *blas, const workload *work, int64_t n) {
    void *graph = NULL, *executable = NULL;
    assert_int_equal(graphs.begin(work->queue->native, CAPTURE_GLOBAL), CUDA_OK);
    queue_routines(blas, work, n);
    assert_int_equal(graphs.end(work->queue->native, &graph), CUDA_OK);
    assert_int_equal(graphs.instantiate(&executable, graph, 0), CUDA_OK);
    assert_int_equal(graphs.destroy(graph), CUDA_OK);
    return executable;
}

static void assert_replays(void *executable, const workload *work, int64_t n) {
    static results replayed, direct;
    hone_blas *blas = NULL;
    assert_ok(hone_blas_create(work->queue, NULL, &blas));
    queue_routines(blas, work, n);
    take_results(work, direct);
    hone_blas_release(blas);
    for (int round = 0; round < 2; round++) {
        assert_int_equal(graphs.launch(executable, work->queue->native), CUDA_OK);
        take_results(work, replayed);
        for (size_t i = 0; i < ROUTINES; i++) {
            if (memcmp((char *)replayed[i], (char *)direct[i], sizeof direct[i]) != 0) {
                fail_msg("routine %zu of order %d replays another result", i, (int)n);
            }
        }
    }
    assert_int_equal(graphs.destroy_executable(executable), CUDA_OK);
}

/* It comes first, so that the capture also loads the kernels. */
static void the_first_calls_can_be_captured(void **state) {
    (void)state;
    workload work = open_workload();
    hone_blas *blas = NULL;
    assert_ok(hone_blas_create(work.queue, NULL, &blas));
    assert_replays(capture(blas, &work, ORDER), &work, ORDER);
    hone_blas_release(blas);
    close_workload(&work);
}

/* Later calls send other items and outgrow the scratch, and then the handle goes. */
static void graphs_outlive_later_calls_and_their_handle(void **state) {
    (void)state;
    workload work = open_workload();
    hone_blas *blas = NULL;
    assert_ok(hone_blas_create(work.queue, NULL, &blas));
    queue_routines(blas, &work, 136);
    void *small = capture(blas, &work, 136);
    void *larger = capture(blas, &work, 256);
    queue_routines(blas, &work, ORDER);
    hone_blas_release(blas);
    assert_replays(small, &work, 136);
    assert_replays(larger, &work, 256);
    close_workload(&work);
}

/* Each capture then frees what the graph before it held. */
static void a_destroyed_graph_does_not_disturb_the_next_capture(void **state) {
    (void)state;
    workload work = open_workload();
    hone_blas *blas = NULL;
    assert_ok(hone_blas_create(work.queue, NULL, &blas));
    for (int round = 0; round < 20; round++) {
        assert_int_equal(graphs.destroy_executable(capture(blas, &work, 136)), CUDA_OK);
    }
    assert_replays(capture(blas, &work, 136), &work, 136);
    hone_blas_release(blas);
    close_workload(&work);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_calls_can_be_captured),
        cmocka_unit_test(graphs_outlive_later_calls_and_their_handle),
        cmocka_unit_test(a_destroyed_graph_does_not_disturb_the_next_capture)};
    return RUN_ON_EACH_DEVICE(tests);
}
