/* The drop-in and its callers' queues: threads, events, order, and what it holds on to. */
#include "compat/clblast_support.h"

#include "support/opencl_calls.h"

#include <dlfcn.h>
#include <malloc.h>
#include <unistd.h>

enum {
    THREADS = 8,
    TERMS = 50000, /* enough for a reduction of two kernels */
    CONTEXTS = 100,
    SETTLED = 10,
    SECONDS_UNTIL_STUCK = 300
};

static cl_mem peak_at(client *self, uint32_t place) {
    float *x = calloc(TERMS, sizeof *x);
    assert_non_null(x);
    x[place] = 1;
    cl_mem buffer = upload(self, x, TERMS * sizeof *x);
    free(x);
    return buffer;
}

typedef struct caller {
    pthread_t thread;
    client *client;
    cl_mem x, index;
    uint32_t place;
    bool right;
} caller;

static void *call_often(void *context) {
    caller *self = context;
    self->right = true;
    for (int i = 0; self->right && i < 50; i++) {
        self->right =
            CLBlastiSamax(TERMS, self->index, 0, self->x, 0, 1, &self->client->queue, NULL) == 0 &&
            holds(self->client, self->index, &self->place, sizeof self->place) &&
            (i != (int)self->place || CLBlastClearCache() == 0);
    }
    return NULL;
}

static cl_device_id other_device(void) {
    for (size_t i = 0; i < hone_device_count(); i++) {
        const hone_device *device = hone_device_at(i);
        if (device != tested_device && hone_device_backend(device) == HONE_BACKEND_OPENCL &&
            !device_obstacle(device)) {
            return device->native;
        }
    }
    print_message("skipped: there is no second OpenCL device, so both queues are on one\n");
    return tested_device->native;
}

/* It comes first, so that these are the process's first calls. */
static void threads_share_queues_on_two_devices(void **state) {
    client *first = client_of(state);
    client second = open_client(other_device(), 0);
    caller all[THREADS];
    for (uint32_t i = 0; i < THREADS; i++) {
        client *own = i % 2 ? first : &second;
        all[i] = (caller){.client = own,
                          .x = peak_at(own, 5 * i),
                          .index = upload(own, ARRAY(uint32_t, TERMS)),
                          .place = 5 * i};
    }
    for (size_t i = 0; i < THREADS; i++) {
        assert_success(pthread_create(&all[i].thread, NULL, call_often, &all[i]));
    }
    bool right = true;
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(all[i].thread, NULL);
        right = right && all[i].right;
    }
    assert_true(right);
    close_client(&second);
}

static bool is_complete(cl_event event) {
    cl_int status = CL_QUEUED;
    assert_success(OPENCL(clGetEventInfo)(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status,
                                          &status, NULL));
    return status == CL_COMPLETE;
}

/* The routine's input is written by a command that cannot start until the routine has returned. */
static void check_order(client *self) {
    cl_mem x = peak_at(self, 3), moved = peak_at(self, 40000);
    cl_mem index = upload(self, ARRAY(uint32_t, 0)), copy = upload(self, ARRAY(uint32_t, 0));
    cl_event device_lock = OPENCL(clCreateUserEvent)(self->context, NULL);
    cl_event done = NULL;
    assert_success(cl.EnqueueCopyBuffer(self->queue, moved, x, 0, 0, TERMS * sizeof(float), 1,
                                        &device_lock, NULL));
    alarm(SECONDS_UNTIL_STUCK);
    assert_success(CLBlastiSamax(TERMS, index, 0, x, 0, 1, &self->queue, &done));
    assert_success(CLBlastScopy(1, index, 0, 1, copy, 0, 1, &self->queue, NULL));
    assert_success(CLBlastClearCache());
    alarm(0);
    assert_false(is_complete(done));
    assert_success(OPENCL(clSetUserEventStatus)(device_lock, CL_COMPLETE));
    assert_success(cl.WaitForEvents(1, &done));

    /* Another queue sees what the event covers, and then what clFinish does. */
    client beside = {.queue = cl.CreateCommandQueue(self->context, tested_device->native, 0, NULL)};
    assert_true(holds(&beside, index, ARRAY(uint32_t, 40000)));
    assert_success(cl.Finish(self->queue));
    assert_true(holds(&beside, copy, ARRAY(uint32_t, 40000)));
    cl.ReleaseCommandQueue(beside.queue);
    assert_success(cl.ReleaseEvent(done));
    cl.ReleaseEvent(device_lock);
}

static void calls_return_at_once_and_events_cover_them(void **state) {
    check_order(client_of(state));
}

static void an_out_of_order_queue_serves_too(void **state) {
    client_of(state);
    client unordered = open_client(tested_device->native, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    if (!unordered.queue) {
        cl.ReleaseContext(unordered.context);
        skip();
    }
    check_order(&unordered);
    close_client(&unordered);
}

static cl_ulong stamp(cl_event event, cl_profiling_info which) {
    cl_ulong nanoseconds = 0;
    assert_success(cl.GetEventProfilingInfo(event, which, sizeof nanoseconds, &nanoseconds, NULL));
    return nanoseconds;
}

/* Takes over the event. Only a kernel's own event has that kernel's times. */
static void check_is_kernel(cl_event event) {
    cl_command_type type = 0;
    assert_success(cl.WaitForEvents(1, &event));
    assert_success(OPENCL(clGetEventInfo)(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL));
    assert_int_equal(type, CL_COMMAND_NDRANGE_KERNEL);
    assert_true(stamp(event, CL_PROFILING_COMMAND_END) > stamp(event, CL_PROFILING_COMMAND_START));
    assert_success(cl.ReleaseEvent(event));
}

static void events_have_the_times_of_kernels(void **state) {
    client_of(state);
    const cl_command_queue_properties orders[] = {0, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE};
    for (size_t i = 0; i < 2; i++) {
        client timed = open_client(tested_device->native, CL_QUEUE_PROFILING_ENABLE | orders[i]);
        if (!timed.queue) {
            cl.ReleaseContext(timed.context);
            skip();
        }
        cl_mem x = peak_at(&timed, 1), y = peak_at(&timed, 2);
        cl_event done = NULL;
        assert_success(CLBlastScopy(TERMS, x, 0, 1, y, 0, 1, &timed.queue, &done));
        check_is_kernel(done);
        assert_true(holds(&timed, y, FLOATS(0, 1, 0)));
        assert_success(CLBlastSgemm(HONE_COLUMN_MAJOR, HONE_NO_TRANSPOSE, HONE_NO_TRANSPOSE, 2, 2,
                                    2, 1, x, 0, 2, x, 0, 2, 0, y, 0, 2, &timed.queue, &done));
        check_is_kernel(done);

        /* A routine with nothing to do has an event too. */
        assert_success(CLBlastSaxpy(TERMS, 0, x, 0, 1, y, 0, 1, &timed.queue, &done));
        assert_success(cl.WaitForEvents(1, &done));
        assert_success(cl.ReleaseEvent(done));
        close_client(&timed);
    }
}

static void square(client *self) {
    cl_mem a = upload(self, FLOATS(1, 2, 3, 4)), c = upload(self, FLOATS(0, 0, 0, 0));
    cl_event done = NULL;
    assert_success(CLBlastSgemm(HONE_COLUMN_MAJOR, HONE_NO_TRANSPOSE, HONE_NO_TRANSPOSE, 2, 2, 2, 1,
                                a, 0, 2, a, 0, 2, 0, c, 0, 2, &self->queue, &done));
    assert_true(holds(self, c, FLOATS(7, 10, 15, 22)));
    assert_success(cl.ReleaseEvent(done));
}

static size_t heap_bytes(void) {
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

static cl_uint context_references(cl_context context) {
    cl_uint count = 0;
    assert_success(
        OPENCL(clGetContextInfo)(context, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, NULL));
    return count;
}

/* A new queue often gets the address of an old one, whose handle would refuse its buffers. */
static void released_contexts_are_let_go(void **state) {
    client_of(state);
    cl_context first = NULL;
    size_t peak = 0, rises = 0;
    for (size_t i = 0; i < CONTEXTS; i++) {
        client brief = open_client(tested_device->native, 0);
        square(&brief);
        if (i == 0) {
            assert_success(OPENCL(clRetainContext)(first = brief.context));
        }
        close_client(&brief);
        if (i == SETTLED) {
            assert_int_equal(context_references(first), 1);
            cl.ReleaseContext(first);
        }

        /* PoCL's compiler keeps about 5 KB for each context, and now and then doubles a table. A
         * handle that stayed would raise the peak by far more, each time. */
        const size_t heap = heap_bytes();
        rises += i > SETTLED && heap > peak + 32768;
        peak = heap > peak ? heap : peak;
    }
    assert_in_range(rises, 0, CONTEXTS / 5);
}

static cl_uint queue_references(cl_command_queue queue) {
    cl_uint count = 0;
    assert_success(
        cl.GetCommandQueueInfo(queue, CL_QUEUE_REFERENCE_COUNT, sizeof count, &count, NULL));
    return count;
}

/* A refused call makes a handle too, and leaves no commands that would hold the queue. */
static void only_the_latest_queues_are_held_and_none_after_clearing(void **state) {
    const client *self = client_of(state);
    cl_command_queue queues[CLBLAST_MOST_HANDLES + 2];
    const size_t count = sizeof queues / sizeof *queues;
    for (size_t i = 0; i < count; i++) {
        queues[i] = cl.CreateCommandQueue(self->context, tested_device->native, 0, NULL);
        assert_int_equal(CLBlastSscal(0, 1, NULL, 0, 1, &queues[i], NULL), -1017);
        assert_int_equal(CLBlastSscal(0, 1, NULL, 0, 1, &queues[0], NULL), -1017);
    }
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(queue_references(queues[i]) > 1, i == 0 || i > 2);
    }
    assert_success(cxx_ClearCache());
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(queue_references(queues[i]), 1);
        cl.ReleaseCommandQueue(queues[i]);
    }
}

/* As a host of plug-ins does. A fresh copy of the library could not release what the last one held.
 */
static void reloading_the_library_loses_nothing(void **state) {
    client *self = client_of(state);
    const cl_uint before = queue_references(self->queue);
    for (int round = 0; round < 2; round++) {
        void *library = dlopen(BUILD_DIR "/clblast/libclblast.so.1", RTLD_NOW);
        assert_non_null(library);
        if (round == 0) {
            __typeof__(CLBlastSscal) *scale = dlsym(library, "CLBlastSscal");
            assert_int_equal(scale(0, 1, NULL, 0, 1, &self->queue, NULL), -1017);
            assert_true(queue_references(self->queue) > before);
        } else {
            __typeof__(CLBlastClearCache) *clear = dlsym(library, "CLBlastClearCache");
            assert_success(clear());
        }
        assert_success(dlclose(library));
    }
    assert_int_equal(queue_references(self->queue), before);
}

int main(void) {
    setenv("POCL_DEVICES", "pthread pthread", 1);
    const struct CMUnitTest tests[] = {
        CLIENT_TEST(threads_share_queues_on_two_devices),
        CLIENT_TEST(calls_return_at_once_and_events_cover_them),
        CLIENT_TEST(an_out_of_order_queue_serves_too),
        CLIENT_TEST(events_have_the_times_of_kernels),
        CLIENT_TEST(released_contexts_are_let_go),
        CLIENT_TEST(only_the_latest_queues_are_held_and_none_after_clearing),
        CLIENT_TEST(reloading_the_library_loses_nothing),
    };
    return RUN_ON_EACH_DEVICE(tests);
}
