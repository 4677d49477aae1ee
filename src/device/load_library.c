#include "device/load_library.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

hone_status driver_load(const char *file, const driver_entry *entries, size_t count, void *table) {
    void *library = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
    if (!library) {
        const char *cause = dlerror();
        return FAIL(HONE_ERROR_NO_DEVICE, "%s", cause ? cause : file);
    }
    for (size_t i = 0; i < count; i++) {
        void *function = dlsym(library, entries[i].symbol);
        if (!function && !entries[i].optional) {
            dlclose(library);
            return FAIL(HONE_ERROR_NO_DEVICE, "%s is too old: it lacks %s", file,
                        entries[i].symbol);
        }
        memcpy((char *)table + entries[i].offset, &function, sizeof function);
    }
    return HONE_OK;
}

char *driver_path(const void *slot) {
    void *function = NULL;
    memcpy(&function, slot, sizeof function);
    Dl_info found;
    return dladdr(function, &found) && found.dli_fname ? realpath(found.dli_fname, NULL) : NULL;
}
