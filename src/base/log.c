#include "base/log.h"

#include "base/fork_safe_lock.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static hone_log_handler current_handler;
static void *current_context;

void hone_set_log_handler(hone_log_handler handler, void *context) {
    fork_safe_lock(&lock);
    current_handler = handler;
    current_context = context;
    fork_safe_unlock(&lock);
}

void log_message(hone_log_level level, const char *format, ...) {
    fork_safe_lock(&lock);
    const hone_log_handler handler = current_handler;
    void *context = current_context;
    fork_safe_unlock(&lock);
    if (!handler) {
        return;
    }
    char message[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    handler(level, message, context);
}
