/* Sum reductions across the work-items of a group. The order is fixed, so results are
 * reproducible. */
#ifndef HONE_BLAS_GROUP_SUM_H
#define HONE_BLAS_GROUP_SUM_H

#include "number.h"

/* The bound is a literal, as compilers may decide on unrolling before they inline. */
#define EACH_VALUE(i, count) UNROLLED for (int i = 0; i < 16; i++) if (i < (count))

/* A tree reduction within each team of `width` work-items (a power of two), whose ids are `gap`
 * apart. The member at `position` 0 receives its team's sums of the `count` values. The whole group
 * must call it, once. `room` is scratch for count * GROUP numbers. */
INLINE void fold(number *values, int count, int position, int width, int gap, LOCAL number *room) {
#if GROUP > 1
    const int id = (int)get_local_id(0);

    /* PoCL can lose the guards that follow a barrier which may be skipped. */
    for (int reach = (CPU ? GROUP : width) / 2; reach > 0; reach /= 2) {
        if (position >= reach && position < 2 * reach) {
            EACH_VALUE(i, count) {
                room[i * GROUP + id] = values[i];
            }
        }
        BARRIER();
        if (position < reach && reach < width) {
            EACH_VALUE(i, count) {
                values[i] = add(values[i], room[i * GROUP + id + reach * gap]);
            }
        }
    }
#endif
}

/* Problems that do not define SHUFFLES get 0 for it. */
#define SUMS_IN_WARPS (HAS_PTX && GROUP >= 32 && SHUFFLES)

#if SUMS_IN_WARPS
/* The value of the work-item in this warp whose id differs in the bits of `mask`. */
INLINE number traded(number mine, int mask) {
    union {
        number value;
        uint32_t words[NUMBER_BYTES / 4];
    } held;
    held.value = mine;
    UNROLLED
    for (int i = 0; i < NUMBER_BYTES / 4; i++) {
        asm volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;" : "+r"(held.words[i]) : "r"(mask));
    }
    return held.value;
}

INLINE number sum_in_warp(number mine, int width) {
    UNROLLED
    for (int reach = 16; reach > 0; reach /= 2) {
        if (reach < width) {
            mine = add(mine, traded(mine, reach));
        }
    }
    return mine;
}
#endif

/* As `fold`, for teams of adjacent work-items. Warp shuffles need no barrier, so a group that has
 * done its loads exits sooner. */
INLINE void fold_neighbours(number *values, int count, int width, LOCAL number *room) {
    const int id = (int)get_local_id(0), position = id & (width - 1);
#if SUMS_IN_WARPS
    const int warps = width / 32;
    EACH_VALUE(i, count) {
        values[i] = sum_in_warp(values[i], width);
        if (warps > 1 && id % 32 == 0) {
            room[i * GROUP + id / 32] = values[i];
        }
    }
    if (warps > 1) {
        BARRIER();
        EACH_VALUE(i, count) {
            if (position < 32) {
                values[i] = sum_in_warp(room[i * GROUP + id / 32 + (id & (warps - 1))], warps);
            }
        }
    }
#else
    fold(values, count, position, width, 1, room);
#endif
}

/* Where part `index` of `parts` begins, when `length` is cut at multiples of `step`. */
INLINE int64_t cut(int64_t length, int step, size_t index, size_t parts) {
    if (parts == 1) {
        return index == 0 ? 0 : length;
    }
    const uint64_t steps = (uint64_t)(length + step - 1) / step;
    const int64_t at = (int64_t)(steps == parts ? index : steps * index / parts) * step;
    return at < length ? at : length;
}

#endif
