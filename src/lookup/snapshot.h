/* Everything that lookups by kernel name would answer, as a table. */
#ifndef LOOKUP_SNAPSHOT_H
#define LOOKUP_SNAPSHOT_H

#include "db/device_key.h"
#include "db/store.h"
#include "lookup/exclusions.h"

/* To answer as the library does, for a kernel, variant, size and device (whose back end may be
 * unknown, and whose driver is), take the rows of that kernel and variant and the first level that
 * has a match, leaving out `exact_only` rows of another size. Keys are those of device_key.h, and
 * distances those of distance.h.
 *
 * A row is of another back end if both are known and differ. It is stale if it says so, or the
 * asked back end is known and is not the row's.
 *
 * device   Rows with device_keys_same_hardware. The least of, in this order: size_distance with its
 *          staleness; 2 if the name is not spelled as asked, plus 1 if the architecture keys
 *          differ; stale; of another back end; `precedence`. Without any, the same among the rows
 *          of the device's cut_name.
 * others   Rows with the asked device's device_keys_scope at that level. The least size_distance
 * with `stale` false; then the least `precedence`.
 *
 * The size is exact if it is the row's. A lookup that names no size also takes the `exact_only`
 * rows that were never found wrong. */
typedef struct snapshot_row {
    const char *kernel, *variant;

    /* At the device level as spelled. For a default, the keys that make its scope, and "" for the
     * rest; but the back end is the one it was measured with. The driver is always "". */
    device_identity device;
    shape size;
    hone_match level;

    /* Its configuration is known to be right at this size only. A row without this mark may follow,
     * for the neighbouring sizes. */
    bool exact_only;

    bool stale; /* imported, or not of the latest tuned source */
    const char *config;
    size_t precedence; /* distinct among the rows of a kernel, variant and level */
    size_t first_exclusion, exclusion_count; /* from snapshot_take_with_fallbacks only */
} snapshot_row;

typedef struct lookup_snapshot {
    snapshot_row *rows; /* sorted by snapshot_row_compare */
    size_t count, capacity;
    arena pool;
    exclusion_list exclusions;
} lookup_snapshot;

/* Fills a table that starts as {0}, for one kernel or for NULL all. Free it whatever the status. */
hone_status snapshot_take(hone_db *db, const char *kernel, bool with_shipped,
                          lookup_snapshot *table);

/* snapshot_take judges wrong results as each row's own device would. This table is exact for any
 * device: in place of `exact_only` rows, a query has a row for each configuration that it may
 * fall back on, and a row is left out where one of its exclusions applies. It has the shipped
 * results too. */
hone_status snapshot_take_with_fallbacks(hone_db *db, const char *kernel, lookup_snapshot *table);

void snapshot_free(lookup_snapshot *table);

/* By kernel, variant, level, device, size and exact_only: 0 for rows that answer one query. */
int snapshot_row_compare(const snapshot_row *a, const snapshot_row *b);

#endif
