/* The file that a command's -o names. */
#ifndef CLI_OUTPUT_FILE_H
#define CLI_OUTPUT_FILE_H

#include "base/error.h"
#include <hone/db.h>

#include <stdio.h>

/* Whether both exist and are one. */
bool cli_same_file(const char *a, const char *b);

/* Whether cli_write_output would take the place of some content. */
bool cli_output_would_replace(const char *path);

/* The caller checks the stream for errors. */
typedef hone_status (*output_writer)(FILE *out, void *context);

/* Replaces the file in one step, so a failure leaves the former one as it was. It refuses `db`'s
 * file and any other database. NULL or "-" is the standard output. */
hone_status cli_write_output(const char *path, const hone_db *db, output_writer write,
                             void *context);

#endif
