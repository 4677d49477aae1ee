/* Reading results files of any format that docs/formats.md lists. */
#ifndef FORMATS_IMPORT_H
#define FORMATS_IMPORT_H

#include "formats/import_sink.h"

/* Starts an importer that supplies nothing. Close it whatever the status. */
hone_status import_open(importer *in);
void import_close(importer *in);

/* Reads a file, or all the results files under a folder. Errors name the file and line. */
hone_status import_path(importer *in, const char *path);

/* The same for text as input_read gives it, which this may alter. */
hone_status import_content(importer *in, const char *name, text *content);

/* Adds what had to wait for the other files. It only reads the database; the caller then commits
 * `in->import` to it. */
hone_status import_finish(importer *in, hone_db *db);

#endif
