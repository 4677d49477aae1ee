/* Timing rivals in turn, so that a change of clock speed or load meets them all alike. */
#ifndef PEERS_TURNS_H
#define PEERS_TURNS_H

#include "contest.h"

/* Sets the host's milliseconds for one call of each contender that has a player: the median of
 * `rounds` batches of about `batch_seconds`. */
hone_status time_in_turn(contender *all, size_t count, size_t rounds, double batch_seconds);

#endif
