/* The host time of hone_launch beside that of the driver's own calls, on each device. */
#include "base/clock.h"
#include "device/cuda/cuda.h"
#include "device/opencl/opencl.h"

#include <math.h>
#include <stdio.h>

enum {
    ROUNDS = 200,
    LAUNCHES = 200 /* few enough never to fill the driver's queue */
};

typedef struct setup {
    hone_queue *queue;
    hone_program *program;
    hone_buffer *buffer;
} setup;

static hone_status launch_through_hone(const setup *made, int value) {
    static const hone_geometry geometry = {{1, 1, 1}, {1, 1, 1}, 0};
    const hone_argument arguments[] = {{NULL, &value, sizeof value}, {.buffer = made->buffer}};
    return hone_launch(made->queue, made->program->kernels, &geometry, arguments, 2);
}

static hone_status launch_bare(const setup *made, int value) {
    void *kernel = made->program->kernels->native;
    void *queue = made->queue->native;
    if (backend_of(made->queue->context) == &cuda_backend) {
        void *values[] = {&value, &made->buffer->native};
        return cuda_check(cu.LaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, queue, values, NULL),
                          "launch");
    }
    const size_t one = 1;
    cl.SetKernelArg(kernel, 0, sizeof value, &value);
    cl.SetKernelArg(kernel, 1, sizeof(cl_mem), &made->buffer->native);
    return opencl_check(cl.EnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL),
                        "launch");
}

static hone_status measure(const hone_device *device, setup *made) {
    TRY(hone_queue_create(device, &made->queue));
    TRY(hone_buffer_create(made->queue, sizeof(int), &made->buffer));
    TRY(hone_program_build(made->queue,
                           "#include <hone/kernel.h>\n"
                           "KERNEL void put(int value, GLOBAL int *out) { *out = value; }",
                           NULL, (const char *[]){"put"}, 1, &made->program));
    bool pushed = false;
    if (device->backend == &cuda_backend) {
        TRY(cuda_enter(made->queue->context->native, &pushed));
    }
    double least[2] = {INFINITY, INFINITY};
    for (int turn = 0; turn < 2 * ROUNDS; turn++) {
        const double start = clock_seconds();
        for (int i = 0; i < LAUNCHES; i++) {
            TRY(turn % 2 ? launch_bare(made, i) : launch_through_hone(made, i));
        }
        least[turn % 2] = fmin(least[turn % 2], (clock_seconds() - start) / LAUNCHES);
        TRY(hone_queue_finish(made->queue));
    }
    cuda_leave(pushed);
    printf("%s (%s): %.2f us a launch, %.2f us bare, ratio %.2f\n", device->name, device->id,
           least[0] * 1e6, least[1] * 1e6, least[0] / least[1]);
    return HONE_OK;
}

int main(void) {
    int failures = 0;
    for (size_t i = 0; i < hone_device_count(); i++) {
        setup made = {0};
        if (measure(hone_device_at(i), &made) != HONE_OK) {
            fprintf(stderr, "launch_cost: %s\n", hone_error_message());
            failures++;
        }
        hone_program_release(made.program);
        hone_buffer_release(made.buffer);
        hone_queue_release(made.queue);
    }
    return failures != 0;
}
