/* A GPU's pack, for pack.h: 16 bytes, which a wide access needs aligned and whole. */
#ifndef HONE_BLAS_PACK_GPU_H
#define HONE_BLAS_PACK_GPU_H

/* NVIDIA's compilers break wide accesses up when they merge branches, so there they are written in
 * PTX. CACHE marks streamed data for early eviction. */
#if CACHE
#define STREAM_HINT ".cs"
#else
#define STREAM_HINT ""
#endif

/* A load through the read-only cache could be moved before AWAIT_TURN. */
#if HONE_OVERLAPS
#define REUSE_HINT ""
#else
#define REUSE_HINT ".nc"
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

typedef union pack {
    uint4 bits;
    element at[PACK];
} pack;

/* A pack's values, as arithmetic takes them. */
typedef struct numbers {
    number at[PACK];
} numbers;

INLINE bool is_aligned(GLOBAL const element *address) {
    return (size_t)address % sizeof(pack) == 0;
}

INLINE bool has_packed_columns(GLOBAL const element *matrix, int64_t leading) {
    return leading % PACK == 0 && is_aligned(matrix);
}

/* Whether `length` ends within none of the packs of the `count` elements from `start`. */
INLINE bool has_whole_packs(int64_t start, int count, int64_t length) {
    return length % PACK == 0 || start + count <= length;
}

INLINE pack zero_pack(void) {
    pack zeros;
    zeros.bits = MAKE_VECTOR(uint4, 0, 0, 0, 0);
    return zeros;
}

/* Elements outside the share are zero. Data that is read `again` is not written by the kernel. */
INLINE pack load_share(bool wide, bool again, GLOBAL const element *vector, int64_t increment,
                       share mine) {
    pack loaded = zero_pack();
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
        PTX_LOAD(REUSE_HINT, loaded, vector + mine.first, mine.left);
    } else {
        PTX_LOAD(STREAM_HINT, loaded, vector + mine.first, mine.left);
    }
#else
    if (holds(mine, 0)) {
        loaded.bits = LOAD_VECTOR(GLOBAL, uint4, vector + mine.first);
    }
#endif
    return loaded;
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
                 "@wanted st.global" STREAM_HINT ".v4.u32 [%4], {%0, %1, %2, %3}; }"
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

INLINE numbers all_of(number value) {
    numbers values;
    UNROLLED
    for (int i = 0; i < PACK; i++) {
        values.at[i] = value;
    }
    return values;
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

#endif
