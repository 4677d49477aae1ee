/* How the routines that memory bounds move their data: a work-item holds 16 bytes, a `pack`.
 *
 * `lanes` work-items share a run of lanes * PACK elements. If the run is `wide` (contiguous and
 * aligned), each takes neighbouring elements in one access. Otherwise each takes every lanes-th, so
 * that neighbouring work-items still touch neighbouring elements. */
#ifndef HONE_BLAS_PACK_H
#define HONE_BLAS_PACK_H

#include "number.h"

/* NVIDIA's compilers break wide accesses up when they merge branches, so there they are written in
 * PTX. CACHE is 0 for plain ones; 1 marks the data for early eviction, and 2 loads past the
 * first-level cache and asks memory for 256 bytes at a time. */
#if CACHE == 1
#define LOAD_HINT ".cs"
#define STORE_HINT ".cs"
#elif CACHE == 2
#define LOAD_HINT ".L1::no_allocate.L2::256B"
#define STORE_HINT ""
#else
#define LOAD_HINT ""
#define STORE_HINT ""
#endif

#define PTX_LOAD(hint, loaded, address, left)                                                      \
    do {                                                                                           \
        uint32_t x = 0, y = 0, z = 0, w = 0;                                                       \
        asm volatile("{ .reg .pred wanted; setp.gt.s32 wanted, %5, 0; "                            \
                     "@wanted ld.global" hint ".v4.u32 {%0, %1, %2, %3}, [%4]; }"                  \
                     : "+r"(x), "+r"(y), "+r"(z), "+r"(w)                                          \
                     : "l"((uint64_t)(address)), "r"(left));                                       \
        (loaded).bits = MAKE_VECTOR(uint4, x, y, z, w);                                            \
    } while (0)

/* A kernel keeps UNROLL wide runs in flight, and NARROW_RUNS of the others, which take more
 * registers. The loop's bound is a literal, as compilers may decide on unrolling before they
 * inline. */
#define RUNS(wide) ((wide) ? UNROLL : NARROW_RUNS)
#define EACH_RUN(u, wide) UNROLLED for (int u = 0; u < UNROLL; u++) if (u < RUNS(wide))

typedef union pack {
    uint4 bits;
    element at[PACK];
} pack;

/* A pack's values, as arithmetic takes them. */
typedef struct numbers {
    number at[PACK];
} numbers;

/* One work-item's elements of a run: first + i * gap, while i * gap < left. */
typedef struct share {
    int64_t first;
    int gap, left;
} share;

INLINE int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

INLINE bool is_aligned(GLOBAL const element *address) {
    return (size_t)address % sizeof(pack) == 0;
}

INLINE bool is_packed(GLOBAL const element *vector, int64_t increment) {
    return increment == 1 && is_aligned(vector);
}

INLINE bool has_packed_columns(GLOBAL const element *matrix, int64_t leading) {
    return leading % PACK == 0 && is_aligned(matrix);
}

/* Whether `length` ends within none of the packs of the `count` elements from `start`. */
INLINE bool has_whole_packs(int64_t start, int count, int64_t length) {
    return length % PACK == 0 || start + count <= length;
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

/* Elements outside the share are zero. Data that is read `again` is not written by the kernel. */
INLINE pack load_share(bool wide, bool again, GLOBAL const element *vector, int64_t increment,
                       share mine) {
    pack loaded;
    loaded.bits = MAKE_VECTOR(uint4, 0, 0, 0, 0);
    if (!wide) {
        UNROLLED
        for (int i = 0; i < PACK; i++) {
            const element zero = loaded.at[i];
            loaded.at[i] = holds(mine, i) ? vector[(mine.first + i * mine.gap) * increment] : zero;
        }
        return loaded;
    }
#if HAS_PTX
    if (again) {
        PTX_LOAD(".nc", loaded, vector + mine.first, mine.left);
    } else {
        PTX_LOAD(LOAD_HINT, loaded, vector + mine.first, mine.left);
    }
#else
    if (holds(mine, 0)) {
        loaded.bits = LOAD_VECTOR(GLOBAL, uint4, vector + mine.first);
    }
#endif
    return loaded;
}

INLINE pack load_reused(bool wide, GLOBAL const element *vector, int64_t increment, share mine) {
    return load_share(wide, true, vector, increment, mine);
}

INLINE pack load_once(bool wide, GLOBAL const element *vector, int64_t increment, share mine) {
    return load_share(wide, false, vector, increment, mine);
}

INLINE void store(bool wide, GLOBAL element *vector, int64_t increment, share mine, pack stored) {
    if (!wide) {
        UNROLLED
        for (int i = 0; i < PACK; i++) {
            if (holds(mine, i)) {
                vector[(mine.first + i * mine.gap) * increment] = stored.at[i];
            }
        }
        return;
    }
#if HAS_PTX
    const uint32_t x = stored.bits.x, y = stored.bits.y, z = stored.bits.z, w = stored.bits.w;
    asm volatile("{ .reg .pred wanted; setp.gt.s32 wanted, %5, 0; "
                 "@wanted st.global" STORE_HINT ".v4.u32 [%4], {%0, %1, %2, %3}; }"
                 :
                 : "r"(x), "r"(y), "r"(z), "r"(w), "l"((uint64_t)(vector + mine.first)),
                   "r"(mine.left)
                 : "memory");
#else
    if (holds(mine, 0)) {
        STORE_VECTOR(GLOBAL, uint4, vector + mine.first, stored.bits);
    }
#endif
}

/* A CPU converts eight halves in one instruction. */
#if PRECISION == 16 && CPU
INLINE numbers widen_pack(pack stored) {
    numbers values;
    vstore8(vload_half8(0, (const half *)&stored), 0, values.at);
    return values;
}

INLINE pack narrow_pack(numbers values) {
    pack stored;
    vstore_half8(vload8(0, values.at), 0, (half *)&stored);
    return stored;
}
#else
INLINE numbers widen_pack(pack stored) {
    numbers values;
    UNROLLED
    for (int i = 0; i < PACK; i++) {
        values.at[i] = widen(stored.at[i]);
    }
    return values;
}

INLINE pack narrow_pack(numbers values) {
    pack stored;
    UNROLLED
    for (int i = 0; i < PACK; i++) {
        stored.at[i] = narrow(values.at[i]);
    }
    return stored;
}
#endif

INLINE numbers all_of(number value) {
    numbers values;
    UNROLLED
    for (int i = 0; i < PACK; i++) {
        values.at[i] = value;
    }
    return values;
}

INLINE number conjugate_if(bool wanted, number x) {
    return wanted ? conjugate(x) : x;
}

INLINE numbers conjugate_all_if(bool wanted, numbers values) {
    UNROLLED
    for (int i = 0; i < PACK; i++) {
        values.at[i] = conjugate_if(wanted, values.at[i]);
    }
    return values;
}

INLINE numbers multiply_all(number factor, numbers values) {
    UNROLLED
    for (int i = 0; i < PACK; i++) {
        values.at[i] = multiply(factor, values.at[i]);
    }
    return values;
}

INLINE numbers multiply_add_all(numbers x, numbers y, numbers sums) {
    UNROLLED
    for (int i = 0; i < PACK; i++) {
        sums.at[i] = multiply_add(x.at[i], y.at[i], sums.at[i]);
    }
    return sums;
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
