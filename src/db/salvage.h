/* Recovering the records of a damaged database. */
#ifndef DB_SALVAGE_H
#define DB_SALVAGE_H

#include "db/bulk.h"

typedef struct db_salvage_counts {
    size_t recovered;
    size_t damaged_pages; /* at least; what lay on them alone is lost */
    size_t unusable;      /* records that were read, but are invalid or lack their series */
} db_salvage_counts;

/* Adds every record that can still be read to the import, and leaves the file as it is. */
hone_status db_salvage(const char *path, db_import *import, db_salvage_counts *counts);

#endif
