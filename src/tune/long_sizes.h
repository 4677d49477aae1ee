/* Sizes at which a 16-bit index overflows. Awkward sizes stay near the tuned one, since a kernel
 * may take far longer at a larger one. So these are checked when a program first asks for one. */
#ifndef TUNE_LONG_SIZES_H
#define TUNE_LONG_SIZES_H

#include "problem/problem.h"

enum {
    LONG_PRODUCT = 1 << SHAPE_MAX_RANK
};

/* A bit for each extent, and LONG_PRODUCT for their product, that is too long for 16 bits at the
 * asked size and was not at the checked one. */
unsigned long_extents(const hone_problem *problem, const shape *checked, const shape *asked);

/* A small size at which those overflow, with or without a sign. Its extents are multiples of the
 * step, which may be of rank 0. */
shape long_size(const hone_problem *problem, unsigned extents, const shape *asked,
                const shape *step);

#endif
