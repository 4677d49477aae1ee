/* Opening a path that holds results in any form, as a database. */
#ifndef FORMATS_OPEN_AS_DB_H
#define FORMATS_OPEN_AS_DB_H

#include <hone/db.h>

/* The path must exist. Hone's text, a folder or a pipe is imported into a database in memory. */
hone_status open_as_db(const char *path, hone_db **db);

#endif
