#include "compat/cblas/system_blas.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static atomic_bool has_loaded;

const char *host_variable(const char *name) {
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

/* NULL for a symbol of this library's own. */
static void *foreign_symbol(void *handle, const char *name) {
    void *address = dlsym(handle, name);
    Dl_info theirs;
    Dl_info ours;
    return address && dladdr(address, &theirs) && dladdr(&has_loaded, &ours) &&
                   theirs.dli_fbase != ours.dli_fbase
               ? address
               : NULL;
}

typedef struct object_query {
    size_t skipped;
    char path[PATH_MAX];
} object_query;

static int copy_path(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size;
    object_query *query = context;
    if (query->skipped-- > 0) {
        return 0;
    }
    snprintf(query->path, sizeof query->path, "%s", object->dlpi_name);
    return 1;
}

/* RTLD_NEXT does not see what was loaded with RTLD_LOCAL, as Python's modules are. dlopen inside
 * dl_iterate_phdr could deadlock, so each path is fetched by a pass of its own. */
static void *find_in_loaded(const char *name) {
    void *address = NULL;
    object_query query;
    for (size_t i = 1; !address && (query.skipped = i, dl_iterate_phdr(copy_path, &query)); i++) {
        void *handle = dlopen(query.path, RTLD_LAZY | RTLD_NOLOAD);
        if (handle) {
            address = foreign_symbol(handle, name);
            dlclose(handle);
        }
    }
    return address;
}

static void *find_in_file(const char *file, const char *name) {
    void *handle = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
    return handle ? foreign_symbol(handle, name) : NULL;
}

static void *find_installed(const char *name) {
    static const char *const usual[] = {"libopenblas.so.0", "libblas.so.3", "libcblas.so.3"};
    const bool is_first = !atomic_exchange(&has_loaded, true);
    const char *chosen = host_variable("HONE_CBLAS_LIBRARY");
    void *address = chosen ? find_in_file(chosen, name) : NULL;
    if (chosen && !address && is_first) {
        const char *cause = dlerror();
        fprintf(stderr, "libhone-cblas: HONE_CBLAS_LIBRARY: %s\n", cause ? cause : "not a BLAS");
    }
    for (size_t i = 0; !chosen && !address && i < sizeof usual / sizeof *usual; i++) {
        address = find_in_file(usual[i], name);
    }
    return address;
}

/* ILP64 libraries may use the same names. This length is 1 in 32 bits, and negative in 64. */
static bool has_wide_integers(void *handle) {
    const int64_t n = 1 - (INT64_C(1) << 32);
    const int64_t step = 1;
    const double x = 1;
    double (*fortran)(const int64_t *, const double *, const int64_t *) = NULL;
    double (*cblas)(int64_t, const double *, int64_t) = NULL;
    *(void **)&fortran = foreign_symbol(handle, "dasum_");
    *(void **)&cblas = foreign_symbol(handle, "cblas_dasum");
    return fortran ? fortran(&n, &x, &step) == 0 : cblas && cblas(n, &x, step) == 0;
}

system_symbol system_blas_find(const char *name) {
    void *address = foreign_symbol(RTLD_NEXT, name);
    address = address ? address : find_in_loaded(name);
    address = address ? address : find_installed(name);
    system_symbol symbol = {.is_loaded_by_hone = has_loaded};
    Dl_info object;
    if (address && dladdr(address, &object)) {
        /* Never closed, so that the address outlives the program's own dlclose. */
        void *handle = dlopen(object.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
        memcpy((void *)&symbol.function, (const void *)&address, sizeof address);
        symbol.library = object.dli_fname;
        symbol.has_wide_integers = handle && has_wide_integers(handle);
    }
    dlerror(); /* the failures above are not the program's */
    return symbol;
}
