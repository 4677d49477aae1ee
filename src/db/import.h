/* Writing an import into any connection. */
#ifndef DB_IMPORT_H
#define DB_IMPORT_H

#include "db/bulk.h"
#include "db/connection.h"

bool import_is_empty(const db_import *import);

/* db_import_commit, within a transaction. */
hone_status import_write(const db_import *import, connection *link, bool replace,
                         db_import_counts *counts);

#endif
