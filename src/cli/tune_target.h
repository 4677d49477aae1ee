/* One run of `hone tune`, which may make many. */
#ifndef CLI_TUNE_TARGET_H
#define CLI_TUNE_TARGET_H

#include "cli/cli.h"
#include <hone/db.h>

/* All but the path may be NULL or 0. */
typedef struct target {
    const char *path, *variant, *size, *device;
    double seconds; /* in place of --time */
} target;

/* With --json the result is appended to `reports` rather than printed. */
hone_status tune_target(const cli_arguments *arguments, const target *what, hone_db *db,
                        json_t *reports);

#endif
