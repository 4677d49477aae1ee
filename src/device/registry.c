/* The list of back ends, and finding a device among them. */
#include "device/backend.h"

#include "base/array.h"

#include <string.h>
#include <strings.h>

static const backend *const backends[] = {
    [HONE_BACKEND_OPENCL] = &opencl_backend,
    [HONE_BACKEND_CUDA] = &cuda_backend,
};
_Static_assert(COUNT_OF(backends) <= MAX_BACKENDS, "raise MAX_BACKENDS");

const backend *backend_table(hone_backend kind) {
    return (size_t)kind < COUNT_OF(backends) ? backends[kind] : NULL;
}

const backend_info *backend_at(size_t index) {
    return index < COUNT_OF(backends) ? &backends[index]->info : NULL;
}

const backend_info *backend_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(backends); i++) {
        if (strcasecmp(name, backends[i]->info.name) == 0) {
            return &backends[i]->info;
        }
    }
    return NULL;
}

const char *device_absence(hone_backend kind) {
    const device_list *list = backend_devices(backends[kind]);
    return list->count ? NULL : list->absence;
}

size_t hone_device_count(void) {
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(backends); i++) {
        count += backend_devices(backends[i])->count;
    }
    return count;
}

const hone_device *hone_device_at(size_t index) {
    for (size_t i = 0; i < COUNT_OF(backends); i++) {
        const device_list *list = backend_devices(backends[i]);
        if (index < list->count) {
            return &list->devices[index];
        }
        index -= list->count;
    }
    return NULL;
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
    for (size_t i = 0; i < COUNT_OF(backends); i++) {
        *device = best_in(backend_devices(backends[i]), *device);
    }
    if (*device) {
        return HONE_OK;
    }
    hone_set_error_message("no usable device.");
    for (size_t i = 0; i < COUNT_OF(backends); i++) {
        hone_set_error_message("%s\n  %s: %s", hone_error_message(), backends[i]->info.title,
                               why_unusable(backend_devices(backends[i])));
    }
    return HONE_ERROR_NO_DEVICE;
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

static hone_status refuse_id(const char *id) {
    const size_t count = COUNT_OF(backends);
    text forms = {0};
    for (size_t i = 0; i < 2 * count; i++) {
        const char *separator = i == 0 ? "" : i + 1 < 2 * count ? ", " : " or ";
        text_format(&forms, "%s%s%s", separator, backends[i % count]->info.name,
                    i < count ? ":N" : "");
    }
    hone_set_error_message("\"%s\" is not a device id; use %s", id, text_string(&forms));
    text_free(&forms);
    return HONE_ERROR_ARGUMENT;
}

hone_status hone_device_find(const char *id, const hone_device **device) {
    REQUIRE(device);
    *device = NULL;
    if (!id) {
        return find_best(device);
    }
    for (size_t i = 0; i < COUNT_OF(backends); i++) {
        const char *name = backends[i]->info.name;
        if (!string_starts(id, name)) {
            continue;
        }
        const char *rest = id + strlen(name);
        if (*rest == '\0') {
            const device_list *list = backend_devices(backends[i]);
            *device = best_in(list, NULL);
            return *device ? HONE_OK
                           : FAIL(HONE_ERROR_NO_DEVICE, "no usable %s device: %s", id,
                                  why_unusable(list));
        }
        if (rest[0] == ':' && rest[1] && rest[1 + strspn(rest + 1, "0123456789")] == '\0') {
            return find_numbered(backend_devices(backends[i]), id, device);
        }
    }
    return refuse_id(id);
}
