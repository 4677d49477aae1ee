#include "device/opencl/late_ptx.h"

#include "base/error.h"

#include <ctype.h>
#include <string.h>

static void blank_out(char *ptx, const char *marker) {
    for (char *at = ptx; (at = strstr(at, marker));) {
        memset(at, ' ', strlen(marker));
    }
}

hone_status late_ptx_uncover(const char *ptx, text *uncovered, bool *changed) {
    static const char target[] = ".target sm_90";
    *changed = strstr(ptx, LATE_PTX_OPEN) != NULL;
    if (!*changed) {
        return HONE_OK;
    }
    const char *found = strstr(ptx, target);
    const char *rest = found ? found + strlen(target) : NULL;
    if (!rest || isdigit((unsigned char)*rest)) {
        return FAIL(HONE_ERROR_COMPILE, "the source has instructions for sm_90a, and this device "
                                        "is of another architecture");
    }
    text_append_bytes(uncovered, ptx, (size_t)(rest - ptx));
    text_append(uncovered, *rest == 'a' ? "" : "a");
    text_append(uncovered, rest);
    TRY(text_status(uncovered));
    blank_out(uncovered->data, LATE_PTX_OPEN);
    blank_out(uncovered->data, LATE_PTX_CLOSE);
    return HONE_OK;
}
