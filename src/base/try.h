/* Returning a failure with its cause. Needs the public API only. */
#ifndef BASE_TRY_H
#define BASE_TRY_H

#include <hone/status.h>

/* Macros, so that static analysis sees which status comes back. */
#define FAIL(status, ...) (hone_set_error_message(__VA_ARGS__), (hone_status)(status))
#define FAIL_MEMORY() FAIL(HONE_ERROR_MEMORY, "out of memory")

#define TRY(call)                                                                                  \
    do {                                                                                           \
        const hone_status tried_ = (call);                                                         \
        if (tried_ != HONE_OK) {                                                                   \
            return tried_;                                                                         \
        }                                                                                          \
    } while (0)

/* After allocating: the condition holds if every allocation succeeded. */
#define REQUIRE_MEMORY(condition) TRY((condition) ? HONE_OK : FAIL_MEMORY())

/* For the arguments of public functions. */
#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            return FAIL(HONE_ERROR_ARGUMENT, "%s needs %s", __func__, #condition);                 \
        }                                                                                          \
    } while (0)

#endif
