/* hone-mpi.so, the only code that links MPI. It carries local sockets from rank 0 to the others.
 * The command loads it when it finds itself started by mpirun or srun. */
#ifndef MPI_RELAY_H
#define MPI_RELAY_H

#include <stdbool.h>

/* The number is raised with any change to the table. */
#define RELAY_SYMBOL "hone_mpi_relay_1"

typedef struct mpi_relay {
    /* Sets errno if it fails. */
    bool (*start)(int *rank, int *size);

    /* On rank 0, from any thread: a new socket, whose other end that rank accepts, or -1. Both ends
     * see it closed if a rank falls silent. */
    int (*dial)(int rank);

    /* On the others: the next socket, or -1 once rank 0 has finished or fallen silent. */
    int (*accept)(void);

    /* Rank 0 gives the exit status, and all return it. */
    int (*finish)(int status);
} mpi_relay;

#endif
