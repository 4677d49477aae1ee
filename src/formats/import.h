/* Reading results files of any format that docs/formats.md lists. */
#ifndef FORMATS_IMPORT_H
#define FORMATS_IMPORT_H

#include "formats/intake.h"

/* Starts an intake that supplies nothing. Close it whatever the status. */
hone_status import_open(intake *in);
void import_close(intake *in);

/* Reads a file, or all the results files under a folder. Errors name the file and line. */
hone_status import_path(intake *in, const char *path);

/* The same for text as input_read gives it, which this may alter. */
hone_status import_content(intake *in, const char *name, text *content);

/* Adds what had to wait for the other files. It only reads the database; the caller then commits
 * `in->import` to it. */
hone_status import_finish(intake *in, hone_db *db);

#endif
