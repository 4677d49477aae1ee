/* A contest's random operands, and what samples of its output should be. */
#ifndef PEERS_ANSWER_H
#define PEERS_ANSWER_H

#include "contest.h"

#include "problem/element_type.h"

/* The lengths of the operands' blocks. */
extern const size_t answer_periods[3];

element_type answer_type(hone_precision precision);
double complex answer_number_at(element_type type, const void *data, size_t index);

/* Fills the contest's blocks, which are allocated, and its samples. */
hone_status answer_draw(contest *held);

/* Only the samples. */
void answer_draw_samples(contest *held, size_t count);

/* A triangular A has this diagonal and small elements beside it, so that calls which work in place
 * can be repeated without overflow. */
static inline double answer_diagonal(size_t i) {
    return i % 3 ? 1 : -1;
}

/* What amax compares, for an index that may be out of range. */
double answer_magnitude(const contest *held, size_t index);

#endif
