/* Files that are embedded at build time. */
#ifndef BASE_EMBEDDED_H
#define BASE_EMBEDDED_H

#include <stddef.h>
#include <string.h>

typedef struct embedded_file {
    const char *path; /* such as "kernels/hone/kernel.h" */
    const char *data; /* followed by a zero byte */
    size_t bytes;
} embedded_file;

/* Each table ends with a NULL path. libhone has the kernel headers and the templates in src/; the
 * libraries built on it have their own kernels and tunings. */
extern const embedded_file embedded_files[], blas_files[], kdf_files[];

/* NULL if the table has no such file. */
static inline const char *embedded_content(const embedded_file *table, const char *path) {
    while (table->path && strcmp(table->path, path) != 0) {
        table++;
    }
    return table->data;
}

#endif
