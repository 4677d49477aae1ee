/* `hone tune` under mpirun or srun: rank 0 runs the command, and the others serve it. */
#ifndef CLI_MPI_RANKS_H
#define CLI_MPI_RANKS_H

#include "cli/cli.h"
#include "cluster/list_rank_devices.h"

/* cli_main, with the ranks joined around it where that applies. */
int ranks_main(const cli_command *root, int count, char **words);

/* Whether there are other ranks. */
bool ranks_are_many(void);

/* This process and any other ranks, surveyed at the first call. */
hone_status ranks_cluster(const cluster **found);

#endif
