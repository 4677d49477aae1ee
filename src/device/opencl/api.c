#include "device/opencl/api.h"

#include "base/array.h"
#include "device/load_library.h"

opencl_api cl;

hone_status opencl_load(void) {
#define ROW(name) {"cl" #name, offsetof(opencl_api, name), false},
    static const driver_entry entries[] = {OPENCL_ENTRIES(ROW)};
#undef ROW
    return driver_load("libOpenCL.so.1", entries, COUNT_OF(entries), &cl);
}

#define NAMED(code, words)                                                                         \
    { code, #code, words }

static const struct {
    cl_int code;
    const char *name, *words;
} errors[] = {
    NAMED(CL_DEVICE_NOT_FOUND, "there is no such device"),
    NAMED(CL_DEVICE_NOT_AVAILABLE, "the device is busy or switched off"),
    NAMED(CL_COMPILER_NOT_AVAILABLE, "the driver has no compiler"),
    NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE, "the device is out of memory"),
    NAMED(CL_OUT_OF_RESOURCES, "the device lacks the registers or memory, or a kernel faulted"),
    NAMED(CL_OUT_OF_HOST_MEMORY, "the host is out of memory"),
    NAMED(CL_PROFILING_INFO_NOT_AVAILABLE, "the driver kept no times"),
    NAMED(CL_MEM_COPY_OVERLAP, "the source and target overlap"),
    NAMED(CL_IMAGE_FORMAT_NOT_SUPPORTED, "the device lacks that channel order and type"),
    NAMED(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "that channel order and type do not go together"),
    NAMED(CL_INVALID_IMAGE_SIZE, "it is larger than the device's images can be"),
    NAMED(CL_INVALID_SAMPLER, "the sampler is not valid"),
    NAMED(CL_BUILD_PROGRAM_FAILURE, "the compiler failed"),
    NAMED(CL_MISALIGNED_SUB_BUFFER_OFFSET, "the offset is not aligned as the device needs"),
    NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "earlier work failed"),
    NAMED(CL_INVALID_VALUE, "the driver refused a value"),
    NAMED(CL_INVALID_PLATFORM, "the platform is not valid"),
    NAMED(CL_INVALID_DEVICE, "the device is not valid"),
    NAMED(CL_INVALID_CONTEXT, "the context is not valid, or not the same"),
    NAMED(CL_INVALID_QUEUE_PROPERTIES, "the device has no such queue"),
    NAMED(CL_INVALID_COMMAND_QUEUE, "the queue is not valid, or a kernel faulted"),
    NAMED(CL_INVALID_MEM_OBJECT, "the buffer is not valid"),
    NAMED(CL_INVALID_BINARY, "the driver refused the binary"),
    NAMED(CL_INVALID_BUILD_OPTIONS, "the compiler refused an option"),
    NAMED(CL_INVALID_PROGRAM, "the program is not valid"),
    NAMED(CL_INVALID_PROGRAM_EXECUTABLE, "the program was not built for this device"),
    NAMED(CL_INVALID_KERNEL_NAME, "there is no kernel of that name"),
    NAMED(CL_INVALID_KERNEL_DEFINITION, "the kernel differs between devices"),
    NAMED(CL_INVALID_KERNEL, "the kernel is not valid"),
    NAMED(CL_INVALID_ARG_INDEX, "the kernel has no such parameter"),
    NAMED(CL_INVALID_ARG_VALUE, "it is not of the parameter's kind"),
    NAMED(CL_INVALID_ARG_SIZE, "its size is not the parameter's"),
    NAMED(CL_INVALID_KERNEL_ARGS, "an argument is missing"),
    NAMED(CL_INVALID_WORK_DIMENSION, "the device has too few dimensions"),
    NAMED(CL_INVALID_WORK_GROUP_SIZE,
          "the group is too large for the kernel, or not the size that it requires"),
    NAMED(CL_INVALID_WORK_ITEM_SIZE, "the group is too long in one dimension"),
    NAMED(CL_INVALID_EVENT_WAIT_LIST, "an event is not valid"),
    NAMED(CL_INVALID_EVENT, "the event is not valid"),
    NAMED(CL_INVALID_OPERATION, "the driver refused the operation"),
    NAMED(CL_INVALID_BUFFER_SIZE, "the buffer is too large"),
    NAMED(CL_INVALID_GLOBAL_WORK_SIZE, "there are too many work-items"),
    {-9999, "NVIDIA's -9999", "a kernel read or wrote outside its memory"},
};

hone_status opencl_fail(cl_int error, hone_status status, const char *action) {
    if (error == CL_MEM_OBJECT_ALLOCATION_FAILURE || error == CL_OUT_OF_HOST_MEMORY ||
        error == CL_INVALID_BUFFER_SIZE) {
        status = HONE_ERROR_MEMORY;
    }
    for (size_t i = 0; i < COUNT_OF(errors); i++) {
        if (errors[i].code == error) {
            return FAIL(status, "cannot %s: %s (%s)", action, errors[i].words, errors[i].name);
        }
    }
    return FAIL(status, "cannot %s: OpenCL error %d", action, error);
}
