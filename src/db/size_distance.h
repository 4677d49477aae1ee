/* How far apart two problem sizes are. */
#ifndef DB_SIZE_DISTANCE_H
#define DB_SIZE_DISTANCE_H

#include "base/shape.h"

/* Lengths are whole numbers of this share of a doubling, so that ties are exact. */
enum {
    DISTANCE_DOUBLING = 1000000
};

/* The sum of log2 of the extents, an extent of 0 counting as 1. */
int64_t size_volume(const shape *size);

/* In doublings, before rounding with llround(x * DISTANCE_DOUBLING):
 * - equal sizes: 0, whatever `stale` is;
 * - the same rank: the Euclidean distance between log2 of the extents;
 * - no size asked: 2000 less the stored volume, so that the largest is nearest;
 * - no size stored: 3000;
 * - other ranks: 1000 and the difference of the volumes.
 * Unequal sizes then get 1 more, and DISTANCE_DOUBLING more if `stale`. */
int64_t size_distance(const shape *asked, const shape *stored, bool stale);

#endif
