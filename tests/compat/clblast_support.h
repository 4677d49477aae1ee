/* What the tests of the CLBlast drop-in share. */
#ifndef COMPAT_CLBLAST_SUPPORT_H
#define COMPAT_CLBLAST_SUPPORT_H

#include "device/each_device.h"

#include "compat/clblast/entries.h"
#include "device/opencl/opencl.h"

/* A caller's context and queue, and the buffers that go with them. */
typedef struct client {
    cl_context context;
    cl_command_queue queue;
    cl_mem buffers[16];
    size_t buffer_count;
} client;

static inline client open_client(cl_device_id device, cl_command_queue_properties properties) {
    client made = {.context = cl.CreateContext(NULL, 1, &device, NULL, NULL, NULL)};
    made.queue = cl.CreateCommandQueue(made.context, device, properties, NULL);
    return made;
}

static inline void close_client(client *self) {
    for (size_t i = 0; i < self->buffer_count; i++) {
        cl.ReleaseMemObject(self->buffers[i]);
    }
    cl.ReleaseCommandQueue(self->queue);
    cl.ReleaseContext(self->context);
}

static inline cl_mem upload(client *self, const void *data, size_t bytes) {
    return self->buffers[self->buffer_count++] =
               cl.CreateBuffer(self->context, CL_MEM_COPY_HOST_PTR, bytes, (void *)data, NULL);
}

static inline bool holds(const client *self, cl_mem buffer, const void *expected, size_t bytes) {
    char got[256];
    return bytes <= sizeof got &&
           cl.EnqueueReadBuffer(self->queue, buffer, CL_TRUE, 0, bytes, got, 0, NULL, NULL) ==
               CL_SUCCESS &&
           memcmp(got, expected, bytes) == 0;
}

#define ARRAY(type, ...) (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__})
#define FLOATS(...) ARRAY(float, __VA_ARGS__)
#define assert_success(call) assert_int_equal((call), 0)

static inline int set_up_client(void **state) {
    static client current;
    current = testing_cuda() ? (client){0} : open_client(tested_device->native, 0);
    *state = &current;
    return 0;
}

static inline int tear_down_client(void **state) {
    if (!testing_cuda()) {
        close_client(*state);
    }
    return CLBlastClearCache();
}

#define CLIENT_TEST(test) cmocka_unit_test_setup_teardown(test, set_up_client, tear_down_client)

static inline client *client_of(void **state) {
    if (testing_cuda()) {
        skip();
    }
    return *state;
}

#endif
