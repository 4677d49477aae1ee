/* Inputs that share memory with an output. CLBlast often works on copies, so programs do that. */
#ifndef COMPAT_CLBLAST_OVERLAP_H
#define COMPAT_CLBLAST_OVERLAP_H

#include "compat/clblast/call.h"

/* `lines` runs of `line` bytes, `step` apart. */
typedef struct clblast_region {
    int64_t start, line, lines, step;
} clblast_region;

/* Exact where either is one run or their steps are equal; else true if their spans meet. */
bool clblast_regions_meet(clblast_region a, clblast_region b);

/* Gives each such input of a checked call a buffer with a copy. `batch` may be NULL. */
hone_status clblast_separate_inputs(hone_queue *queue, compat_call *call,
                                    const clblast_batch *batch);

#endif
