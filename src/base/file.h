/* Reading and replacing whole files, and making folders. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include "base/text.h"

/* Appends the file to `content`. HONE_ERROR_INPUT, naming the path, if it cannot be read or is
 * longer than `limit` bytes. */
hone_status file_read(const char *path, size_t limit, text *content);

/* Replaces the file in one step, so that no reader sees a part. */
hone_status file_replace(const char *path, const void *data, size_t bytes);

/* Creates the folders that lead to a file. */
hone_status file_make_parents(const char *path);

/* Turns text as editors save it into plain UTF-8: no byte-order mark, UTF-16 converted, and every
 * line ending in \n. */
hone_status file_normalise_text(text *content);

#endif
