#include "cluster/cluster.h"

#include <stdlib.h>
#include <string.h>

static hone_status ask(server_link *line, int rank, rank_dialer dial) {
    TRY(link_open(line, rank, dial));
    wire request = {0};
    wire_word(&request, SERVER_DESCRIBE);
    return link_post(line, &request);
}

static hone_status hear(const server_link *line, wire *reply, site *described) {
    TRY(wire_receive(line->socket, reply));
    if (wire_word(reply, 0) != SERVER_DESCRIBE) {
        return wire_take_failure(reply);
    }
    const char *version = NULL;
    wire_string(reply, &version);
    if (strcmp(version, protocol_version()) != 0) {
        return FAIL(HONE_ERROR_SYSTEM, "it runs Hone %s, and rank 0 runs %s", version,
                    protocol_version());
    }
    wire_site(reply, described);
    return wire_status(reply);
}

/* All load their drivers at once. */
static hone_status survey(cluster *found, server_link *lines) {
    for (size_t rank = 1; rank < found->count; rank++) {
        TRY(ask(&lines[rank], (int)rank, found->dial));
    }
    TRY(site_describe(&found->replies[0].pool, &found->sites[0]));
    for (size_t rank = 1; rank < found->count; rank++) {
        const hone_status status = hear(&lines[rank], &found->replies[rank], &found->sites[rank]);
        if (status != HONE_OK) {
            return FAIL_WITHIN(status, "rank %zu", rank);
        }
    }
    return HONE_OK;
}

hone_status cluster_survey(size_t ranks, rank_dialer dial, cluster *found) {
    *found = (cluster){calloc(ranks, sizeof(site)), ranks, dial, calloc(ranks, sizeof(wire))};
    server_link *lines = calloc(ranks, sizeof *lines);
    const hone_status status =
        found->sites && found->replies && lines ? survey(found, lines) : FAIL_MEMORY();
    for (size_t rank = 0; lines && rank < ranks; rank++) {
        link_close(&lines[rank]);
    }
    free(lines);
    return status;
}

void cluster_free(cluster *found) {
    for (size_t rank = 0; found->replies && rank < found->count; rank++) {
        wire_free(&found->replies[rank]);
    }
    free(found->replies);
    free(found->sites);
    *found = (cluster){0};
}
