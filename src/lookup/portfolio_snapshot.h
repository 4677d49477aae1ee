/* A kernel's portfolios with their members' exclusions, as data for the generated C header. */
#ifndef LOOKUP_PORTFOLIO_SNAPSHOT_H
#define LOOKUP_PORTFOLIO_SNAPSHOT_H

#include "lookup/snapshot.h"
#include "select/portfolio.h"

/* Of the portfolios of a size's class that serve a device at their level, a query takes the least
 * of, in this order: `standing`; of another back end; the level; not spelled as asked; and the
 * order of the visits. */
typedef struct portfolio_snapshot {
    const portfolio *folio;
    int standing; /* 2 if it is unchecked, and 1 more if it is not of the latest source */

    /* A row for each member at the device's level, and one at its architecture's. A row's size is
     * the member's size step; a member whose `config` is NULL never answers. */
    snapshot_row rows[2][PORTFOLIO_MAX_MEMBERS];
    size_t levels;
    exclusion_list exclusions;
} portfolio_snapshot;

/* The user's and the shipped ones, of all variants. The visitor must not use the database. */
typedef hone_status (*portfolio_snapshot_visitor)(const portfolio_snapshot *one, void *context);
hone_status portfolio_snapshot_visit(hone_db *db, const char *kernel,
                                     portfolio_snapshot_visitor visit, void *context);

#endif
