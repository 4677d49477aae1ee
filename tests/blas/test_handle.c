/* The handle: threads, events, and memory that stays flat. */
#include "device/each_device.h"

#include "blas/handle.h"
#include "blas/operands.h"
#include "device/backend.h"
#include "support/opencl_calls.h"

#include <malloc.h>
#include <string.h>
#include <unistd.h>

enum {
    THREADS = 8,
    TERMS = 50000 /* enough for a dot product of two kernels, with scratch between them */
};

static hone_buffer *floats(hone_queue *queue, size_t count, float content) {
    int bits = 0;
    memcpy(&bits, &content, sizeof bits);
    return filled_buffer(queue, count, bits);
}

static bool holds(hone_queue *queue, const hone_buffer *buffer, float expected) {
    float got = 0;
    return hone_buffer_read(queue, buffer, 0, &got, sizeof got) == HONE_OK && got == expected;
}

static hone_status square(hone_blas *blas, int64_t n, hone_buffer *x, hone_buffer *result,
                          const hone_sync *sync) {
    const hone_vector vector = {x, 0, 1};
    return hone_blas_dot(blas, HONE_SINGLE, n, vector, vector, result, 0, sync);
}

typedef struct caller {
    pthread_t thread;
    hone_queue *queue;
    hone_blas *shared; /* NULL: it makes its own */
    hone_buffer *x, *result;
    float content;
    bool right;
} caller;

static void *call_often(void *context) {
    caller *self = context;
    hone_blas *own = NULL;
    self->right = self->shared || hone_blas_create(self->queue, NULL, &own) == HONE_OK;
    for (int n = TERMS; self->right && n < TERMS + 50; n++) {
        self->right = square(own ? own : self->shared, n, self->x, self->result, NULL) == HONE_OK &&
                      holds(self->queue, self->result, (float)n * self->content * self->content);
    }
    hone_blas_release(own);
    return NULL;
}

static void run_callers(hone_queue *queue, hone_blas *shared) {
    caller all[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        const float content = (float)(i + 1);
        all[i] = (caller){.queue = queue,
                          .shared = shared,
                          .x = floats(queue, TERMS + 50, content),
                          .result = floats(queue, 1, 0),
                          .content = content};
    }
    for (size_t i = 0; i < THREADS; i++) {
        assert_int_equal(pthread_create(&all[i].thread, NULL, call_often, &all[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++) {
        assert_int_equal(pthread_join(all[i].thread, NULL), 0);
        hone_buffer_release(all[i].x);
        hone_buffer_release(all[i].result);
    }
    for (size_t i = 0; i < THREADS; i++) {
        assert_true(all[i].right);
    }
}

static void threads_make_the_first_call_together(void **state) {
    run_callers(*state, NULL);
}

static void threads_share_a_handle(void **state) {
    hone_blas *blas = NULL;
    assert_ok(hone_blas_create(*state, NULL, &blas));
    run_callers(*state, blas);
    hone_blas_release(blas);
}

static void an_event_covers_every_kernel_of_a_routine(void **state) {
    hone_queue *other = NULL;
    hone_blas *blas = NULL;
    assert_ok(hone_queue_create(tested_device, &other));
    assert_ok(hone_blas_create(*state, NULL, &blas));
    hone_buffer *x = floats(other, TERMS, 0), *result = floats(other, 1, 0);
    for (int round = 1; round <= 16; round++) {
        const float content = (float)round;
        hone_event *filled = NULL, *done = NULL;
        assert_ok(hone_buffer_fill(other, x, 0, TERMS * sizeof content, &content, sizeof content));
        assert_ok(hone_event_record(other, &filled));
        assert_ok(square(blas, TERMS, x, result, &(hone_sync){&filled, 1, &done}));
        assert_ok(hone_queue_wait(other, done));
        assert_true(holds(other, result, TERMS * content * content));
        hone_event_release(filled);
        hone_event_release(done);
    }
    assert_int_equal(hone_plan_geometry(blas->latest, 1)->groups[0], 1);
    hone_buffer_release(x);
    hone_buffer_release(result);
    hone_blas_release(blas);
    hone_queue_release(other);
}

static bool is_complete(const hone_event *event) {
    cl_int status = 0;
    OPENCL(clGetEventInfo)
    (hone_event_native(event), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    return status == CL_COMPLETE;
}

static void work_waits_for_its_events_even_if_there_is_none(void **state) {
    if (testing_cuda()) {
        skip();
    }
    hone_queue *queue = *state;
    hone_blas *blas = NULL;
    assert_ok(hone_blas_create(queue, NULL, &blas));
    hone_buffer *x = floats(queue, TERMS, 1), *result = floats(queue, 1, 0);
    assert_ok(square(blas, TERMS, x, result, NULL));
    for (int64_t n = 0; n <= TERMS; n += TERMS) {
        cl_event native = OPENCL(clCreateUserEvent)(queue->context->native, NULL);
        hone_event *gate = NULL, *done = NULL;
        assert_ok(hone_event_adopt(queue, native, &gate));
        const hone_sync sync = {&gate, 1, &done};
        assert_ok(
            n ? square(blas, n, x, result, &sync)
              : hone_blas_scal(blas, HONE_SINGLE, 0, (hone_scalar){0}, (hone_vector){0}, &sync));
        usleep(50000);
        const bool early = is_complete(done);
        OPENCL(clSetUserEventStatus)(native, CL_COMPLETE);
        assert_ok(hone_event_wait(done));
        assert_false(early);
        OPENCL(clReleaseEvent)(native);
        hone_event_release(gate);
        hone_event_release(done);
    }
    hone_buffer_release(x);
    hone_buffer_release(result);
    hone_blas_release(blas);
}

static void sizes_are_rounded_up_by_an_eighth_at_most(void **state) {
    (void)state;
    for (int64_t extent = 1; extent < INT64_C(1) << 61; extent += extent / 37 + 1) {
        assert_in_range(rounded_extent(extent), extent, extent + extent / 8);
        assert_int_equal(rounded_extent(rounded_extent(extent)), rounded_extent(extent));
    }
    assert_int_equal(rounded_extent(8192), 8192);
    assert_int_equal(rounded_extent(8193), 9216);
}

static hone_status ask_for_plan(const blas_call *call, const void *size) {
    static blas_problem problem = {.path = "hone/blas/dot.json"};
    const hone_plan *plan = NULL, *again = NULL;
    TRY(blas_plan(call, &problem, size, 1, &plan));
    TRY(blas_plan(call, &problem, size, 1, &again));
    int64_t n = 0;
    TRY(PLAN_SCALAR(plan, n));
    return plan == again && n == *(const int64_t *)size ? HONE_OK : HONE_ERROR_NOT_FOUND;
}

static void a_handle_keeps_a_bounded_number_of_plans(void **state) {
    blas_call call = {.routine = __func__, .precision = HONE_SINGLE};
    assert_ok(hone_blas_create(*state, NULL, &call.blas));
    for (int64_t size = TERMS; size < TERMS + BLAS_MOST_PLANS + 10; size++) {
        assert_ok(blas_run(&call, ask_for_plan, &size));
    }
    assert_int_equal(call.blas->plan_count, 10);
    hone_blas_release(call.blas);
}

static hone_status ask_for_doubles(const blas_call *call, const void *unused) {
    static blas_problem problem = {.path = "doubles.json"};
    (void)unused;
    const hone_plan *plan = NULL;
    return blas_plan(call, &problem, (int64_t[]){1}, 1, &plan);
}

/* The kernel hides the extension, as such a device's compiler would. */
static void a_lack_of_double_precision_is_named(void **state) {
    if (testing_cuda()) {
        skip();
    }
    write_file("doubles.cl", "#undef cl_khr_fp64\n"
                             "#include \"" SOURCE_DIR "/kernels/blas/number.h\"\n"
                             "KERNEL void doubles(void) {}\n");
    write_file("doubles.json",
               "{\"ConfigurationSpace\": {\"TuningParameters\": []},"
               "\"KernelSpecification\": {\"Language\": \"OpenCL\", \"KernelFile\": \"doubles.cl\","
               " \"KernelName\": \"doubles\", \"ProblemSize\": [1], \"Arguments\": [],"
               " \"GlobalSize\": {\"X\": 1}, \"LocalSize\": {\"X\": 1}},"
               "\"Hone\": {\"Variants\": {\"64\": {\"PRECISION\": 64}}}}");
    blas_call call = {.routine = "routine", .precision = HONE_DOUBLE};
    assert_ok(hone_blas_create(*state, NULL, &call.blas));
    hone_device *device = (hone_device *)hone_queue_device(*state);
    const bool lacked = device->lacks_double;
    device->lacks_double = false;
    assert_fails(blas_run(&call, ask_for_doubles, NULL), HONE_ERROR_COMPILE, "no double precision");
    device->lacks_double = true;
    const hone_status status = blas_run(&call, ask_for_doubles, NULL);
    device->lacks_double = lacked;
    assert_fails(status, HONE_ERROR_ARGUMENT, "routine: precision is double, which opencl:");
    hone_blas_release(call.blas);
}

static void use_once(hone_queue *queue) {
    hone_blas *blas = NULL;
    assert_ok(hone_blas_create(queue, NULL, &blas));
    hone_buffer *x = floats(queue, TERMS, 1), *result = floats(queue, 1, 0);
    assert_ok(square(blas, TERMS, x, result, NULL));
    hone_blas_release(blas); /* while its work may still run */
    assert_true(holds(queue, result, TERMS));
    hone_buffer_release(x);
    hone_buffer_release(result);
}

/* Each buffer and program holds a reference to its context. */
static void handles_leave_nothing_behind(void **state) {
    hone_queue *queue = *state;
    use_once(queue);
    const size_t references = queue->context->references;
    const size_t heap = mallinfo2().uordblks;
    for (int i = 0; i < 100; i++) {
        use_once(queue);
    }
    assert_int_equal(queue->context->references, references);
    assert_in_range(mallinfo2().uordblks, 0, heap + 100 * sizeof(hone_blas) / 2);
}

static void released_contexts_are_let_go(void **state) {
    (void)state;
    if (testing_cuda()) {
        skip();
    }
    cl_device_id id = tested_device->native;
    cl_context contexts[8];
    for (size_t i = 0; i < 8; i++) {
        contexts[i] = cl.CreateContext(NULL, 1, &id, NULL, NULL, NULL);
        cl_command_queue native = cl.CreateCommandQueue(contexts[i], id, 0, NULL);
        hone_queue *queue = NULL;
        assert_ok(hone_queue_adopt_opencl(native, &queue));
        use_once(queue);
        hone_queue_release(queue);
        cl.ReleaseCommandQueue(native);
    }
    size_t held = 0;
    for (size_t i = 0; i < 8; i++) {
        cl_uint references = 0;
        OPENCL(clGetContextInfo)
        (contexts[i], CL_CONTEXT_REFERENCE_COUNT, sizeof references, &references, NULL);
        held += references > 1;
        cl.ReleaseContext(contexts[i]);
    }
    assert_in_range(held, 0, 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(threads_make_the_first_call_together),
        DEVICE_TEST(threads_share_a_handle),
        DEVICE_TEST(an_event_covers_every_kernel_of_a_routine),
        DEVICE_TEST(work_waits_for_its_events_even_if_there_is_none),
        DEVICE_TEST(sizes_are_rounded_up_by_an_eighth_at_most),
        DEVICE_TEST(a_handle_keeps_a_bounded_number_of_plans),
        DEVICE_TEST(a_lack_of_double_precision_is_named),
        DEVICE_TEST(handles_leave_nothing_behind),
        DEVICE_TEST(released_contexts_are_let_go),
    };
    return RUN_ON_EACH_DEVICE(tests);
}
