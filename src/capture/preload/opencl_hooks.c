/* The OpenCL calls that are watched. */
#include "capture/preload/opencl.h"

#include "base/hash.h"
#include "capture/preload/timers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_QUEUE_PROPERTIES = 32
};

static handle_map programs, traced_kernels;
static atomic_long open_user_events;

HOOK cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                           cl_command_queue_properties properties,
                                           cl_int *errcode_ret) {
    properties |= table_get() ? CL_QUEUE_PROFILING_ENABLE : 0;
    return REAL(clCreateCommandQueue)(context, device, properties, errcode_ret);
}

HOOK cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                         const cl_queue_properties *properties,
                                                         cl_int *errcode_ret) {
    cl_queue_properties changed[MAX_QUEUE_PROPERTIES + 1] = {CL_QUEUE_PROPERTIES,
                                                             CL_QUEUE_PROFILING_ENABLE};
    size_t count = 2;
    for (const cl_queue_properties *at = properties; at && *at && count < MAX_QUEUE_PROPERTIES;
         at += 2) {
        if (*at == CL_QUEUE_PROPERTIES) {
            changed[1] |= at[1];
        } else {
            changed[count++] = at[0];
            changed[count++] = at[1];
        }
    }
    return REAL(clCreateCommandQueueWithProperties)(
        context, device, table_get() && count < MAX_QUEUE_PROPERTIES ? changed : properties,
        errcode_ret);
}

/* A sample waits for earlier commands, which may be waiting for the very thread that takes it. */
HOOK cl_event clCreateUserEvent(cl_context context, cl_int *errcode_ret) {
    cl_event event = REAL(clCreateUserEvent)(context, errcode_ret);
    open_user_events += event != NULL;
    return event;
}

HOOK cl_int clSetUserEventStatus(cl_event event, cl_int execution_status) {
    const cl_int error = REAL(clSetUserEventStatus)(event, execution_status);
    open_user_events -= error == CL_SUCCESS;
    return error;
}

static const traced_program *trace_program(cl_program program, const char *options) {
    size_t bytes = 0;
    REAL(clGetProgramInfo)(program, CL_PROGRAM_SOURCE, 0, NULL, &bytes);
    char *source = bytes > 1 ? calloc(bytes + 1, 1) : NULL;
    const traced_program *traced =
        source && REAL(clGetProgramInfo)(program, CL_PROGRAM_SOURCE, bytes, source, NULL) == 0
            ? table_program(source, options, "", 0)
            : NULL;
    free(source);
    handle_set(&programs, program, (void *)traced);
    return traced;
}

HOOK cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list,
                           const char *options, void (*pfn_notify)(cl_program, void *),
                           void *user_data) {
    /* Only the driver can tell a buffer's handle from a number. */
    char *extended = NULL;
    if (table_get() && trace_program(program, options ? options : "") &&
        asprintf(&extended, "-cl-kernel-arg-info %s", options ? options : "") < 0) {
        extended = NULL;
    }
    const cl_int error = REAL(clBuildProgram)(program, num_devices, device_list,
                                              extended ? extended : options, pfn_notify, user_data);
    free(extended);
    return error;
}

HOOK cl_program clLinkProgram(cl_context context, cl_uint num_devices,
                              const cl_device_id *device_list, const char *options,
                              cl_uint num_input_programs, const cl_program *input_programs,
                              void (*pfn_notify)(cl_program, void *), void *user_data,
                              cl_int *errcode_ret) {
    cl_program linked =
        REAL(clLinkProgram)(context, num_devices, device_list, options, num_input_programs,
                            input_programs, pfn_notify, user_data, errcode_ret);
    if (linked && table_get()) {
        handle_set(&programs, linked, NULL);
    }
    return linked;
}

static bool find_kind(cl_kernel kernel, cl_uint index, recorded_kind *kind) {
    __typeof__(clGetKernelArgInfo) *ask = REAL(clGetKernelArgInfo);
    cl_kernel_arg_address_qualifier space = 0;
    char type[RECORDING_NAME_BYTES] = "";
    ask(kernel, index, CL_KERNEL_ARG_TYPE_NAME, sizeof type, type, NULL);
    const cl_int error =
        ask(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, NULL);
    *kind = strcmp(type, "sampler_t") == 0           ? RECORDED_SAMPLER
            : space == CL_KERNEL_ARG_ADDRESS_LOCAL   ? RECORDED_LOCAL
            : space == CL_KERNEL_ARG_ADDRESS_PRIVATE ? RECORDED_VALUE
                                                     : RECORDED_BUFFER;
    return error == CL_SUCCESS;
}

static traced_kernel *trace_kernel(cl_kernel kernel) {
    if (!kernel || !table_get()) {
        return NULL;
    }
    char name[RECORDING_NAME_BYTES] = "?";
    cl_program native = NULL;
    cl_uint count = 0;
    REAL(clGetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    REAL(clGetKernelInfo)(kernel, CL_KERNEL_PROGRAM, sizeof native, &native, NULL);
    REAL(clGetKernelInfo)(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    const traced_program *program = handle_find(&programs, native);
    traced_kernel *traced = calloc(1, sizeof *traced + count * sizeof *traced->arguments);
    for (cl_uint i = 0; traced && program && i < count; i++) {
        program = find_kind(kernel, i, &traced->arguments[i].kind) ? program : NULL;
    }
    if (traced) {
        traced->recorded = table_kernel(program, name, HONE_BACKEND_OPENCL);
        traced->program = program;
        traced->argument_count = program ? count : 0;
    }
    traced_kernel *released = handle_set(&traced_kernels, kernel, traced);
    for (cl_uint i = 0; released && i < released->argument_count; i++) {
        free(released->arguments[i].value);
    }
    free(released);
    return traced;
}

HOOK cl_kernel clCreateKernel(cl_program program, const char *kernel_name, cl_int *errcode_ret) {
    cl_kernel kernel = REAL(clCreateKernel)(program, kernel_name, errcode_ret);
    trace_kernel(kernel);
    return kernel;
}

HOOK cl_int clCreateKernelsInProgram(cl_program program, cl_uint num_kernels, cl_kernel *kernels,
                                     cl_uint *num_kernels_ret) {
    cl_uint own_count = 0;
    cl_uint *count = num_kernels_ret ? num_kernels_ret : &own_count;
    const cl_int error = REAL(clCreateKernelsInProgram)(program, num_kernels, kernels, count);
    for (cl_uint i = 0; error == CL_SUCCESS && kernels && i < *count; i++) {
        trace_kernel(kernels[i]);
    }
    return error;
}

static void keep_value(traced_argument *argument, const void *value, size_t bytes) {
    void *room = realloc(argument->value, bytes);
    argument->value = room ? memcpy(room, value, bytes) : argument->value;
    argument->is_set = room != NULL;
}

HOOK cl_kernel clCloneKernel(cl_kernel source_kernel, cl_int *errcode_ret) {
    cl_kernel kernel = REAL(clCloneKernel)(source_kernel, errcode_ret);
    traced_kernel *to = trace_kernel(kernel);
    const traced_kernel *from = to ? handle_find(&traced_kernels, source_kernel) : NULL;
    for (cl_uint i = 0; from && i < to->argument_count && i < from->argument_count; i++) {
        to->arguments[i] = from->arguments[i];
        to->arguments[i].value = NULL;
        if (from->arguments[i].is_set && from->arguments[i].value) {
            keep_value(&to->arguments[i], from->arguments[i].value, from->arguments[i].bytes);
        }
    }
    return kernel;
}

static traced_argument *find_argument(cl_int error, cl_kernel kernel, cl_uint index) {
    traced_kernel *traced =
        error == CL_SUCCESS && table_get() ? handle_find(&traced_kernels, kernel) : NULL;
    return traced && index < traced->argument_count ? &traced->arguments[index] : NULL;
}

HOOK cl_int clSetKernelArg(cl_kernel kernel, cl_uint arg_index, size_t arg_size,
                           const void *arg_value) {
    const cl_int error = REAL(clSetKernelArg)(kernel, arg_index, arg_size, arg_value);
    traced_argument *argument = find_argument(error, kernel, arg_index);
    if (!argument) {
        return error;
    }
    argument->is_set = true;
    argument->bytes = arg_size;
    argument->handle = NULL;
    if (arg_value && argument->kind == RECORDED_VALUE) {
        keep_value(argument, arg_value, arg_size);
    } else if (arg_value && arg_size == sizeof argument->handle) {
        memcpy(&argument->handle, arg_value, arg_size);
    }
    if (argument->handle && argument->kind == RECORDED_BUFFER) {
        __typeof__(clGetMemObjectInfo) *ask = REAL(clGetMemObjectInfo);
        ask(argument->handle, CL_MEM_SIZE, sizeof argument->bytes, &argument->bytes, NULL);
    }
    return error;
}

HOOK cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint arg_index, const void *arg_value) {
    const cl_int error = REAL(clSetKernelArgSVMPointer)(kernel, arg_index, arg_value);
    traced_argument *argument = find_argument(error, kernel, arg_index);
    if (argument) {
        argument->is_set = false;
    }
    return error;
}

static bool read_timer(const timer *running, double *ms) {
    cl_int state = -1;
    cl_ulong start = 0, end = 0;
    __typeof__(clGetEventProfilingInfo) *ask = REAL(clGetEventProfilingInfo);
    REAL(clGetEventInfo)
    (running->end, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    if (state == CL_COMPLETE &&
        ask(running->end, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL) == CL_SUCCESS &&
        ask(running->end, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL) == CL_SUCCESS &&
        end >= start) {
        *ms = (double)(end - start) / 1e6;
    }
    return state <= CL_COMPLETE;
}

static void release_timer(const timer *done) {
    REAL(clReleaseEvent)(done->end);
}

static timer_queue timers = {
    .lock = PTHREAD_MUTEX_INITIALIZER, .read = read_timer, .release = release_timer};

static void read_last_timers(void) {
    timers_advance(&timers, NULL);
}

typedef struct launch_geometry {
    uint64_t global[3], group[3], offset[3], memory_key;
} launch_geometry;

static counted_launch count_launch(const traced_kernel *traced, launch_geometry *geometry) {
    uint64_t bytes = 0;
    for (cl_uint i = 0; i < traced->argument_count; i++) {
        const traced_argument *argument = &traced->arguments[i];
        bytes += argument->kind == RECORDED_BUFFER ? argument->bytes : 0;
        geometry->memory_key = geometry->memory_key * 1000003 + argument->bytes;
    }
    const uint64_t *global = geometry->global;
    return table_count(traced->recorded, hash_key(geometry, sizeof *geometry),
                       global[0] * global[1] * global[2], bytes);
}

static obstacle begin_sample(cl_command_queue queue, cl_kernel kernel, const traced_kernel *traced,
                             cl_uint wait_count, const cl_event *wait_list, sample *taken) {
    if (open_user_events > 0) {
        return OBSTACLE_USER_EVENT;
    }
    if ((wait_count > 0 && REAL(clWaitForEvents)(wait_count, wait_list) != CL_SUCCESS) ||
        REAL(clFinish)(queue) != CL_SUCCESS) {
        return OBSTACLE_UNREADABLE;
    }
    const obstacle met = opencl_describe(queue, kernel, traced, taken);
    return met ? met : sample_read_inputs(taken);
}

static obstacle end_sample(const timer *started, const traced_kernel *traced, sample *taken) {
    double ms = 0;
    if (!started->end || REAL(clWaitForEvents)(1, (const cl_event *)&started->end) != CL_SUCCESS) {
        return OBSTACLE_UNREADABLE;
    }
    read_timer(started, &ms);
    table_add_time(&started->launch, ms);
    return sample_save(taken, &started->launch, traced->program, ms);
}

HOOK cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel,
                                   cl_uint work_dim, const size_t *global_work_offset,
                                   const size_t *global_work_size, const size_t *local_work_size,
                                   cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                                   cl_event *event) {
    const traced_kernel *traced = table_get() ? handle_find(&traced_kernels, kernel) : NULL;
    launch_geometry geometry = {.global = {1, 1, 1}};
    timer started = {0};
    if (traced && global_work_size && work_dim >= 1 && work_dim <= 3) {
        for (cl_uint i = 0; i < work_dim; i++) {
            geometry.global[i] = global_work_size[i];
            geometry.group[i] = local_work_size ? local_work_size[i] : 0;
            geometry.offset[i] = global_work_offset ? global_work_offset[i] : 0;
        }
        started.launch = count_launch(traced, &geometry);
    }
    sample *taken = started.launch.sample ? calloc(1, sizeof *taken) : NULL;
    obstacle met = taken ? begin_sample(command_queue, kernel, traced, num_events_in_wait_list,
                                        event_wait_list, taken)
                         : OBSTACLE_UNREADABLE;
    cl_event own = NULL;
    const bool timed = started.launch.weight > 0;
    const cl_int error = REAL(clEnqueueNDRangeKernel)(
        command_queue, kernel, work_dim, global_work_offset, global_work_size, local_work_size,
        num_events_in_wait_list, event_wait_list, timed ? &own : event);
    if (error != CL_SUCCESS) {
        table_uncount(&started.launch);
    } else if (timed && event) {
        REAL(clRetainEvent)(*event = own);
    }
    started.end = error == CL_SUCCESS ? own : NULL;
    if (taken && !met) {
        taken->launch.dimensions = work_dim;
        memcpy(taken->launch.global, geometry.global, sizeof geometry.global);
        memcpy(taken->launch.group, geometry.group, sizeof geometry.group);
        memcpy(taken->launch.offset, geometry.offset, sizeof geometry.offset);
        met = end_sample(&started, traced, taken);
        if (started.end) {
            release_timer(&started);
        }
    } else if (started.end) {
        static exit_reading last = {.read = read_last_timers};
        timers_read_at_exit(&last);
        timers_advance(&timers, &started);
    }
    if (started.launch.sample) {
        table_end_sample(&started.launch, error == CL_SUCCESS ? met : OBSTACLE_UNREADABLE);
    }
    sample_free(taken);
    return error;
}
