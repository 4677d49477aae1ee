#include "cluster/list_rank_devices.h"

#include <stdlib.h>
#include <string.h>

static hone_status request_description(server_connection *peer, int rank, rank_dialer dial) {
    TRY(server_connection_open(peer, rank, dial));
    wire request = {0};
    wire_server_kind(&request, SERVER_DESCRIBE);
    return server_connection_send(peer, &request);
}

static hone_status receive_description(const server_connection *peer, wire *reply,
                                       rank_info *described) {
    TRY(wire_receive(peer->socket, reply));
    if (wire_server_kind(reply, 0) != SERVER_DESCRIBE) {
        return wire_take_failure(reply);
    }
    const char *version = NULL;
    wire_string(reply, &version);
    if (strcmp(version, protocol_version()) != 0) {
        return FAIL(HONE_ERROR_SYSTEM, "it runs Hone %s, and rank 0 runs %s", version,
                    protocol_version());
    }
    wire_rank_info(reply, described);
    return wire_status(reply);
}

/* All load their drivers at once. */
static hone_status survey(cluster *found, server_connection *peers) {
    for (size_t rank = 1; rank < found->count; rank++) {
        TRY(request_description(&peers[rank], (int)rank, found->dial));
    }
    TRY(rank_info_describe(&found->replies[0].pool, &found->infos[0]));
    for (size_t rank = 1; rank < found->count; rank++) {
        TRY_WITHIN(receive_description(&peers[rank], &found->replies[rank], &found->infos[rank]),
                   "rank %zu", rank);
    }
    return HONE_OK;
}

hone_status cluster_survey(size_t ranks, rank_dialer dial, cluster *found) {
    *found = (cluster){calloc(ranks, sizeof(rank_info)), ranks, dial, calloc(ranks, sizeof(wire))};
    server_connection *peers = calloc(ranks, sizeof *peers);
    const hone_status status =
        found->infos && found->replies && peers ? survey(found, peers) : FAIL_MEMORY();
    for (size_t rank = 0; peers && rank < ranks; rank++) {
        server_connection_close(&peers[rank]);
    }
    free(peers);
    return status;
}

void cluster_free(cluster *found) {
    for (size_t rank = 0; found->replies && rank < found->count; rank++) {
        wire_free(&found->replies[rank]);
    }
    free(found->replies);
    free(found->infos);
    *found = (cluster){0};
}
