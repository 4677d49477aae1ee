/* The sizes that applications asked for and no result matched, kept for `hone tune --wanted`. */
#ifndef DB_WANTED_SIZES_H
#define DB_WANTED_SIZES_H

#include "db/store.h"

/* No string is NULL. Its key is all but the driver and the problem's file. */
typedef struct db_wanted {
    const char *kernel, *variant;
    shape size;
    device_identity device;
    const char *problem; /* problem_path; "" for a problem from memory, or a lookup by name */
} db_wanted;

/* A lookup calls this if settings_record_wanted, and it has no result of the device at the size. */
hone_status db_record_wanted(hone_db *db, const db_wanted *wanted);

/* Visits them by kernel, variant, device and size. They are copies, so the visitor may use the
 * database: it may tune one and clear it. */
typedef hone_status (*db_wanted_visitor)(const db_wanted *wanted, void *context);
hone_status db_visit_wanted(hone_db *db, db_wanted_visitor visit, void *context);

/* Removes one, or for NULL all. */
hone_status db_clear_wanted(hone_db *db, const db_wanted *wanted);

#endif
