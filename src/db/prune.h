/* Removing results. */
#ifndef DB_PRUNE_H
#define DB_PRUNE_H

#include "db/store.h"

/* A series must meet all that is given. NULL is anything. */
typedef struct db_filter {
    const char *kernel, *variant;
    const char *device, *architecture; /* matched after normalisation */
    const char *source;                /* the current fingerprint, for `only_stale` */
} db_filter;

bool db_filter_passes(const db_filter *filter, const db_series *series);

typedef struct db_prune_counts {
    size_t series, records;
} db_prune_counts;

/* With `only_stale`, removes just what Hone measured with a driver that the device has since been
 * tuned without, or with an old source: any but the filter's, else one that is the latest neither
 * of the kernel nor on that device. Wrong results of a source that is not old stay. Defaults are
 * computed again, and a source's own default goes if it rested only on what was removed. */
hone_status db_prune(hone_db *db, const db_filter *filter, bool only_stale, bool dry_run,
                     db_prune_counts *counts);

#endif
