/* What the libraries built on Hone share. Like them, it uses the public API only. */
#ifndef ADDON_ADDON_H
#define ADDON_ADDON_H

#include "base/embedded.h"
#include "base/try.h"

#include <hone/db.h>
#include <hone/problem.h>
#include <string.h>

/* Makes kernels/NAME/FILE readable as hone/NAME/FILE, and ships tunings/NAME. `files` is the
 * library's generated table, NAME_files. Doing it again changes nothing. */
static inline hone_status addon_register(const embedded_file *files) {
    for (const embedded_file *file = files; file->path; file++) {
        const bool is_tuning = strncmp(file->path, "tunings/", strlen("tunings/")) == 0;
        TRY(is_tuning ? hone_register_tunings(file->data, file->bytes)
                      : hone_register_file(file->path, file->data, file->bytes));
    }
    return HONE_OK;
}

#endif
