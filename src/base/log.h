/* Warnings and notes, for the application's handler. */
#ifndef BASE_LOG_H
#define BASE_LOG_H

#include "base/error.h"

void log_message(hone_log_level level, const char *format, ...) PRINTF_LIKE(2);

#define log_warning(...) log_message(HONE_LOG_WARNING, __VA_ARGS__)
#define log_info(...) log_message(HONE_LOG_INFO, __VA_ARGS__)

#endif
