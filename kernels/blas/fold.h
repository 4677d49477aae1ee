/* Sums across the work-items of a group, always in the same order. */
#ifndef HONE_BLAS_FOLD_H
#define HONE_BLAS_FOLD_H

#include "number.h"

#define MOST_FOLDED 16

/* The group is made of teams of `width` work-items (a power of two), whose ids are `gap` apart.
 * The member at `position` 0 receives its team's totals of the `count` values. All of the group
 * must call it, once, with count * GROUP numbers of room. */
INLINE void fold(number *values, int count, int position, int width, int gap, LOCAL number *room) {
#if GROUP > 1
    const int id = (int)get_local_id(0);

    /* PoCL can lose the guards that follow a barrier which may be skipped. */
    for (int reach = (CPU ? GROUP : width) / 2; reach > 0; reach /= 2) {
        if (position >= reach && position < 2 * reach) {
            UNROLLED
            for (int i = 0; i < MOST_FOLDED; i++) {
                if (i < count) {
                    room[i * GROUP + id] = values[i];
                }
            }
        }
        BARRIER();
        if (position < reach && reach < width) {
            UNROLLED
            for (int i = 0; i < MOST_FOLDED; i++) {
                if (i < count) {
                    values[i] = add(values[i], room[i * GROUP + id + reach * gap]);
                }
            }
        }
    }
#endif
}

/* Where part `index` of `parts` begins, when `length` is cut at multiples of `step`. */
INLINE int64_t cut(int64_t length, int step, size_t index, size_t parts) {
    if (parts == 1) {
        return index == 0 ? 0 : length;
    }
    const int64_t at = (int64_t)((uint64_t)(length + step - 1) / step * index / parts) * step;
    return at < length ? at : length;
}

#endif
