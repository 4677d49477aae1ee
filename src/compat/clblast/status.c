#include "compat/clblast/status.h"

#include <stdio.h>

clblast_status clblast_status_of(hone_status status) {
    if (status == HONE_OK) {
        return CLBLAST_SUCCESS;
    }
    fprintf(stderr, "CLBlast (Hone): %s\n", hone_error_message());
    switch (status) {
    case HONE_ERROR_ARGUMENT:
        return CLBLAST_INVALID_VALUE;
    case HONE_ERROR_MEMORY:
        return CLBLAST_ALLOCATION_FAILURE;
    case HONE_ERROR_NO_DEVICE:
        return CLBLAST_INVALID_DEVICE;
    case HONE_ERROR_COMPILE:
        return CLBLAST_BUILD_FAILURE;
    case HONE_ERROR_LAUNCH:
        return CLBLAST_OUT_OF_RESOURCES;
    case HONE_ERROR_DATABASE:
        return CLBLAST_DATABASE_ERROR;
    default:
        return CLBLAST_UNKNOWN_ERROR;
    }
}
