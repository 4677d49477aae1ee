/* Status codes, messages and the rules that hold for the whole API.
 *
 * - A call that can fail returns a status, and on failure sets its handle outputs to NULL.
 * - Every release function accepts NULL.
 * - Every call is thread-safe. A handle must not be released while another thread uses it.
 * - The child of a fork can look up and use databases. If the parent had listed or used a device,
 *   running anything on it fails there with HONE_ERROR_DEVICE, as drivers do not survive a fork.
 *   The child must not use a space, search, tuner or sweep that another thread was using.
 * - Strings passed in are copied. Strings returned live as long as the handle they came from.
 * - The library never prints, exits or aborts.
 * - Enumerations may gain values. */
#ifndef HONE_STATUS_H
#define HONE_STATUS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HONE_API __attribute__((visibility("default")))

#ifdef __cplusplus
#define HONE_BEGIN extern "C" {
#define HONE_END }
#else
#define HONE_BEGIN
#define HONE_END
#endif

HONE_BEGIN

typedef enum hone_status {
    HONE_OK = 0,
    HONE_ERROR_ARGUMENT = 1,    /* the caller passed something unusable */
    HONE_ERROR_INPUT = 2,       /* a file or expression is missing, malformed or past a limit */
    HONE_ERROR_MEMORY = 3,      /* out of host or device memory */
    HONE_ERROR_SYSTEM = 4,      /* the operating system refused */
    HONE_ERROR_NO_DEVICE = 5,   /* no driver, or no such device */
    HONE_ERROR_DEVICE = 6,      /* the driver failed */
    HONE_ERROR_COMPILE = 7,     /* the message holds the compiler's log */
    HONE_ERROR_LAUNCH = 8,      /* the device refused a launch */
    HONE_ERROR_DATABASE = 9,    /* damaged, locked, full or of a newer format */
    HONE_ERROR_NOT_FOUND = 10,  /* nothing of that name */
    HONE_ERROR_NO_RESULT = 11,  /* no candidate ran correctly */
    HONE_ERROR_INTERRUPTED = 12 /* stopped on request */
} hone_status;

/* The cause of this thread's latest failure, valid until its next call into Hone. Never NULL. */
HONE_API const char *hone_error_message(void);

/* Sets that message, for a callback or a library built on Hone that is about to return a failure.
 * The arguments may point into the current message. */
HONE_API void hone_set_error_message(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* "MAJOR.MINOR.PATCH" of the library that is running. */
HONE_API const char *hone_version(void);

typedef enum hone_log_level {
    HONE_LOG_WARNING = 0,
    HONE_LOG_INFO = 1
} hone_log_level;
typedef void (*hone_log_handler)(hone_log_level level, const char *message, void *context);

/* Receives the process's warnings and notes, on the thread that raised them. They are dropped
 * while the handler is NULL, as it is at first. */
HONE_API void hone_set_log_handler(hone_log_handler handler, void *context);

HONE_END

#endif
