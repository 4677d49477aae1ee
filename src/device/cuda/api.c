#include "device/cuda/api.h"

#include "base/array.h"
#include "device/load_library.h"

cuda_api cu;

hone_status cuda_load(void) {
#define ROW(name, suffix, optional, ...) {"cu" #name suffix, offsetof(cuda_api, name), optional},
    static const driver_entry entries[] = {CUDA_ENTRIES(ROW)};
#undef ROW
    return driver_load("libcuda.so.1", entries, COUNT_OF(entries), &cu);
}

hone_status cuda_fail(int error, hone_status status, const char *action) {
    const char *name = NULL;
    const char *words = NULL;
    if (error == CUDA_OUT_OF_MEMORY) {
        status = HONE_ERROR_MEMORY;
    }
    if (cu.GetErrorName(error, &name) != CUDA_OK || cu.GetErrorString(error, &words) != CUDA_OK) {
        return FAIL(status, "cannot %s: CUDA error %d", action, error);
    }
    return FAIL(status, "cannot %s: %s (%s)", action, words, name);
}

hone_status cuda_enter(void *context, bool *pushed) {
    void *current = NULL;
    *pushed = false;
    if (cu.CtxGetCurrent(&current) != CUDA_OK || current != context) {
        TRY(cuda_check(cu.CtxPushCurrent(context), "enter the context"));
        *pushed = true;
    }
    return HONE_OK;
}

void cuda_leave(bool pushed) {
    void *left = NULL;
    if (pushed) {
        cu.CtxPopCurrent(&left);
    }
}
