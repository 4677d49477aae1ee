/* The thread's error message. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include "base/try.h"

#define PRINTF_LIKE(at) __attribute__((format(printf, (at), (at) + 1)))

/* Keeps the cause and puts "CONTEXT: " before it. */
void error_prefix(const char *format, ...) PRINTF_LIKE(1);
#define FAIL_WITHIN(status, ...) (error_prefix(__VA_ARGS__), (hone_status)(status))

#endif
