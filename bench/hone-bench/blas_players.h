/* Hone's BLAS and its peers, as the contenders of a run. */
#ifndef HONE_BENCH_BLAS_PLAYERS_H
#define HONE_BENCH_BLAS_PLAYERS_H

#include "bench.h"
#include "peers/contest.h"

enum {
    HONE,
    LAUNCH, /* the axpy kernel that Hone has just used, to show what a call costs beyond that */
    CUBLAS,
    CLBLAST,
    OPENBLAS,
    PLAYERS,
    FIRST_PEER = CUBLAS
};

/* Its handle is a hone_blas. */
extern const peer_library player_hone;
extern const peer_library *const player_libraries[PLAYERS];

/* `players` starts as zeros, and one that is left out keeps no library. --with and --without
 * overrule `with_clblast`. Close them whatever the status. */
hone_status players_open(const bench_run *run, bool with_clblast, peer players[PLAYERS]);
void players_close(peer players[PLAYERS]);

/* Of Hone's last call. */
const hone_plan *players_latest_plan(const contender entered[PLAYERS]);

/* The row of contenders that have just been timed. */
bench_row players_row(const char *name, const contender entered[PLAYERS]);

#endif
