/* The program `hone`. */
#include "cli/mpi_ranks.h"

int main(int count, char **words) {
    return ranks_main(&cli_root, count, words);
}
