/* What a captured CUDA graph keeps alive, on a mock of the driver. blas/graphs needs the real one.
 */
#include "support/support.h"

#include "device/cuda/cuda.h"
#include "device/queue_scratch.h"
#include "device/timed_kernel.h"

#include <string.h>

enum {
    MOST_OBJECTS = 8
};

static struct {
    int capturing, mode, allocations, modules;
    uint64_t capture_id;
    struct user_object {
        void (*destroy)(void *);
        void *data;
        unsigned references;
    } objects[MOST_OBJECTS];
    size_t object_count;
    const void *sent;
    int events;
    bool finished;
} mock;

static int get_context(void **context) {
    *context = &mock;
    return CUDA_OK;
}

static int is_capturing(void *stream, int *state) {
    (void)stream;
    *state = mock.capturing;
    return CUDA_OK;
}

static int describe_capture(void *stream, int *state, uint64_t *id, void **graph, void *nodes,
                            size_t *count) {
    assert_true(!nodes && !count);
    *id = mock.capture_id;
    *graph = &mock;
    return is_capturing(stream, state);
}

static int exchange_mode(int *mode) {
    const int old = mock.mode;
    mock.mode = *mode;
    *mode = old;
    return CUDA_OK;
}

static int allocate(void **memory, size_t bytes) {
    assert_true(!mock.capturing || mock.mode == CUDA_CAPTURE_RELAXED);
    mock.allocations++;
    *memory = malloc(bytes);
    return CUDA_OK;
}

static int release(void *memory) {
    assert_true(!mock.capturing || mock.mode == CUDA_CAPTURE_RELAXED);
    mock.allocations--;
    free(memory);
    return CUDA_OK;
}

static int create_object(void **object, void *data, void (*destroy)(void *), unsigned count,
                         unsigned flags) {
    assert_true(flags == CUDA_OBJECT_NO_DESTRUCTOR_SYNC && mock.object_count < MOST_OBJECTS);
    mock.objects[mock.object_count] = (struct user_object){destroy, data, count};
    *object = &mock.objects[mock.object_count++];
    return CUDA_OK;
}

static int retain_object(void *graph, void *object, unsigned count, unsigned flags) {
    assert_true(graph && flags == 0);
    ((struct user_object *)object)->references += count;
    return CUDA_OK;
}

static int release_object(void *object, unsigned count) {
    struct user_object *one = object;
    one->references -= count;
    if (one->references == 0) {
        one->destroy(one->data);
    }
    return CUDA_OK;
}

static int copy_in(void *to, const void *from, size_t bytes, void *stream) {
    (void)to, (void)bytes, (void)stream;
    mock.sent = from;
    return CUDA_OK;
}

static int launch(void *kernel, unsigned x, unsigned y, unsigned z, unsigned width, unsigned height,
                  unsigned depth, unsigned shared, void *stream, void **values, void **extra) {
    (void)kernel, (void)x, (void)y, (void)z, (void)width, (void)height, (void)depth, (void)shared;
    (void)stream, (void)values, (void)extra;
    return CUDA_OK;
}

static int wait_for_context(void) {
    assert_false(mock.capturing);
    return CUDA_OK;
}

static int wait_for_stream(void *stream) {
    (void)stream;
    return wait_for_context();
}

static int unload(void *module) {
    (void)module;
    mock.modules--;
    return CUDA_OK;
}

static int create_event(void **event, unsigned flags) {
    assert_true(!mock.capturing && flags == 0);
    mock.events++;
    *event = &mock;
    return CUDA_OK;
}

static int record_event(void *event, void *stream) {
    (void)event, (void)stream;
    return CUDA_OK;
}

static int destroy_event(void *event) {
    (void)event;
    mock.events--;
    return CUDA_OK;
}

static int elapsed(float *milliseconds, void *start, void *end) {
    enum {
        NOT_READY = 600
    };
    assert_true(start && end && mock.mode == CUDA_CAPTURE_RELAXED);
    *milliseconds = 2;
    return mock.finished ? CUDA_OK : NOT_READY;
}

static void destroy_graph(void) {
    const int allocations = mock.allocations;
    for (; mock.object_count > 0; mock.object_count--) {
        release_object(&mock.objects[mock.object_count - 1], 1);
    }
    assert_int_equal(mock.allocations, allocations); /* destructors may not call CUDA */
}

static int open_queue(void **state) {
    static const hone_device device = {.backend = &cuda_backend,
                                       .limits = {[HONE_LIMIT_GROUP_SIZE] = 1,
                                                  [HONE_LIMIT_GROUP_SIZE_X] = 1,
                                                  [HONE_LIMIT_GROUP_SIZE_Y] = 1,
                                                  [HONE_LIMIT_GROUP_SIZE_Z] = 1}};
    cu = (cuda_api){.CtxGetCurrent = get_context,
                    .CtxSynchronize = wait_for_context,
                    .StreamSynchronize = wait_for_stream,
                    .StreamIsCapturing = is_capturing,
                    .StreamGetCaptureInfo = describe_capture,
                    .ThreadExchangeStreamCaptureMode = exchange_mode,
                    .UserObjectCreate = create_object,
                    .UserObjectRelease = release_object,
                    .GraphRetainUserObject = retain_object,
                    .MemAlloc = allocate,
                    .MemAllocHost = allocate,
                    .MemFree = release,
                    .MemFreeHost = release,
                    .MemcpyHtoDAsync = copy_in,
                    .ModuleUnload = unload,
                    .EventCreate = create_event,
                    .EventRecord = record_event,
                    .EventDestroy = destroy_event,
                    .EventElapsedTime = elapsed,
                    .LaunchKernel = launch};
    memset(&mock, 0, sizeof mock);
    device_context *context = NULL;
    return context_of_native(&device, &mock, NULL, &context) != HONE_OK ||
           queue_wrap(context, NULL, (hone_queue **)state) != HONE_OK;
}

static int close_queue(void **state) {
    hone_queue_release(*state);
    return mock.allocations != 0 || mock.modules != 0 || mock.mode != 0;
}

static hone_program *load_program(hone_queue *queue) {
    hone_program *program = NULL;
    assert_ok(program_create(queue, &program));
    assert_ok(program_reserve(program, 1, 0));
    program->native = &mock;
    program->kernels[0].resources = (kernel_resources){0, 0, 0, 1};
    mock.modules++;
    return program;
}

static void sent_data_lives_as_long_as_the_graph(void **state) {
    hone_buffer *buffer = NULL;
    char data[] = "items";
    mock.capturing = CUDA_CAPTURE_ACTIVE;
    assert_ok(hone_buffer_create(*state, sizeof data, &buffer));
    assert_ok(hone_buffer_send(*state, buffer, 0, data, sizeof data));
    memset(data, 0, sizeof data);
    hone_buffer_release(buffer);
    mock.capturing = 0;
    assert_ok(hone_queue_finish(*state));
    assert_int_equal(mock.allocations, 2);
    assert_string_equal(mock.sent, "items");
    destroy_graph();
    assert_ok(hone_queue_finish(*state));
    assert_int_equal(mock.allocations, 0);
}

static void each_graph_keeps_the_programs_and_buffers_of_its_launches(void **state) {
    hone_program *program = load_program(*state);
    hone_buffer *buffer = NULL;
    assert_ok(hone_buffer_create(*state, 1, &buffer));
    const hone_geometry one = {{1, 1, 1}, {1, 1, 1}, 0};
    mock.capturing = CUDA_CAPTURE_ACTIVE;
    for (mock.capture_id = 0; mock.capture_id < 2; mock.capture_id++) {
        destroy_graph();
        uint64_t id = 0;
        assert_ok(hone_queue_capture_id(*state, &id));
        assert_int_not_equal(id, 0);
        for (int i = 0; i < 3; i++) {
            assert_ok(hone_launch(*state, hone_program_kernel(program, 0), &one,
                                  &(hone_argument){.buffer = buffer}, 1));
        }
        assert_int_equal(mock.object_count, 2);
    }
    hone_program_release(program);
    hone_buffer_release(buffer);
    assert_true(mock.modules == 1 && mock.allocations == 1);

    /* Another capture frees the memory, but must not wait for the context to unload the program. */
    destroy_graph();
    assert_ok(hone_buffer_create(*state, 1, &buffer));
    assert_true(mock.modules == 1 && mock.allocations == 1);
    mock.capturing = 0;
    hone_buffer_release(buffer);
    hone_program_release(load_program(*state));
    assert_int_equal(mock.modules, 0);
}

static void a_timed_kernel_waits_for_nothing_and_puts_no_event_into_a_graph(void **state) {
    hone_program *program = load_program(*state);
    hone_kernel *timed = NULL;
    const hone_geometry one = {{1, 1, 1}, {1, 1, 1}, 0};
    double times[TIMED_LAUNCHES];
    size_t count = 0;
    assert_ok(timed_kernel_create(hone_program_kernel(program, 0), &timed));
    assert_ok(hone_launch(*state, timed, &one, NULL, 0));
    mock.capturing = CUDA_CAPTURE_ACTIVE;
    mock.capture_id = 1;
    assert_ok(hone_launch(*state, timed, &one, NULL, 0));
    assert_false(timed_kernel_read(timed, times, &count));
    mock.capturing = 0;
    mock.finished = true;
    assert_true(timed_kernel_read(timed, times, &count));
    assert_true(count == 1 && times[0] == 2 && mock.events == 0);
    timed_kernel_free(timed);
    destroy_graph();
    assert_ok(hone_queue_finish(*state));
    hone_program_release(program);
}

static hone_status send_to_scratch(hone_buffer *const *scratch, void *queue) {
    return hone_buffer_send(queue, scratch[0], 0, "data", 4);
}

static void a_graph_gets_scratch_of_its_own(void **state) {
    for (int i = 0; i < 2; i++) {
        assert_ok(queue_with_scratch(*state, &(size_t){4}, 1, send_to_scratch, *state));
    }
    assert_int_equal(mock.allocations, 1);
    mock.capturing = CUDA_CAPTURE_ACTIVE;
    mock.capture_id = 1;
    assert_ok(queue_with_scratch(*state, &(size_t){4}, 1, send_to_scratch, *state));
    assert_int_equal(mock.allocations, 3); /* and a copy of what was sent */
    mock.capturing = 0;
    destroy_graph();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(
            a_timed_kernel_waits_for_nothing_and_puts_no_event_into_a_graph, open_queue,
            close_queue),
        cmocka_unit_test_setup_teardown(a_graph_gets_scratch_of_its_own, open_queue, close_queue),
        cmocka_unit_test_setup_teardown(sent_data_lives_as_long_as_the_graph, open_queue,
                                        close_queue),
        cmocka_unit_test_setup_teardown(each_graph_keeps_the_programs_and_buffers_of_its_launches,
                                        open_queue, close_queue)};
    return RUN_TESTS(tests);
}
