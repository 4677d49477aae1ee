/* The records that an export holds. */
#ifndef LOOKUP_RECORDS_TO_EXPORT_H
#define LOOKUP_RECORDS_TO_EXPORT_H

#include "db/bulk.h"
#include "db/prune.h"

/* db_visit_all for the series that pass the filter. With `winners_only` it keeps what lookups need,
 * for shipping: portfolios, winners, confirmed finalists, wrong results, and each device's record
 * of the configurations that are defaults at its size. */
hone_status selection_visit(hone_db *db, const db_filter *filter, bool winners_only,
                            db_series_visitor visit, void *context);

#endif
