/* Hands the hooks to programs that load a driver themselves. */
#include "capture/preload/real_functions.h"

#include <dlfcn.h>
#include <stddef.h>

/* Not inlined, so that nothing keeps dlsym's frame alive. */
__attribute__((noinline)) static void *find_hooked(void *library, const char *name, void *hook) {
    const bool anywhere = library == RTLD_DEFAULT || library == RTLD_NEXT;
    void *found = anywhere ? hook : real_dlsym()(library, name);
    if (found == hook) {
        /* A program may be asking whether the driver is loaded. */
        found = real_function(name) ? hook : real_dlsym()(RTLD_NEXT, name);
    } else if (found && hook_replaces(name, found)) {
        found = hook;
    }
    if (found) {
        dlerror();
    }
    return found;
}

HOOK void *dlsym(void *restrict handle, const char *restrict name) {
    void *hook = hook_named(name);
    /* The second must be a tail call: glibc searches from the library that it returns to. */
    return hook ? find_hooked(handle, name, hook) : real_dlsym()(handle, name);
}
