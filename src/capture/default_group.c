#include "capture/default_group.h"

#include "device/opencl/api.h"

#include <hone/runtime.h>

static const char source[] =
    "__kernel void group_size(__global ulong *size) {\n"
    "    if (get_global_id(0) + get_global_id(1) + get_global_id(2) == 0) {\n"
    "        for (int axis = 0; axis < 3; axis++) size[axis] = get_local_size(axis);\n"
    "    }\n"
    "}\n";

static hone_status ask(hone_queue *queue, const hone_program *program, hone_buffer *answer,
                       recorded_launch *launch) {
    cl_kernel kernel = hone_kernel_native(hone_program_kernel(program, 0));
    cl_mem memory = hone_buffer_native(answer);
    TRY(opencl_check(cl.SetKernelArg(kernel, 0, sizeof memory, &memory), "set an argument"));
    TRY(opencl_check(cl.EnqueueNDRangeKernel(hone_queue_native(queue), kernel, launch->dimensions,
                                             NULL, launch->global, NULL, 0, NULL, NULL),
                     "launch with the driver's work-group size"));
    return hone_buffer_read(queue, answer, 0, launch->group, sizeof launch->group);
}

hone_status default_group_find(const hone_device *device, captured_kernel *kernel) {
    hone_queue *queue = NULL;
    hone_program *program = NULL;
    hone_buffer *answer = NULL;
    TRY(hone_queue_create(device, &queue));
    hone_status status =
        hone_program_build(queue, source, NULL, (const char *[]){"group_size"}, 1, &program);
    status = status == HONE_OK ? hone_buffer_create(queue, 3 * sizeof(uint64_t), &answer) : status;
    for (size_t i = 0; status == HONE_OK && i < kernel->size_count; i++) {
        status = ask(queue, program, answer, kernel->sizes[i].launch);
    }
    hone_buffer_release(answer);
    hone_program_release(program);
    hone_queue_release(queue);
    return status;
}
