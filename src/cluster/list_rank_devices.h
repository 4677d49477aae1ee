/* The processes that a run may use, and their devices. */
#ifndef CLUSTER_LIST_RANK_DEVICES_H
#define CLUSTER_LIST_RANK_DEVICES_H

#include "runner/server.h"
#include "runner/server_connection.h"

typedef struct cluster {
    rank_info *infos; /* by rank; this process is 0 */
    size_t count;
    rank_dialer dial;
    wire *replies;
} cluster;

/* Asks every rank what it has. One rank needs no dialer. Free it whatever the status. */
hone_status cluster_survey(size_t ranks, rank_dialer dial, cluster *found);
void cluster_free(cluster *found);

#endif
