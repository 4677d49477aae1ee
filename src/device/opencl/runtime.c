/* OpenCL's queues, events and buffers, and the back end's table. */
#include "device/opencl/opencl.h"

static hone_status create_context(const hone_device *device, void **native) {
    cl_device_id id = device->native;
    cl_platform_id platform = NULL;
    cl.GetDeviceInfo(id, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL);
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)platform, 0};
    cl_int error = CL_SUCCESS;
    *native = cl.CreateContext(properties, 1, &id, NULL, NULL, &error);
    return opencl_check(error, "create a context");
}

static hone_status create_queue(hone_queue *queue) {
    cl_int error = CL_SUCCESS;
    queue->native = cl.CreateCommandQueue(queue->context->native, queue->context->native_device,
                                          queue->timed ? CL_QUEUE_PROFILING_ENABLE : 0, &error);
    return opencl_check(error, "create a queue");
}

/* A sub-device is listed as the device that it is part of. */
static const hone_device *listed_device(const device_list *list, cl_device_id native) {
    while (native) {
        for (size_t i = 0; i < list->count; i++) {
            if (list->devices[i].native == native) {
                return &list->devices[i];
            }
        }
        cl_device_id parent = NULL;
        cl.GetDeviceInfo(native, CL_DEVICE_PARENT_DEVICE, sizeof parent, &parent, NULL);
        native = parent;
    }
    return NULL;
}

static hone_status query_queue(cl_command_queue queue, cl_command_queue_info what, size_t bytes,
                               void *answer) {
    const cl_int error = cl.GetCommandQueueInfo(queue, what, bytes, answer, NULL);
    return error == CL_SUCCESS ? HONE_OK
                               : opencl_fail(error, HONE_ERROR_ARGUMENT, "adopt the queue");
}

hone_status hone_queue_adopt_opencl(void *command_queue, hone_queue **queue) {
    REQUIRE(queue);
    *queue = NULL;
    REQUIRE(command_queue);
    const device_list *list = backend_devices(&opencl_backend);
    if (list->count == 0) {
        return FAIL(HONE_ERROR_NO_DEVICE, "%s", list->absence);
    }
    cl_context native = NULL;
    cl_device_id id = NULL;
    cl_command_queue_properties properties = 0;
    TRY(query_queue(command_queue, CL_QUEUE_CONTEXT, sizeof native, &native));
    TRY(query_queue(command_queue, CL_QUEUE_DEVICE, sizeof id, &id));
    TRY(query_queue(command_queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties));
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) {
        return FAIL(HONE_ERROR_ARGUMENT, "the queue is out-of-order, and Hone needs it in order");
    }
    const hone_device *device = listed_device(list, id);
    if (!device) {
        return FAIL(HONE_ERROR_NO_DEVICE, "libOpenCL.so.1 does not list the queue's device");
    }

    /* OpenCL keeps a context alive for as long as any of its objects. */
    device_context *context = NULL;
    TRY(context_of_native(device, native, id, &context));
    TRY(queue_wrap(context, command_queue, queue));
    cl.RetainCommandQueue(command_queue);
    return HONE_OK;
}

static cl_event *if_wanted(const hone_queue *queue, cl_event *event) {
    return queue_work_event(queue) ? event : NULL;
}

static void release_queue(hone_queue *queue) {
    opencl_replace_event(&queue->first_event, NULL);
    opencl_replace_event(&queue->last_event, NULL);
    if (queue->native) {
        cl.ReleaseCommandQueue(queue->native);
    }
}

static hone_status finish_queue(hone_queue *queue) {
    return opencl_check(cl.Finish(queue->native), "finish the queued work");
}

static hone_status wait_in_queue(hone_queue *queue, const hone_event *event) {
    if (event->context->native != queue->context->native) {
        return FAIL(HONE_ERROR_ARGUMENT, "the event belongs to another context than the queue");
    }
    cl_event native = event->native;
    cl_event done = NULL;
    const cl_int error =
        cl.EnqueueBarrierWithWaitList(queue->native, 1, &native, if_wanted(queue, &done));
    opencl_keep_event(queue, done);
    return opencl_check(error, "wait for an event");
}

static hone_status read_clock(cl_event event, cl_profiling_info which, cl_ulong *nanoseconds) {
    return opencl_check(
        cl.GetEventProfilingInfo(event, which, sizeof *nanoseconds, nanoseconds, NULL),
        "read the device's timer");
}

static hone_status read_elapsed(hone_queue *queue, double *milliseconds) {
    cl_event last = queue->last_event ? queue->last_event : queue->first_event;
    cl_ulong start = 0;
    cl_ulong end = 0;
    TRY(opencl_check(cl.WaitForEvents(1, &last), "finish the timed work"));
    TRY(read_clock(queue->first_event, CL_PROFILING_COMMAND_START, &start));
    TRY(read_clock(last, CL_PROFILING_COMMAND_END, &end));
    *milliseconds = end > start ? (double)(end - start) * 1e-6 : 0;
    return HONE_OK;
}

static bool read_command(const hone_event *start, const hone_event *end, double *milliseconds) {
    (void)start;
    cl_ulong times[2] = {0};
    const cl_profiling_info which[] = {CL_PROFILING_COMMAND_START, CL_PROFILING_COMMAND_END};
    for (size_t i = 0; i < 2; i++) {
        if (cl.GetEventProfilingInfo(end->native, which[i], sizeof *times, &times[i], NULL) !=
            CL_SUCCESS) {
            return false;
        }
    }
    *milliseconds = times[1] > times[0] ? (double)(times[1] - times[0]) * 1e-6 : 0;
    return true;
}

static hone_status create_event(hone_queue *queue, void *adopted, hone_event *event) {
    if (adopted) {
        TRY(opencl_check(cl.RetainEvent(adopted), "adopt the event"));
        event->native = adopted;
        return HONE_OK;
    }
    if (!event->native) {
        cl_event marker = NULL;
        TRY(opencl_check(cl.EnqueueMarkerWithWaitList(queue->native, 0, NULL, &marker),
                         "record an event"));
        event->native = marker;
    }

    /* Another queue could otherwise wait for work that was never sent. */
    return opencl_check(cl.Flush(queue->native), "record an event");
}

static void release_event(hone_event *event) {
    opencl_replace_event(&event->native, NULL);
}

static hone_status wait_for_event(const hone_event *event) {
    cl_event native = event->native;
    return opencl_check(cl.WaitForEvents(1, &native), "wait for an event");
}

static hone_status adopt_buffer(hone_buffer *buffer, cl_mem adopted) {
    cl_context context = NULL;
    size_t bytes = 0;
    const cl_int error = cl.GetMemObjectInfo(adopted, CL_MEM_SIZE, sizeof bytes, &bytes, NULL);
    if (error != CL_SUCCESS) {
        return opencl_fail(error, HONE_ERROR_ARGUMENT, "adopt the buffer");
    }
    cl.GetMemObjectInfo(adopted, CL_MEM_CONTEXT, sizeof context, &context, NULL);
    if (context != buffer->context->native) {
        return FAIL(HONE_ERROR_ARGUMENT, "the buffer belongs to another context than the queue");
    }
    if (bytes < buffer->bytes) {
        return FAIL(HONE_ERROR_ARGUMENT, "the buffer has %zu bytes, not %zu", bytes, buffer->bytes);
    }

    /* With CL_MEM_USE_HOST_PTR, kernels may work on the caller's memory where it lies. */
    void *lent = NULL;
    cl.GetMemObjectInfo(adopted, CL_MEM_HOST_PTR, sizeof lent, &lent, NULL);
    buffer->address = (uintptr_t)lent;
    cl_mem_object_type type = CL_MEM_OBJECT_BUFFER;
    cl.GetMemObjectInfo(adopted, CL_MEM_TYPE, sizeof type, &type, NULL);
    buffer->is_image = type != CL_MEM_OBJECT_BUFFER;
    cl.RetainMemObject(adopted);
    buffer->native = adopted;
    return HONE_OK;
}

static hone_status create_buffer(hone_buffer *buffer, void *adopted) {
    if (adopted) {
        return adopt_buffer(buffer, adopted);
    }
    cl_int error = CL_SUCCESS;
    if (buffer->whole) {
        const cl_buffer_region region = {buffer->offset, buffer->bytes};
        buffer->native = cl.CreateSubBuffer(buffer->whole->native, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                            &region, &error);
        buffer->address = buffer->whole->address + buffer->offset;
    } else {
        buffer->native = cl.CreateBuffer(buffer->context->native, CL_MEM_READ_WRITE,
                                         buffer->bytes ? buffer->bytes : 1, NULL, &error);
    }
    return error == CL_MISALIGNED_SUB_BUFFER_OFFSET
               ? opencl_fail(error, HONE_ERROR_INPUT, "create a sub-buffer")
               : opencl_check(error, "create a buffer");
}

static void release_buffer(hone_buffer *buffer) {
    if (buffer->native) {
        cl.ReleaseMemObject(buffer->native);
    }
}

/* Transfers go through a slice's parent: drivers differ in how well they track sub-buffers. */
static hone_status write_buffer(hone_queue *queue, hone_buffer *buffer, size_t offset,
                                const void *data, size_t bytes) {
    return opencl_check(cl.EnqueueWriteBuffer(queue->native, buffer_allocation(buffer), CL_TRUE,
                                              buffer->offset + offset, bytes, data, 0, NULL, NULL),
                        "write a buffer");
}

static hone_status send_buffer(hone_queue *queue, hone_buffer *buffer, size_t offset,
                               const void *data, size_t bytes) {
    cl_int error = CL_SUCCESS;
    cl_mem copy = cl.CreateBuffer(queue->context->native, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                                  bytes, (void *)data, &error);
    TRY(opencl_check(error, "copy data for a buffer"));
    cl_event done = NULL;
    error = cl.EnqueueCopyBuffer(queue->native, copy, buffer_allocation(buffer), 0,
                                 buffer->offset + offset, bytes, 0, NULL, if_wanted(queue, &done));
    opencl_keep_event(queue, done);
    cl.ReleaseMemObject(copy);
    return opencl_check(error, "write a buffer");
}

static hone_status read_buffer(hone_queue *queue, const hone_buffer *buffer, size_t offset,
                               void *data, size_t bytes) {
    return opencl_check(cl.EnqueueReadBuffer(queue->native, buffer_allocation(buffer), CL_TRUE,
                                             buffer->offset + offset, bytes, data, 0, NULL, NULL),
                        "read a buffer");
}

static hone_status copy_buffer(hone_queue *queue, hone_buffer *to, size_t to_offset,
                               const hone_buffer *from, size_t from_offset, size_t bytes) {
    cl_event done = NULL;
    const cl_int error = cl.EnqueueCopyBuffer(
        queue->native, buffer_allocation(from), buffer_allocation(to), from->offset + from_offset,
        to->offset + to_offset, bytes, 0, NULL, if_wanted(queue, &done));
    opencl_keep_event(queue, done);
    return opencl_check(error, "copy a buffer");
}

static hone_status fill_buffer(hone_queue *queue, hone_buffer *buffer, size_t offset, size_t bytes,
                               const void *pattern, size_t pattern_bytes) {
    cl_event done = NULL;
    const cl_int error =
        cl.EnqueueFillBuffer(queue->native, buffer_allocation(buffer), pattern, pattern_bytes,
                             buffer->offset + offset, bytes, 0, NULL, if_wanted(queue, &done));
    opencl_keep_event(queue, done);
    return opencl_check(error, "fill a buffer");
}

/* It has no `compile`: NVIDIA's OpenCL binaries are PTX, which would be compiled again. */
const backend opencl_backend = {
    .info = {.kind = HONE_BACKEND_OPENCL,
             .name = "opencl",
             .title = "OpenCL",
             .programs_retain_context = true},
    .state = &(backend_state){.lock = PTHREAD_MUTEX_INITIALIZER},
    .list_devices = opencl_list_devices,
    .context_create = create_context,
    .queue_create = create_queue,
    .queue_release = release_queue,
    .queue_finish = finish_queue,
    .queue_wait = wait_in_queue,
    .queue_elapsed = read_elapsed,
    .event_create = create_event,
    .event_release = release_event,
    .event_wait = wait_for_event,
    .event_elapsed = read_command,
    .buffer_create = create_buffer,
    .buffer_release = release_buffer,
    .buffer_write = write_buffer,
    .buffer_send = send_buffer,
    .buffer_read = read_buffer,
    .buffer_copy = copy_buffer,
    .buffer_fill = fill_buffer,
    .image_create = opencl_image_create,
    .image_copy = opencl_image_copy,
    .image_duplicate = opencl_image_duplicate,
    .sampler_create = opencl_sampler_create,
    .sampler_release = opencl_sampler_release,
    .program_build = opencl_program_build,
    .program_release = opencl_program_release,
    .launch = opencl_launch,
};
