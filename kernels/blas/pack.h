/* Vectorised loads and stores for the memory-bound routines. A `pack` is the PACK elements that a
 * work-item holds at once.
 *
 * `lanes` work-items share a run of lanes * PACK elements. If the run is `wide` (contiguous and
 * aligned), each takes adjacent elements in one vector access. Otherwise each takes every lanes-th
 * element, so that the accesses still coalesce. */
#ifndef HONE_BLAS_PACK_H
#define HONE_BLAS_PACK_H

#include "number.h"

#include <hone/overlap.h>

/* A kernel keeps UNROLL wide runs in flight, and NARROW_RUNS of the others, which take more
 * registers. The loop's bound is a literal, as compilers may decide on unrolling before they
 * inline. */
#define RUNS(wide) ((wide) ? UNROLL : NARROW_RUNS)
#define EACH_RUN(u, wide) UNROLLED for (int u = 0; u < UNROLL; u++) if (u < RUNS(wide))

/* One work-item's elements of a run: first + i * gap, while i * gap < left. */
typedef struct share {
    int64_t first;
    int gap, left;
} share;

INLINE int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

INLINE share further(share mine, int elements) {
    mine.first += elements;
    mine.left -= elements;
    return mine;
}

INLINE share share_of(bool wide, int64_t start, int lane, int lanes, int64_t length) {
    share mine;
    mine.first = start;
    mine.gap = wide ? 1 : lanes;
    mine.left = start < length ? (int)least(length - start, 1 << 30) : 0;
    return further(mine, wide ? lane * PACK : lane);
}

INLINE share only_if(bool wanted, share mine) {
    mine.left = wanted ? mine.left : 0;
    return mine;
}

INLINE bool holds(share mine, int i) {
    return i * mine.gap < mine.left;
}

INLINE number conjugate_if(bool wanted, number x) {
    return wanted ? conjugate(x) : x;
}

#if CPU && defined(HONE_RUSTICL)
/* With all of these inlined, llvmpipe takes minutes to compile a kernel. */
#pragma push_macro("INLINE")
#undef INLINE
#define INLINE static inline
#include "pack_cpu.h"
#pragma pop_macro("INLINE")
#elif CPU
#include "pack_cpu.h"
#else
#include "pack_gpu.h"
#endif

INLINE bool is_packed(GLOBAL const element *vector, int64_t increment) {
    return increment == 1 && is_aligned(vector);
}

INLINE pack load_reused(bool wide, GLOBAL const element *vector, int64_t increment, share mine) {
    return load_share(wide, true, vector, increment, mine);
}

INLINE pack load_once(bool wide, GLOBAL const element *vector, int64_t increment, share mine) {
    return load_share(wide, false, vector, increment, mine);
}

INLINE number sum_of(numbers values) {
    number sum = values.at[0];
    UNROLLED
    for (int i = 1; i < PACK; i++) {
        sum = add(sum, values.at[i]);
    }
    return sum;
}

INLINE bool is_one(number x) {
    return is_zero(add(x, make_number(-1, 0)));
}

#endif
