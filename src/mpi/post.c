#include "mpi/post.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct parcel {
    struct parcel *next;
    MPI_Request request;
    int rank;
    char content[];
} parcel;

static parcel *outgoing;
static size_t *under_way; /* to each rank */
static letter incoming;
static MPI_Request receiving;
static bool listening;

void post_abort(int status) {
    MPI_Abort(MPI_COMM_WORLD, status);
    _Exit(status);
}

void *post_allocate(size_t bytes) {
    void *made = calloc(1, bytes);
    if (!made) {
        fputs("hone: out of memory\n", stderr);
        post_abort(1);
    }
    return made;
}

void post_open(int *rank, int *size) {
    /* The caller sleeps between its questions. Yielding in each too would only make it late. */
    setenv("OMPI_MCA_mpi_yield_when_idle", "0", 0);
    int provided = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, rank);
    MPI_Comm_size(MPI_COMM_WORLD, size);
    under_way = post_allocate((size_t)*size * sizeof *under_way);
}

/* The analyser wants MPI_Wait, and does not know that MPI_Test completes a request too. */
/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker) */
void post_send(int rank, const letter *sent) {
    const size_t bytes = offsetof(letter, data) + sent->bytes;
    parcel *packed = post_allocate(sizeof *packed + bytes);
    memcpy(packed->content, sent, bytes);
    packed->rank = rank;
    packed->next = outgoing;
    outgoing = packed;
    under_way[rank]++;
    MPI_Isend(packed->content, (int)bytes, MPI_BYTE, rank, 0, MPI_COMM_WORLD, &packed->request);
}

bool post_progress(void) {
    bool any = false;
    for (parcel **link = &outgoing; *link;) {
        parcel *packed = *link;
        int delivered = 0;
        MPI_Test(&packed->request, &delivered, MPI_STATUS_IGNORE);
        if (delivered) {
            *link = packed->next;
            under_way[packed->rank]--;
            free(packed);
            any = true;
        } else {
            link = &packed->next;
        }
    }
    return any;
}

size_t post_under_way(int rank) {
    return under_way[rank];
}

const letter *post_receive(int *rank) {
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

void post_close(void) {
    if (listening) {
        MPI_Cancel(&receiving);
        MPI_Request_free(&receiving);
    }
    MPI_Finalize();
    free(under_way);
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */
