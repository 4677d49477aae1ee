/* Kernel source with its includes pasted in, so that one string is all the code. */
#ifndef PROBLEM_SOURCE_H
#define PROBLEM_SOURCE_H

#include "base/arena.h"
#include "base/error.h"

typedef struct source {
    const char *code;
    bool portable;         /* it includes <hone/kernel.h> */
    bool computed_include; /* it has an #include MACRO, which only the compiler can follow */
} source;

/* Folders are "" or end in a slash. The code belongs to `pool`, and holds no folder's name. */
hone_status source_load(const char *path, const char *const *include_folders, size_t folder_count,
                        arena *pool, source *loaded);

#endif
