/* `hone tune blas`: every problem of libhone-blas, at its named sizes. */
#ifndef CLI_TUNE_BLAS_H
#define CLI_TUNE_BLAS_H

#include "cli/cli.h"
#include <hone/db.h>

bool is_blas_problem(const char *path);

/* With --json it prints `reports`, to which it has appended each run's. */
hone_status tune_blas(const cli_arguments *arguments, hone_db *db, json_t *reports);

#endif
