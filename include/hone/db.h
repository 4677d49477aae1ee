/* The store of measurements. */
#ifndef HONE_DB_H
#define HONE_DB_H

#include <hone/status.h>

HONE_BEGIN

typedef struct hone_db hone_db;

/* With NULL, $HONE_DB, else hone/hone.db in the XDG data folder. The file is created at the first
 * write, and is read as empty until then. Any number of processes may share it. A foreign,
 * newer or evidently damaged file is refused; a locked one is not. */
HONE_API hone_status hone_db_open(const char *path, hone_db **db);
HONE_API void hone_db_release(hone_db *db);

/* A handle remembers its answers. This makes it see what other handles have stored since.
 * NULL is the default database. */
HONE_API void hone_db_refresh(hone_db *db);

/* Adds shipped results, in Hone's text format, beneath every database of the process. The text is
 * not copied, and must stay valid for the life of the process. HONE_ERROR_INPUT names a bad line,
 * and then nothing is added. */
HONE_API hone_status hone_register_tunings(const char *tunings, size_t bytes);

HONE_END

#endif
