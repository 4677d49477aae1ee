#include "mpi/transport.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct pending_send {
    struct pending_send *next;
    MPI_Request request;
    int rank;
    char content[];
} pending_send;

static pending_send *outgoing;
static size_t *in_flight; /* to each rank */
static packet incoming;
static MPI_Request receiving;
static bool listening;

void transport_abort(int status) {
    MPI_Abort(MPI_COMM_WORLD, status);
    _Exit(status);
}

void *transport_allocate(size_t bytes) {
    void *made = calloc(1, bytes);
    if (!made) {
        fputs("hone: out of memory\n", stderr);
        transport_abort(1);
    }
    return made;
}

void transport_open(int *rank, int *size) {
    /* The caller sleeps between its questions. Yielding in each too would only make it late. */
    setenv("OMPI_MCA_mpi_yield_when_idle", "0", 0);
    int provided = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, rank);
    MPI_Comm_size(MPI_COMM_WORLD, size);
    in_flight = transport_allocate((size_t)*size * sizeof *in_flight);
}

/* The analyser wants MPI_Wait, and does not know that MPI_Test completes a request too. */
/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker) */
void transport_send(int rank, const packet *sent) {
    const size_t bytes = offsetof(packet, data) + sent->bytes;
    pending_send *pending = transport_allocate(sizeof *pending + bytes);
    memcpy(pending->content, sent, bytes);
    pending->rank = rank;
    pending->next = outgoing;
    outgoing = pending;
    in_flight[rank]++;
    MPI_Isend(pending->content, (int)bytes, MPI_BYTE, rank, 0, MPI_COMM_WORLD, &pending->request);
}

bool transport_progress(void) {
    bool any = false;
    for (pending_send **link = &outgoing; *link;) {
        pending_send *pending = *link;
        int delivered = 0;
        MPI_Test(&pending->request, &delivered, MPI_STATUS_IGNORE);
        if (delivered) {
            *link = pending->next;
            in_flight[pending->rank]--;
            free(pending);
            any = true;
        } else {
            link = &pending->next;
        }
    }
    return any;
}

size_t transport_in_flight(int rank) {
    return in_flight[rank];
}

const packet *transport_receive(int *rank) {
    if (!listening) {
        MPI_Irecv(&incoming, sizeof incoming, MPI_BYTE, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD,
                  &receiving);
    }
    int arrived = 0;
    MPI_Status status = {0};
    MPI_Test(&receiving, &arrived, &status);
    listening = !arrived;
    *rank = status.MPI_SOURCE;
    return arrived ? &incoming : NULL;
}

void transport_close(void) {
    if (listening) {
        MPI_Cancel(&receiving);
        MPI_Request_free(&receiving);
    }
    MPI_Finalize();
    free(in_flight);
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */
