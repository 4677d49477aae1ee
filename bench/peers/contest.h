/* One task on the same random data for several contenders, whose results are checked. */
#ifndef PEERS_CONTEST_H
#define PEERS_CONTEST_H

#include "peers.h"

#include <complex.h>

enum {
    CONTEST_SAMPLES = 200
};

/* Each operand repeats a short random block, so the host holds little and the device fills fast. */
typedef struct contest {
    blas_task task;
    size_t operand_count, elements[3], sample_count;
    void *blocks[3];
    double complex *values[3];       /* the first two blocks widened, and a solved column */
    size_t sampled[CONTEST_SAMPLES]; /* positions in the output */
    double complex right[CONTEST_SAMPLES];
} contest;

hone_status contest_create(const blas_task *task, contest *created);
void contest_free(contest *freed);

/* A GEMM on the starts of the operands of `whole`, another GEMM of that precision. It borrows their
 * blocks, and is not freed. */
void contest_share(const contest *whole, const blas_task *task, size_t sample_count, contest *part);

typedef struct contender {
    peer *player;
    const contest *held;
    task_operands operands;
    double error; /* relative, over the samples, against sums in double precision */
    double ms;    /* set by time_in_turn */
} contender;

/* Prepares the player, fills operands for it, makes one call and checks its result:
 * HONE_ERROR_NO_RESULT if that is wrong. Call contender_leave whatever the status. */
hone_status contender_enter(const contest *held, peer *player, contender *entered);
void contender_leave(contender *left);

/* The same in two steps, so that operands are filled once for many contests that share them. */
hone_status contender_fill(const contest *held, peer *player, contender *filled);
hone_status contender_enter_shared(const contest *part, contender *filled);

/* Makes `calls` calls, and waits for them. */
hone_status contender_work(void *entered, size_t calls);

#endif
