/* Working in a context, queue and memory that the caller made. */
#include "device/each_device.h"

#include "device/cuda/cuda.h"
#include "device/opencl/opencl.h"

enum {
    ELEMENTS = 100
};

static void use_adopted(hone_queue *queue, void *memory) {
    assert_ptr_equal(hone_queue_device(queue), tested_device);
    hone_buffer *data = NULL;
    assert_ok(hone_buffer_adopt(queue, memory, ELEMENTS * sizeof(int), &data));
    assert_ptr_equal(hone_buffer_native(data), memory);
    hone_program *samples = build_samples(queue);
    assert_ok(hone_buffer_fill(queue, data, 0, ELEMENTS * sizeof(int), &(int){40}, sizeof(int)));
    assert_ok(launch_add(queue, samples, 2, data));
    assert_ok(hone_queue_finish(queue));
    hone_program_release(samples);
    hone_buffer_release(data);
}

static void contexts_do_not_mix(hone_queue *own, hone_queue *adopted) {
    assert_ptr_not_equal(queue_context(own), queue_context(adopted));
    hone_program *samples = build_samples(own);
    hone_buffer *data = filled_buffer(adopted, 1, 0);
    assert_fails(launch_add(own, samples, 1, data), HONE_ERROR_ARGUMENT, "another context");
    assert_fails(launch_add(adopted, samples, 1, data), HONE_ERROR_ARGUMENT, "another context");
    assert_fails(hone_buffer_write(own, data, 0, "abc", 4), HONE_ERROR_ARGUMENT, "another context");
    assert_ok(hone_queue_finish(adopted));
    hone_buffer_release(data);
    hone_program_release(samples);
}

static void an_opencl_queue_is_adopted(void **state) {
    if (testing_cuda()) {
        skip();
    }
    cl_device_id id = tested_device->native;
    cl_context context = cl.CreateContext(NULL, 1, &id, NULL, NULL, NULL);
    cl_command_queue native = cl.CreateCommandQueue(context, id, 0, NULL);
    cl_mem memory = cl.CreateBuffer(context, CL_MEM_READ_WRITE, ELEMENTS * sizeof(int), NULL, NULL);
    hone_queue *queue = NULL;
    hone_queue *again = NULL;
    assert_ok(hone_queue_adopt_opencl(native, &queue));
    assert_ok(hone_queue_adopt_opencl(native, &again));
    assert_ptr_equal(hone_queue_native(queue), native);
    assert_ptr_equal(queue_context(queue), queue_context(again));
    hone_queue_release(again);
    use_adopted(queue, memory);
    contexts_do_not_mix(*state, queue);
    hone_buffer *refused = NULL;
    assert_fails(hone_buffer_adopt(queue, memory, 401, &refused), HONE_ERROR_ARGUMENT, "400 bytes");
    assert_fails(hone_buffer_adopt(*state, memory, 4, &refused), HONE_ERROR_ARGUMENT, "context");
    hone_queue_release(queue);

    int last = 0;
    assert_int_equal(cl.EnqueueReadBuffer(native, memory, CL_TRUE, (ELEMENTS - 1) * sizeof last,
                                          sizeof last, &last, 0, NULL, NULL),
                     CL_SUCCESS);
    assert_int_equal(last, 42);
    cl.ReleaseMemObject(memory);
    cl.ReleaseCommandQueue(native);

    native = cl.CreateCommandQueue(context, id, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    if (native) {
        assert_fails(hone_queue_adopt_opencl(native, &queue), HONE_ERROR_ARGUMENT, "out-of-order");
        cl.ReleaseCommandQueue(native);
    }
    cl.ReleaseContext(context);
}

static void *current_cuda_context(void) {
    void *context = NULL;
    assert_int_equal(cu.CtxGetCurrent(&context), CUDA_OK);
    return context;
}

static void a_cuda_stream_is_adopted(void **state) {
    if (!testing_cuda()) {
        skip();
    }
    hone_queue *queue = NULL;
    assert_null(current_cuda_context());
    assert_fails(hone_queue_adopt_cuda(NULL, &queue), HONE_ERROR_ARGUMENT, "no CUDA context");

    void *context = ((hone_queue *)*state)->context->native;
    void *stream = NULL;
    void *memory = NULL;
    assert_int_equal(cu.CtxPushCurrent(context), CUDA_OK);
    assert_int_equal(cu.StreamCreate(&stream, 0), CUDA_OK);
    assert_int_equal(cu.MemAlloc(&memory, ELEMENTS * sizeof(int)), CUDA_OK);
    assert_ok(hone_queue_adopt_cuda(NULL, &queue));
    assert_ptr_equal(queue_context(queue), queue_context(*state));
    use_adopted(queue, memory);
    hone_queue_release(queue);
    assert_ptr_equal(current_cuda_context(), context);
    assert_int_equal(cu.MemsetD8Async(memory, 0, ELEMENTS * sizeof(int), stream), CUDA_OK);
    assert_int_equal(cu.CtxPopCurrent(&context), CUDA_OK);

    assert_ok(hone_queue_adopt_cuda(stream, &queue));
    use_adopted(queue, memory);
    hone_queue_release(queue);
    assert_null(current_cuda_context());

    int first = 0;
    assert_int_equal(cu.CtxPushCurrent(context), CUDA_OK);
    assert_int_equal(cu.MemcpyDtoHAsync(&first, memory, sizeof first, stream), CUDA_OK);
    assert_int_equal(cu.StreamSynchronize(stream), CUDA_OK);
    assert_int_equal(first, 42);
    assert_int_equal(cu.MemFree(memory), CUDA_OK);
    assert_int_equal(cu.StreamDestroy(stream), CUDA_OK);
    assert_int_equal(cu.CtxPopCurrent(&context), CUDA_OK);
}

typedef struct queued_work {
    hone_queue *queue, *other;
    hone_program *samples;
    hone_buffer *data, *aside;
    hone_event *inner;
} queued_work;

static hone_status add_two(void *context) {
    queued_work *work = context;
    return launch_add(work->queue, work->samples, 2, work->data);
}

static hone_status fill_then_add(void *context) {
    queued_work *work = context;
    const size_t bytes = ELEMENTS * sizeof(int);
    TRY(hone_buffer_fill(work->queue, work->data, 0, bytes, &(int){40}, sizeof(int)));
    TRY(hone_event_record_work(work->queue, add_two, work, &work->inner));
    return hone_buffer_fill(work->other, work->aside, 0, bytes, "", 1);
}

static hone_status add_then_fail(void *context) {
    TRY(add_two(context));
    return FAIL(HONE_ERROR_LAUNCH, "halfway");
}

static void the_event_of_work_is_its_last_command_on_that_queue(void **state) {
    (void)state;
    queued_work work = {0};
    hone_event *done = NULL;
    int first = 0;
    assert_ok(hone_queue_create(tested_device, &work.queue));
    assert_ok(hone_queue_create(tested_device, &work.other));
    assert_ok(hone_buffer_create(work.queue, ELEMENTS * sizeof(int), &work.data));
    assert_ok(hone_buffer_create(work.queue, ELEMENTS * sizeof(int), &work.aside));
    work.samples = build_samples(work.queue);

    assert_ok(hone_event_record_work(work.queue, fill_then_add, &work, &done));
    assert_ok(hone_event_wait(done));
    assert_ok(hone_buffer_read(work.other, work.data, 0, &first, sizeof first));
    assert_int_equal(first, 42);
    assert_true(testing_cuda() || hone_event_native(done) == hone_event_native(work.inner));
    hone_event_release(done);
    hone_event_release(work.inner);

    assert_fails(hone_event_record_work(work.queue, add_then_fail, &work, &done), HONE_ERROR_LAUNCH,
                 "halfway");
    assert_null(done);
    assert_ok(hone_queue_finish(work.queue));
    hone_program_release(work.samples);
    hone_buffer_release(work.data);
    hone_buffer_release(work.aside);
    hone_queue_release(work.queue);
    hone_queue_release(work.other);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(an_opencl_queue_is_adopted),
        DEVICE_TEST(a_cuda_stream_is_adopted),
        DEVICE_TEST(the_event_of_work_is_its_last_command_on_that_queue),
    };
    return RUN_ON_EACH_DEVICE(tests);
}
