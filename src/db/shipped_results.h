/* The results that are registered: one layer beneath every database. */
#ifndef DB_SHIPPED_RESULTS_H
#define DB_SHIPPED_RESULTS_H

#include "db/connection.h"
#include "db/store.h"

/* Takes the layer's lock and begins to read a database in memory that holds at least this kernel.
 * shipped_end ends that, if it succeeds. A user's database is locked first. */
hone_status shipped_begin(const char *kernel, const char *variant, connection **link);
hone_status shipped_end(hone_status status);

/* The lines of one kernel, or for NULL of all, straight from the texts. */
hone_status shipped_visit(const char *kernel, db_visitor visit, void *context);

/* Changes whenever tunings are registered. */
uint64_t shipped_revision(void);

#endif
