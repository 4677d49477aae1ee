/* Those of CLBlast's status codes that the drop-in gives. */
#ifndef COMPAT_CLBLAST_STATUS_H
#define COMPAT_CLBLAST_STATUS_H

#include <hone/status.h>

typedef enum clblast_status {
    CLBLAST_SUCCESS = 0,
    CLBLAST_ALLOCATION_FAILURE = -4,
    CLBLAST_OUT_OF_RESOURCES = -5,
    CLBLAST_OUT_OF_HOST_MEMORY = -6,
    CLBLAST_BUILD_FAILURE = -11,
    CLBLAST_INVALID_VALUE = -30,
    CLBLAST_INVALID_DEVICE = -33,
    CLBLAST_INVALID_QUEUE = -36,
    CLBLAST_INVALID_DIMENSION = -1017,

    /* These are for A. B, C, X and Y follow each, in that order. */
    CLBLAST_INVALID_BUFFER = -1022,
    CLBLAST_INVALID_STEP = -1016,
    CLBLAST_SHORT_BUFFER = -1011,

    CLBLAST_INVALID_BATCH_COUNT = -2049,
    CLBLAST_NO_DOUBLE_PRECISION = -2044,
    CLBLAST_INVALID_SCALAR_BUFFER = -2043,
    CLBLAST_SHORT_SCALAR_BUFFER = -2042,
    CLBLAST_DATABASE_ERROR = -2041,
    CLBLAST_UNKNOWN_ERROR = -2040
} clblast_status;

/* For what Hone answered. No code can name the cause of a failure, so it goes to stderr, as
 * CLBlast's own do. */
clblast_status clblast_status_of(hone_status status);

/* Also for OpenCL's codes, which are CLBlast's too. */
#define CLBLAST_TRY(call)                                                                          \
    do {                                                                                           \
        const clblast_status tried_ = (clblast_status)(call);                                      \
        if (tried_ != CLBLAST_SUCCESS) {                                                           \
            return tried_;                                                                         \
        }                                                                                          \
    } while (0)

#endif
