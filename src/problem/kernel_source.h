/* Kernel source with its includes pasted in, so that one string is all the code. */
#ifndef PROBLEM_KERNEL_SOURCE_H
#define PROBLEM_KERNEL_SOURCE_H

#include "base/arena.h"
#include "base/error.h"

typedef struct kernel_source {
    const char *code;
    bool portable;         /* it includes <hone/kernel.h> */
    bool computed_include; /* it has an #include MACRO, which only the compiler can follow */
} kernel_source;

/* `code`, unless NULL, stands for the content of the file at `path`. Folders are "" or end in a
 * slash. The code belongs to `pool`, and holds no folder's name. */
hone_status kernel_source_load(const char *path, const char *code,
                               const char *const *include_folders, size_t folder_count, arena *pool,
                               kernel_source *loaded);

#endif
