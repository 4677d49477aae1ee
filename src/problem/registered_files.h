/* The files that a problem names: registered ones first, then the disk. */
#ifndef PROBLEM_REGISTERED_FILES_H
#define PROBLEM_REGISTERED_FILES_H

#include "base/arena.h"
#include "base/text.h"

/* `name` as seen from `directory`, which is "" or ends in a slash. NULL without memory. */
char *files_join(arena *pool, const char *directory, const char *name);

/* Up to and including the last slash. */
char *files_directory(arena *pool, const char *path);

/* NULL unless the path is registered, or is one of Hone's own kernel headers. */
const void *files_registered(const char *path, size_t *bytes);

bool files_exist(const char *path);
hone_status files_read(const char *path, size_t limit, text *content);

#endif
