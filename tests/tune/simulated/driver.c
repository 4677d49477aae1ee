/* An OpenCL driver that only lists devices, for OCL_ICD_VENDORS. Only the simulated worker can use
 * them. SIMULATED_DEVICES has a letter for each: a capital is a GPU of that kind, and a small one a
 * CPU. After a "/" come those of a second platform. In both, the first is at the bus address
 * SIMULATED_FIRST_BUS, and the rest follow. Only N has a vendor and an architecture, SM8.0. */
#include <CL/cl_icd.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

enum {
    MAX_DEVICES = 64,
    DEVICE_CAPABILITY_MAJOR = 0x4000,
    DEVICE_PCI_BUS_INFO = 0x410F
};

struct _cl_device_id {
    const cl_icd_dispatch *dispatch;
    char letter;
    cl_uint bus;
};

struct _cl_platform_id {
    const cl_icd_dispatch *dispatch;
    const char *name;
    struct _cl_device_id devices[MAX_DEVICES];
    cl_uint count;
};

typedef struct reply {
    size_t room;
    void *value;
    size_t *bytes;
} reply;

static cl_int answer(reply to, const void *value, size_t bytes) {
    if (to.bytes) {
        *to.bytes = bytes;
    }
    if (to.value && to.room < bytes) {
        return CL_INVALID_VALUE;
    }
    if (to.value) {
        memcpy(to.value, value, bytes);
    }
    return CL_SUCCESS;
}

static cl_int answer_string(reply to, const char *string) {
    return answer(to, string, strlen(string) + 1);
}

static cl_int platform_info(cl_platform_id platform, cl_platform_info what, size_t room,
                            void *value, size_t *bytes) {
    return answer_string((reply){room, value, bytes}, what == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd"
                                                      : what == CL_PLATFORM_VERSION
                                                          ? "OpenCL 1.2"
                                                          : platform->name);
}

static cl_int device_ids(cl_platform_id platform, cl_device_type type, cl_uint room,
                         cl_device_id *devices, cl_uint *count) {
    (void)type;
    for (cl_uint i = 0; devices && i < room && i < platform->count; i++) {
        devices[i] = &platform->devices[i];
    }
    if (count) {
        *count = platform->count;
    }
    return platform->count > 0 ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

static cl_int device_info(cl_device_id device, cl_device_info what, size_t room, void *value,
                          size_t *bytes) {
    const reply to = {room, value, bytes};
    const cl_device_type type = isupper(device->letter) ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU;
    char name[32];
    snprintf(name, sizeof name, "Simulated %c", device->letter);
    switch (what) {
    case CL_DEVICE_NAME:
        return answer_string(to, name);
    case CL_DEVICE_EXTENSIONS:
        return answer_string(to, device->letter == 'N'
                                     ? "cl_khr_pci_bus_info cl_nv_device_attribute_query"
                                     : "cl_khr_pci_bus_info");
    case CL_DEVICE_VENDOR:
        return device->letter == 'N' ? answer_string(to, "Maker") : CL_INVALID_VALUE;
    case DEVICE_CAPABILITY_MAJOR:
        return answer(to, &(cl_uint){8}, sizeof(cl_uint));
    case DEVICE_PCI_BUS_INFO:
        return answer(to, (cl_uint[]){0, device->bus, 0, 0}, 4 * sizeof(cl_uint));
    case CL_DEVICE_TYPE:
        return answer(to, &type, sizeof type);
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_MAX_COMPUTE_UNITS:
        return answer(to, &(cl_uint){1}, sizeof(cl_uint));
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        return answer(to, (size_t[]){1024, 1024, 64}, 3 * sizeof(size_t));
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_int platform_ids(cl_uint room, cl_platform_id *platforms, cl_uint *count) {
    static const cl_icd_dispatch dispatch = {.clGetPlatformInfo = platform_info,
                                             .clGetDeviceIDs = device_ids,
                                             .clGetDeviceInfo = device_info};
    static struct _cl_platform_id both[] = {{.dispatch = &dispatch, .name = "First"},
                                            {.dispatch = &dispatch, .name = "Second"}};
    const char *letters = getenv("SIMULATED_DEVICES");
    const char *bus = getenv("SIMULATED_FIRST_BUS");
    const cl_uint first_bus = bus ? (cl_uint)strtoul(bus, NULL, 10) : 0;
    for (cl_uint i = 0; i < 2; i++) {
        cl_platform_id platform = &both[i];
        for (platform->count = 0; letters && isalpha(*letters) && platform->count < MAX_DEVICES;
             platform->count++) {
            platform->devices[platform->count] =
                (struct _cl_device_id){&dispatch, *letters++, first_bus + platform->count};
        }
        letters = letters && *letters == '/' ? letters + 1 : NULL;
        if (platforms && i < room) {
            platforms[i] = platform;
        }
    }
    if (count) {
        *count = 2;
    }
    return CL_SUCCESS;
}

EXPORTED void *clGetExtensionFunctionAddress(const char *name) {
    return strcmp(name, "clIcdGetPlatformIDsKHR") == 0 ? (void *)platform_ids
           : strcmp(name, "clGetPlatformInfo") == 0    ? (void *)platform_info
                                                       : NULL;
}
