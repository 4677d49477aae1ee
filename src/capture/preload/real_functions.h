/* Finding the functions that this library stands in front of. */
#ifndef CAPTURE_PRELOAD_REAL_FUNCTIONS_H
#define CAPTURE_PRELOAD_REAL_FUNCTIONS_H

#include <stdatomic.h>
#include <stdbool.h>

/* Marks a function that takes the place of a driver's. */
#define HOOK __attribute__((visibility("default")))

/* The driver's function of that name, or NULL. */
#define REAL(name)                                                                                 \
    __extension__({                                                                                \
        static void *_Atomic known_;                                                               \
        (__typeof__(name) *)real_function_once(&known_, #name);                                    \
    })

/* NULL unless the OpenCL loader, the CUDA driver or NVRTC is loaded and has it. */
void *real_function(const char *name);

static inline void *real_function_once(void *_Atomic *known, const char *name) {
    if (!atomic_load(known)) {
        atomic_store(known, real_function(name));
    }
    return atomic_load(known);
}

/* The same, but first from the library that the code at `caller` was linked with. */
void *real_function_for(const void *caller, const char *name);

typedef void *symbol_finder(void *library, const char *name);
symbol_finder *real_dlsym(void);

/* This library's function of that name, or NULL. */
void *hook_named(const char *name);

/* Whether the hook of that name may be handed out in place of `function`. */
bool hook_replaces(const char *name, const void *function);

#endif
