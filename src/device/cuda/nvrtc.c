#include "device/cuda/nvrtc.h"

#include "base/array.h"
#include "base/settings.h"
#include "base/text.h"
#include "device/load_library.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define USUAL_TOOLKIT "/usr/local/cuda"

enum {
    MAX_ARCHITECTURES = 256,
    FIRST_WITH_OWN_FEATURES = 90 /* from here on, sm_NNa has instructions that sm_NN lacks */
};

nvrtc_api nvrtc;
static bool loaded;

/* An empty `folder` leaves the search to the dynamic linker. */
static bool load_from(const char *folder, const char *subfolder) {
#define ROW(name, ...) {"nvrtc" #name, offsetof(nvrtc_api, name), false},
    static const driver_entry entries[] = {NVRTC_ENTRIES(ROW)};
#undef ROW
    static const char *const versions[] = {".13", ".12", ".11.2", ""};
    bool found = false;
    for (size_t i = 0; folder && !found && i < COUNT_OF(versions); i++) {
        char *file = string_format("%s%slibnvrtc.so%s", folder, subfolder, versions[i]);
        found = file && driver_load(file, entries, COUNT_OF(entries), &nvrtc) == HONE_OK;
        free(file);
    }
    return found;
}

static char *headers_under(const char *folder, int length, const char *subfolder) {
    char *header = folder ? string_format("%.*s%s/cuda_fp16.h", length, folder, subfolder) : NULL;
    if (!header || access(header, R_OK) != 0) {
        free(header);
        return NULL;
    }
    *strrchr(header, '/') = '\0';
    return header;
}

/* The headers beside the library come first, since they are of its version. */
static char *find_headers(const char *toolkit) {
    const char *slash = nvrtc.path ? strrchr(nvrtc.path, '/') : NULL;
    char *found =
        slash ? headers_under(nvrtc.path, (int)(slash - nvrtc.path), "/../include") : NULL;
    const char *const roots[] = {toolkit, USUAL_TOOLKIT, "/usr"};
    for (size_t i = 0; !found && i < COUNT_OF(roots); i++) {
        found = headers_under(roots[i], -1, "/include");
    }
    return found;
}

static void load_once(void) {
    char *toolkit = settings_cuda_directory();
    loaded = load_from(toolkit, "/lib64/") || load_from(toolkit, "/lib/") || load_from("", "") ||
             load_from(USUAL_TOOLKIT, "/lib64/");
    if (loaded) {
        nvrtc.Version(&nvrtc.major, &nvrtc.minor);
        nvrtc.path = driver_path(&nvrtc.Version);
        nvrtc.include = find_headers(toolkit);
    }
    free(toolkit);
}

const char *nvrtc_load(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_once);
    return loaded ? NULL
                  : "NVRTC, which compiles CUDA kernels, is missing: no libnvrtc.so of version "
                    "11.2 or later is under $CUDA_HOME, on the library path or in " USUAL_TOOLKIT
                    "; install the CUDA toolkit, or use the GPU through OpenCL";
}

/* 90 for "SM9.0"; 0 if it is not of that form. */
static int chip_number(const char *architecture) {
    char *end = NULL;
    const long major = strncmp(architecture, "SM", 2) == 0 ? strtol(architecture + 2, &end, 10) : 0;
    const bool valid =
        major > 0 && major < 1000 && end[0] == '.' && end[1] >= '0' && end[1] <= '9' && !end[2];
    return valid ? (int)major * 10 + (end[1] - '0') : 0;
}

hone_status nvrtc_choose_target(const char *architecture, nvrtc_target *target) {
    const int chip = chip_number(architecture);
    if (!chip) {
        return FAIL(HONE_ERROR_ARGUMENT, "\"%s\" is not a CUDA architecture such as SM9.0",
                    architecture);
    }
    int known[MAX_ARCHITECTURES] = {0};
    int count = 0;
    if (nvrtc.GetNumSupportedArchs(&count) != NVRTC_OK || count > MAX_ARCHITECTURES ||
        nvrtc.GetSupportedArchs(known) != NVRTC_OK) {
        return FAIL(HONE_ERROR_DEVICE, "NVRTC does not list its architectures");
    }
    int nearest = 0;
    for (int i = 0; i < count; i++) {
        nearest = known[i] <= chip && known[i] > nearest ? known[i] : nearest;
    }
    if (!nearest) {
        return FAIL(HONE_ERROR_NO_DEVICE,
                    "NVRTC %d.%d no longer compiles for %s; point CUDA_HOME at an older toolkit, "
                    "or use the GPU through OpenCL",
                    nvrtc.major, nvrtc.minor, architecture);
    }
    target->cubin = nearest == chip;
    const bool own_features = target->cubin && chip >= FIRST_WITH_OWN_FEATURES && nvrtc.major >= 12;
    snprintf(target->option, sizeof target->option, "--gpu-architecture=%s_%d%s",
             target->cubin ? "sm" : "compute", nearest, own_features ? "a" : "");
    return HONE_OK;
}
