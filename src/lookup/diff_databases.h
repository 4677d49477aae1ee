/* Finding where two databases would answer lookups differently. */
#ifndef LOOKUP_DIFF_DATABASES_H
#define LOOKUP_DIFF_DATABASES_H

#include "lookup/snapshot.h"

/* As snapshot_take, with one row for each query: what a lookup at that very size gets. A
 * portfolio is a row too, whose configuration is its summary. */
hone_status diff_take_snapshot(hone_db *db, const char *kernel, lookup_snapshot *table);

/* `before` or `after` is NULL where that database has no answer to the row's query. */
typedef hone_status (*diff_visitor)(const snapshot_row *row, const char *before, const char *after,
                                    void *context);

/* Visits each query that two such snapshots answer with different configurations. */
hone_status diff_snapshots(const lookup_snapshot *first, const lookup_snapshot *second,
                           diff_visitor visit, void *context);

#endif
