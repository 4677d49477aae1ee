#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    MESSAGE_BYTES = 8192
};

static _Thread_local char message[MESSAGE_BYTES];

const char *hone_error_message(void) {
    return message;
}

const char *hone_version(void) {
    return HONE_VERSION;
}

void hone_set_error_message(const char *format, ...) {
    char next[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(next, sizeof next, format, arguments);
    va_end(arguments);
    memcpy(message, next, strlen(next) + 1);
}

void error_prefix(const char *format, ...) {
    char context[MESSAGE_BYTES / 4];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    hone_set_error_message("%s: %s", context, message);
}
