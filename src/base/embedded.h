/* The files under kernels/ and tunings/, and the templates in src/, embedded at build time. */
#ifndef BASE_EMBEDDED_H
#define BASE_EMBEDDED_H

#include <stddef.h>

typedef struct embedded_file {
    const char *path; /* such as "kernels/hone/kernel.h" */
    const char *data; /* followed by a zero byte */
    size_t bytes;
} embedded_file;

/* Ends with a NULL path. */
extern const embedded_file embedded_files[];

#endif
