/* The thread's error message. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include "base/try.h"

#define PRINTF_LIKE(at) __attribute__((format(printf, (at), (at) + 1)))

/* Keeps the cause and puts "CONTEXT: " before it. */
void error_prefix(const char *format, ...) PRINTF_LIKE(1);
#define FAIL_WITHIN(status, ...) (error_prefix(__VA_ARGS__), (hone_status)(status))

/* TRY, with that context before the cause of a failure. */
#define TRY_WITHIN(call, ...)                                                                      \
    do {                                                                                           \
        const hone_status within_ = (call);                                                        \
        if (within_ != HONE_OK) {                                                                  \
            return FAIL_WITHIN(within_, __VA_ARGS__);                                              \
        }                                                                                          \
    } while (0)

#endif
