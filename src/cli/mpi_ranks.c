#include "cli/mpi_ranks.h"

#include "base/array.h"
#include "base/settings.h"
#include "cli/find_module.h"
#include "mpi/relay.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    GRACE_SECONDS = 5
};

#define ALONE_ADVICE "HONE_MPI=0 lets each process tune by itself"

static const mpi_relay *relay;
static int world_size = 1;
static cluster surveyed;

bool ranks_are_many(void) {
    return world_size > 1;
}

hone_status ranks_cluster(const cluster **found) {
    *found = &surveyed;
    const hone_status status =
        surveyed.infos ? HONE_OK
                       : cluster_survey((size_t)world_size, relay ? relay->dial : NULL, &surveyed);
    if (status != HONE_OK) {
        cluster_free(&surveyed);
    }
    return status;
}

static hone_status load_relay(void) {
    char *path = find_module("hone-mpi.so");
    if (!path) {
        return FAIL(HONE_ERROR_SYSTEM,
                    "this Hone has no hone-mpi.so; install libopenmpi-dev and build again");
    }
    /* MPI's own plug-ins need its symbols. */
    void *module = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    free(path);
    relay = module ? dlsym(module, RELAY_SYMBOL) : NULL;
    return relay ? HONE_OK : FAIL(HONE_ERROR_SYSTEM, "cannot load MPI: %s", dlerror());
}

static hone_status join_ranks(const launch_place *launched, int *rank) {
    TRY(load_relay());
    if (!relay->start(rank, &world_size)) {
        return FAIL(HONE_ERROR_SYSTEM, "cannot start MPI: %s", strerror(errno));
    }
    if (world_size != launched->size) {
        relay->finish(0);
        return FAIL(HONE_ERROR_SYSTEM,
                    "MPI sees %d of them; use the mpirun of the MPI that Hone was built with, or "
                    "srun --mpi=pmix",
                    world_size);
    }
    return HONE_OK;
}

/* A launcher signals every rank. Rank 0 then collects what has finished, and ends the others. */
static void exit_after_grace(int signal_number) {
    if (signal_number == SIGALRM) {
        _exit(130);
    }
    alarm(GRACE_SECONDS);
}

static void *serve_one(void *socket) {
    server_run((int)(intptr_t)socket, false);
    return NULL;
}

static void serve(void) {
    static const int signals[] = {SIGINT, SIGTERM, SIGALRM};
    /* Drivers attach signal stacks and handlers to the thread that loads them, so it must last. */
    hone_device_count();
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        sigaction(signals[i],
                  &(struct sigaction){.sa_handler = exit_after_grace, .sa_flags = SA_RESTART},
                  NULL);
    }
    for (int socket = 0; (socket = relay->accept()) >= 0;) {
        pthread_t thread;
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        if (pthread_create(&thread, NULL, serve_one, (void *)(intptr_t)socket) == 0) {
            pthread_detach(thread);
        } else {
            close(socket);
        }
    }
}

int ranks_main(const cli_command *root, int count, char **words) {
    const launch_place launched = settings_launch_place();
    const char *command = cli_command_word(count - 1, words + 1);
    const bool together = launched.size > 1 && command && strcmp(command, "tune") == 0;
    int rank = 0;
    if (together && join_ranks(&launched, &rank) != HONE_OK) {
        /* Any rank may be the only one to fail, and the first to exit ends the others. */
        if (launched.rank > 0) {
            sleep(2);
        }
        fprintf(stderr, "hone: started as rank %d of %d, but %s (" ALONE_ADVICE ")\n",
                launched.rank, launched.size, hone_error_message());
        return 1;
    }
    int status = 0;
    if (rank == 0) {
        status = cli_main(root, count, words);
    } else {
        serve();
    }
    cluster_free(&surveyed);
    return together ? relay->finish(status) : status;
}
