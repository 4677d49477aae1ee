/* Describing and reading the arguments of a CUDA launch. */
#include "capture/preload/cuda.h"

#include <stdio.h>
#include <string.h>

enum {
    CUDA_EXTRA_BUFFER = 1 /* CU_LAUNCH_PARAM_BUFFER_POINTER */
};

static bool read_region(void *stream, const region *from, void *to) {
    return !REAL(cuMemcpyDtoHAsync_v2)(to, (char *)from->owner + from->start, from->bytes,
                                       stream) &&
           !REAL(cuStreamSynchronize)(stream);
}

/* False unless the eight bytes are an address on the device. */
static bool find_allocation(const char *value, region *reached) {
    char *address = NULL, *base = NULL;
    size_t bytes = 0;
    memcpy(&address, value, sizeof address);
    if (!address || REAL(cuMemGetAddressRange_v2)(&base, &bytes, address) != CUDA_OK) {
        return false;
    }
    const size_t start = (size_t)(address - base);
    *reached = (region){.owner = base, .start = start, .bytes = bytes - start};
    return true;
}

static obstacle describe_parameter(const char *value, size_t bytes, size_t index, sample *taken) {
    recorded_argument *argument = &taken->launch.arguments[index];
    for (size_t at = 0; at + sizeof(void *) <= bytes; at += sizeof(void *)) {
        if (find_allocation(value + at, &taken->reached[index])) {
            argument->kind = RECORDED_BUFFER;
            return bytes == sizeof(void *) ? OBSTACLE_NONE : OBSTACLE_HIDDEN_POINTER;
        }
    }
    return sample_add_value(taken, argument, value, bytes);
}

static obstacle describe_parameters(const cuda_launch *call, void *function, sample *taken) {
    const char *packed = NULL;
    for (void **pair = call->extra; pair && *pair; pair += 2) {
        packed = (uintptr_t)pair[0] == CUDA_EXTRA_BUFFER ? pair[1] : packed;
    }
    uint32_t *count = &taken->launch.argument_count;
    size_t offset = 0, bytes = 0;
    for (; REAL(cuFuncGetParamInfo)(function, *count, &offset, &bytes) == CUDA_OK; ++*count) {
        if (*count == RECORDING_ARGUMENTS || (!call->parameters && !packed)) {
            return OBSTACLE_ARGUMENT;
        }
        const obstacle met = describe_parameter(
            call->parameters ? call->parameters[*count] : packed + offset, bytes, *count, taken);
        if (met) {
            return met;
        }
    }
    return OBSTACLE_NONE;
}

static obstacle describe_symbols(const traced_module *module, sample *taken) {
    recorded_launch *launch = &taken->launch;
    for (const traced_symbol *symbol = module->symbols; symbol; symbol = symbol->next) {
        if (launch->argument_count == RECORDING_ARGUMENTS) {
            return OBSTACLE_ARGUMENT;
        }
        taken->reached[launch->argument_count] =
            (region){.owner = symbol->address, .bytes = symbol->bytes};
        recorded_argument *argument = &launch->arguments[launch->argument_count++];
        argument->kind = RECORDED_SYMBOL;
        snprintf(argument->name, sizeof argument->name, "%s",
                 compilation_name(module->from, symbol->name));
    }
    return OBSTACLE_NONE;
}

obstacle cuda_describe(const cuda_launch *call, const traced_function *traced, sample *taken) {
    if (!REAL(cuFuncGetParamInfo)) {
        return OBSTACLE_OLD_DRIVER;
    }
    void *function = call->function;
    if (traced->kernel && REAL(cuKernelGetFunction)(&function, traced->kernel) != CUDA_OK) {
        return OBSTACLE_UNREADABLE;
    }
    recorded_launch *launch = &taken->launch;
    for (uint32_t axis = 0; axis < 3; axis++) {
        launch->group[axis] = call->config->group_size[axis];
        launch->global[axis] = launch->group[axis] * call->config->groups[axis];
        launch->dimensions = launch->global[axis] > 1 || axis == 0 ? axis + 1 : launch->dimensions;
    }
    int device = 0, declared_bytes = 0;
    REAL(cuCtxGetDevice)(&device);
    REAL(cuDeviceGetName)(launch->device, sizeof launch->device, device);
    REAL(cuFuncGetAttribute)(&declared_bytes, CUDA_FUNCTION_SHARED_BYTES, function);
    launch->declares_local_memory = declared_bytes > 0;
    launch->shared_bytes = call->config->shared_bytes;
    taken->open_ended = true;
    taken->queue = call->config->stream;
    taken->read = read_region;
    const obstacle met = describe_parameters(call, function, taken);
    return met ? met : describe_symbols(traced->module, taken);
}
