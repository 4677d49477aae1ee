#include "capture/preload/real_functions.h"

#include <ctype.h>
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

/* Python's wheels rename the libraries that they carry, so only a file name's start is known. */
typedef struct library_kind {
    const char *function_start, *file_start;
    bool copies_agree; /* every OpenCL loader hands a call to the driver of its object */
} library_kind;

static const library_kind kinds[] = {
    {"cl", "libOpenCL", true}, {"cu", "libcuda.so", false}, {"nvrtc", "libnvrtc", false}};

static const library_kind *kind_of(const char *name) {
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        const size_t length = strlen(kinds[i].function_start);
        if (strncmp(name, kinds[i].function_start, length) == 0 &&
            isupper((unsigned char)name[length])) {
            return &kinds[i];
        }
    }
    return NULL;
}

static bool is_file_of(const library_kind *kind, const char *path) {
    const char *file = basename(path);
    return strncmp(file, kind->file_start, strlen(kind->file_start)) == 0 &&
           !strstr(file, "builtins");
}

symbol_finder *real_dlsym(void) {
    /* glibc's own since it took in libdl, and the first on x86-64, AArch64 and POWER. */
    static const char *const versions[] = {"GLIBC_2.34", "GLIBC_2.2.5", "GLIBC_2.17"};
    static void *_Atomic found;
    for (size_t i = 0; !found && i < sizeof versions / sizeof *versions; i++) {
        found = dlvsym(RTLD_NEXT, "dlsym", versions[i]);
    }
    return (symbol_finder *)found;
}

/* The library stays loaded, since its functions are remembered. */
static void *find_in_file(const char *path, const char *name) {
    void *library = *path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    return library ? real_dlsym()(library, name) : NULL;
}

static void *find_near(const void *address, const char *name) {
    Dl_info place;
    return dladdr(address, &place) ? find_in_file(place.dli_fname, name) : NULL;
}

typedef struct library_search {
    const library_kind *kind;
    char path[PATH_MAX];
} library_search;

static int note_library(struct dl_phdr_info *library, size_t bytes, void *context) {
    (void)bytes;
    library_search *search = context;
    return is_file_of(search->kind, library->dlpi_name) &&
           snprintf(search->path, sizeof search->path, "%s", library->dlpi_name) > 0;
}

void *real_function(const char *name) {
    void *found = real_dlsym()(RTLD_NEXT, name);
    library_search search = {.kind = kind_of(name)};
    /* RTLD_NEXT misses a library that was loaded with RTLD_LOCAL. */
    if (!found && search.kind && dl_iterate_phdr(note_library, &search)) {
        found = find_in_file(search.path, name);
    }
    return found;
}

void *hook_named(const char *name) {
    return kind_of(name) ? find_near(kinds, name) : NULL;
}

void *real_function_for(const void *caller, const char *name) {
    void *found = find_near(caller, name);
    return found && found != hook_named(name) ? found : real_function(name);
}

bool hook_replaces(const char *name, const void *function) {
    const library_kind *kind = kind_of(name);
    Dl_info place;
    return dladdr(function, &place) && is_file_of(kind, place.dli_fname) &&
           (kind->copies_agree || function == real_function(name));
}
