/* The thread's error message. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <hone/status.h>

#define PRINTF_LIKE(at) __attribute__((format(printf, (at), (at) + 1)))

/* Arguments may point into the current message. */
void error_set(const char *format, ...) PRINTF_LIKE(1);

/* Macros, so that static analysis sees which status comes back. */
#define FAIL(status, ...) (error_set(__VA_ARGS__), (hone_status)(status))
#define FAIL_MEMORY() FAIL(HONE_ERROR_MEMORY, "out of memory")

/* Keeps the cause and puts "CONTEXT: " before it. */
void error_prefix(const char *format, ...) PRINTF_LIKE(1);
#define FAIL_WITHIN(status, ...) (error_prefix(__VA_ARGS__), (hone_status)(status))

#define TRY(call)                                                                                  \
    do {                                                                                           \
        const hone_status tried_ = (call);                                                         \
        if (tried_ != HONE_OK) {                                                                   \
            return tried_;                                                                         \
        }                                                                                          \
    } while (0)

/* For the arguments of public functions. */
#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            return FAIL(HONE_ERROR_ARGUMENT, "%s needs %s", __func__, #condition);                 \
        }                                                                                          \
    } while (0)

#endif
