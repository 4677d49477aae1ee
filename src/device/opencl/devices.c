/* Finding and describing OpenCL devices. */
#include "device/opencl/opencl.h"

#include "base/array.h"

#include <CL/cl_ext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_PLATFORMS = 32,
    MAX_PLATFORM_DEVICES = 256,
    MAX_DIMENSIONS = 16,
    DEVICE_PCI_BUS_INFO = 0x410F /* of cl_khr_pci_bus_info, which older headers lack */
};

#define INSTALL_ADVICE "install your GPU's OpenCL driver, or pocl-opencl-icd to run on the CPU"

/* A new string, or NULL if the driver does not say. */
static char *query_string(cl_device_id native, cl_device_info what) {
    size_t bytes = 0;
    char *string = NULL;
    if (cl.GetDeviceInfo(native, what, 0, NULL, &bytes) == CL_SUCCESS &&
        (string = calloc(bytes + 1, 1))) {
        cl.GetDeviceInfo(native, what, bytes, string, NULL);
    }
    return string;
}

/* Without the spaces that some drivers pad with. An empty answer leaves `field` alone. */
static void query_field(cl_device_id native, cl_device_info what, char field[DEVICE_TEXT_BYTES]) {
    char *string = query_string(native, what);
    const char *start = string ? string + strspn(string, " ") : "";
    int length = (int)strlen(start);
    while (length > 0 && start[length - 1] == ' ') {
        length--;
    }
    if (length > 0) {
        snprintf(field, DEVICE_TEXT_BYTES, "%.*s", length, start);
    }
    free(string);
}

#define QUERY(type, name)                                                                          \
    static type name(cl_device_id native, cl_device_info what) {                                   \
        type number = 0;                                                                           \
        cl.GetDeviceInfo(native, what, sizeof number, &number, NULL);                              \
        return number;                                                                             \
    }
QUERY(cl_uint, query_uint)
QUERY(cl_ulong, query_ulong)
QUERY(size_t, query_size)

static void read_limits(hone_device *device) {
    cl_device_id native = device->native;
    size_t extents[MAX_DIMENSIONS] = {1, 1, 1};
    cl.GetDeviceInfo(native, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof extents, extents, NULL);
    uint64_t *limits = device->limits;
    limits[HONE_LIMIT_COMPUTE_UNITS] = query_uint(native, CL_DEVICE_MAX_COMPUTE_UNITS);
    limits[HONE_LIMIT_GROUP_SIZE] = query_size(native, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    limits[HONE_LIMIT_GROUP_SIZE_X] = extents[0];
    limits[HONE_LIMIT_GROUP_SIZE_Y] = extents[1];
    limits[HONE_LIMIT_GROUP_SIZE_Z] = extents[2];
    limits[HONE_LIMIT_LOCAL_BYTES] = query_ulong(native, CL_DEVICE_LOCAL_MEM_SIZE);
    limits[HONE_LIMIT_MEMORY_BYTES] = query_ulong(native, CL_DEVICE_GLOBAL_MEM_SIZE);
    limits[HONE_LIMIT_BUFFER_BYTES] = query_ulong(native, CL_DEVICE_MAX_MEM_ALLOC_SIZE);

    /* NVIDIA reports its first-level caches here, a tenth of the last level or less. */
    limits[HONE_LIMIT_CACHE_BYTES] =
        device->nvidia ? 0 : query_ulong(native, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
}

static void read_address(hone_device *device, const char *extensions) {
    cl_uint place[4] = {0}; /* domain, bus, device, function */
    if (extensions && strstr(extensions, "cl_khr_pci_bus_info") &&
        cl.GetDeviceInfo(device->native, DEVICE_PCI_BUS_INFO, sizeof place, place, NULL) ==
            CL_SUCCESS) {
        snprintf(device->address, sizeof device->address, "%x:%x:%x", place[0], place[1], place[2]);
    }
}

static void read_architecture(hone_device *device) {
    char *extensions = query_string(device->native, CL_DEVICE_EXTENSIONS);
    if (extensions && strstr(extensions, "cl_nv_device_attribute_query")) {
        device->nvidia = strstr(device->platform, "NVIDIA") != NULL;
        snprintf(device->architecture, sizeof device->architecture, "SM%u.%u",
                 query_uint(device->native, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV),
                 query_uint(device->native, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
    } else if (extensions && strstr(extensions, "cl_amd_device_attribute_query") &&
               strcmp(device->type, "gpu") == 0) {
        /* AMD's device name is the architecture, such as gfx90a:xnack-, and its board the name. */
        memcpy(device->architecture, device->name, strcspn(device->name, ":"));
        query_field(device->native, CL_DEVICE_BOARD_NAME_AMD, device->name);
    }
    read_address(device, extensions);
    free(extensions);
}

/* NVIDIA's platform is "OpenCL 3.0 CUDA 13.0.97". */
static int read_cuda_version(cl_platform_id platform) {
    char version[DEVICE_TEXT_BYTES] = "";
    cl.GetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof version - 1, version, NULL);
    char *at = strstr(version, "CUDA ");
    const long major = at ? strtol(at + strlen("CUDA "), &at, 10) : 0;
    return major > 0 && *at == '.' ? (int)(major * 10 + strtol(at + 1, NULL, 10)) : 0;
}

static void describe(cl_platform_id platform, cl_device_id native, hone_device *device) {
    *device = (hone_device){.native = native};
    cl.GetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof device->platform - 1, device->platform,
                       NULL);
    query_field(native, CL_DEVICE_NAME, device->name);
    query_field(native, CL_DEVICE_VENDOR, device->vendor);
    query_field(native, CL_DRIVER_VERSION, device->driver);
    const cl_device_type type = query_ulong(native, CL_DEVICE_TYPE);
    device->type = type & CL_DEVICE_TYPE_GPU   ? "gpu"
                   : type & CL_DEVICE_TYPE_CPU ? "cpu"
                                               : "accelerator";
    if (!query_uint(native, CL_DEVICE_AVAILABLE)) {
        device->obstacle = "its driver reports the device as unavailable";
    } else if (!query_uint(native, CL_DEVICE_COMPILER_AVAILABLE)) {
        device->obstacle = "its driver has no OpenCL compiler";
    }

    /* PoCL has a cache of its own, and asking it for a binary compiles everything once more. */
    device->uses_binary_cache = !strstr(device->platform, "Portable Computing Language");
    device->lacks_double = query_ulong(native, CL_DEVICE_DOUBLE_FP_CONFIG) == 0;
    read_architecture(device);
    device->cuda_version = device->nvidia ? read_cuda_version(platform) : 0;
    read_limits(device);
}

/* Loaders list platforms as they find them in a folder, which must not decide the ids. */
static bool comes_before(const hone_device *a, const hone_device *b) {
    const bool gpu = strcmp(a->type, "gpu") == 0;
    if (gpu != (strcmp(b->type, "gpu") == 0)) {
        return gpu;
    }
    const int order = strcmp(a->platform, b->platform);
    return (order ? order : strcmp(a->driver, b->driver)) < 0;
}

static hone_status add_platform(cl_platform_id platform, device_list *list, size_t *capacity) {
    cl_device_id natives[MAX_PLATFORM_DEVICES];
    cl_uint count = 0;
    if (cl.GetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, COUNT_OF(natives), natives, &count) !=
        CL_SUCCESS) {
        return HONE_OK;
    }
    for (size_t i = 0; i < count && i < COUNT_OF(natives); i++) {
        TRY(ARRAY_RESERVE(list->devices, *capacity, list->count + 1));
        hone_device device;
        describe(platform, natives[i], &device);
        size_t at = list->count++;
        for (; at > 0 && comes_before(&device, &list->devices[at - 1]); at--) {
            list->devices[at] = list->devices[at - 1];
        }
        list->devices[at] = device;
    }
    return HONE_OK;
}

hone_status opencl_list_devices(device_list *list) {
    if (opencl_load() != HONE_OK) {
        return FAIL(HONE_ERROR_NO_DEVICE, "%s; install ocl-icd-libopencl1, then " INSTALL_ADVICE,
                    hone_error_message());
    }
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    if (cl.GetPlatformIDs(COUNT_OF(platforms), platforms, &count) != CL_SUCCESS || count == 0) {
        return FAIL(HONE_ERROR_NO_DEVICE,
                    "libOpenCL.so.1 finds no driver in /etc/OpenCL/vendors; " INSTALL_ADVICE);
    }
    size_t capacity = 0;
    for (size_t i = 0; i < count && i < COUNT_OF(platforms); i++) {
        TRY(add_platform(platforms[i], list, &capacity));
    }
    return list->count ? HONE_OK
                       : FAIL(HONE_ERROR_NO_DEVICE,
                              "the installed OpenCL drivers find no device; " INSTALL_ADVICE);
}
