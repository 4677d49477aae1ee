/* Listing and choosing devices. */
#include "device/backend.h"

#include "base/array.h"
#include "base/fork.h"

#include <stdio.h>
#include <string.h>

static struct {
    const backend *backend;
    pthread_mutex_t lock;
    atomic_uint generation; /* of the process that loaded the driver; 0 if none has */
    atomic_bool listed;
    device_list list;
} backends[] = {
    [HONE_BACKEND_OPENCL] = {.backend = &opencl_backend, .lock = PTHREAD_MUTEX_INITIALIZER},
    [HONE_BACKEND_CUDA] = {.backend = &cuda_backend, .lock = PTHREAD_MUTEX_INITIALIZER},
};

bool backend_is_inherited(const backend *which) {
    const unsigned loader = backends[which->kind].generation;
    return loader != 0 && loader != fork_generation();
}

const device_list *backend_devices(const backend *which) {
    static const device_list half_listed = {.absence = INHERITED_DRIVER};
    device_list *list = &backends[which->kind].list;
    if (backends[which->kind].listed) {
        return list;
    }
    if (backend_is_inherited(which)) {
        return &half_listed;
    }
    backends[which->kind].generation = fork_generation();
    pthread_mutex_lock(&backends[which->kind].lock);
    if (!backends[which->kind].listed) {
        which->list_devices(list);
        for (size_t i = 0; i < list->count; i++) {
            list->devices[i].backend = which;
            snprintf(list->devices[i].id, sizeof list->devices[i].id, "%s:%zu", which->name, i);
        }
        backends[which->kind].listed = true;
    }
    pthread_mutex_unlock(&backends[which->kind].lock);
    return list;
}

size_t hone_device_count(void) {
    return backend_devices(&opencl_backend)->count + backend_devices(&cuda_backend)->count;
}

const hone_device *hone_device_at(size_t index) {
    for (size_t i = 0; i < COUNT_OF(backends); i++) {
        const device_list *list = backend_devices(backends[i].backend);
        if (index < list->count) {
            return &list->devices[index];
        }
        index -= list->count;
    }
    return NULL;
}

static int type_rank(const hone_device *device) {
    return strcmp(device->type, "gpu") == 0 ? 2 : strcmp(device->type, "cpu") != 0;
}

bool device_is_better(const hone_device *device, const hone_device *than) {
    if (type_rank(device) != type_rank(than)) {
        return type_rank(device) > type_rank(than);
    }
    if (device->limits[HONE_LIMIT_COMPUTE_UNITS] != than->limits[HONE_LIMIT_COMPUTE_UNITS]) {
        return device->limits[HONE_LIMIT_COMPUTE_UNITS] > than->limits[HONE_LIMIT_COMPUTE_UNITS];
    }
    return device->backend == &cuda_backend && than->backend != &cuda_backend;
}

static const hone_device *best_in(const device_list *list, const hone_device *best) {
    for (size_t i = 0; i < list->count; i++) {
        const hone_device *device = &list->devices[i];
        if (!device->obstacle && (!best || device_is_better(device, best))) {
            best = device;
        }
    }
    return best;
}

static const char *why_unusable(const device_list *list) {
    return list->count ? list->devices[0].obstacle : list->absence;
}

static hone_status find_best(const hone_device **device) {
    const device_list *opencl = backend_devices(&opencl_backend);
    const device_list *cuda = backend_devices(&cuda_backend);
    *device = best_in(cuda, best_in(opencl, NULL));
    return *device ? HONE_OK
                   : FAIL(HONE_ERROR_NO_DEVICE, "no usable device.\n  OpenCL: %s\n  CUDA: %s",
                          why_unusable(opencl), why_unusable(cuda));
}

static hone_status find_numbered(const device_list *list, const char *id,
                                 const hone_device **device) {
    text known = {0};
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->devices[i].id, id) == 0) {
            *device = &list->devices[i];
            text_free(&known);
            return HONE_OK;
        }
        text_format(&known, "%s %s (%s)", i ? "," : "this machine has", list->devices[i].id,
                    list->devices[i].name);
    }
    hone_set_error_message("no device %s: %s", id,
                           list->count ? text_string(&known) : list->absence);
    text_free(&known);
    return HONE_ERROR_NO_DEVICE;
}

hone_status hone_device_find(const char *id, const hone_device **device) {
    REQUIRE(device);
    *device = NULL;
    if (!id) {
        return find_best(device);
    }
    for (size_t i = 0; i < COUNT_OF(backends); i++) {
        const backend *which = backends[i].backend;
        if (strncmp(id, which->name, strlen(which->name)) != 0) {
            continue;
        }
        const char *rest = id + strlen(which->name);
        if (*rest == '\0') {
            const device_list *list = backend_devices(which);
            *device = best_in(list, NULL);
            return *device ? HONE_OK
                           : FAIL(HONE_ERROR_NO_DEVICE, "no usable %s device: %s", id,
                                  why_unusable(list));
        }
        if (rest[0] == ':' && rest[1] && rest[1 + strspn(rest + 1, "0123456789")] == '\0') {
            return find_numbered(backend_devices(which), id, device);
        }
    }
    return FAIL(HONE_ERROR_ARGUMENT,
                "\"%s\" is not a device id; use opencl:N, cuda:N, opencl or cuda", id);
}

const char *hone_device_id(const hone_device *device) {
    return device->id;
}

hone_backend hone_device_backend(const hone_device *device) {
    return device->backend->kind;
}

const char *hone_device_name(const hone_device *device) {
    return device->name;
}

const char *hone_device_vendor(const hone_device *device) {
    return device->vendor;
}

const char *hone_device_driver(const hone_device *device) {
    return device->driver;
}

const char *hone_device_type(const hone_device *device) {
    return device->type;
}

const char *hone_device_architecture(const hone_device *device) {
    return device->architecture;
}

uint64_t hone_device_limit(const hone_device *device, hone_limit limit) {
    return (unsigned)limit < DEVICE_LIMIT_COUNT ? device->limits[limit] : 0;
}

device_identity device_identify(const hone_device *device) {
    return (device_identity){device->name,         device->vendor,        device->type,
                             device->architecture, device->backend->name, device->driver};
}

int device_cuda_version(const hone_device *device) {
    return device->cuda_version;
}

bool device_is_cpu(const hone_device *device) {
    return type_rank(device) == 0;
}

const char *device_place(const hone_device *device) {
    return *device->address ? device->address : device->id;
}

const char *device_platform(const hone_device *device) {
    return device->platform;
}

bool device_has_double(const hone_device *device) {
    return !device->lacks_double;
}

const char *device_obstacle(const hone_device *device) {
    return device->obstacle;
}

const char *device_absence(hone_backend kind) {
    const device_list *list = backend_devices(backends[kind].backend);
    return list->count ? NULL : list->absence;
}
