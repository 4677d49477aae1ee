/* A CPU's pack, for pack.h: 64 bytes of numbers in one of OpenCL's vectors, at any address. */
#ifndef HONE_BLAS_PACK_CPU_H
#define HONE_BLAS_PACK_CPU_H

/* With the swizzles that complex products need. */
#if PRECISION == 64 || PRECISION == 6464
typedef double8 reals;
#define SWAPPED s10325476
#define REAL_PARTS s00224466
#define IMAGINARY_PARTS s11335577
#else
typedef float16 reals;
#define SWAPPED s1032547698badcfe
#define REAL_PARTS s0022446688aaccee
#define IMAGINARY_PARTS s1133557799bbddff
#endif

#if PRECISION == 16
typedef ushort16 stored_vector;
#else
typedef reals stored_vector;
#endif

/* One access at any address, where PoCL splits vload16 and vstore16 into several. */
typedef struct __attribute__((packed)) unaligned {
    stored_vector bits;
} unaligned;

typedef union pack {
    stored_vector bits;
    element at[PACK];
} pack;

typedef union numbers {
    reals parts;
    number at[PACK];
} numbers;

INLINE bool is_aligned(GLOBAL const element *address) {
    return true;
}

INLINE bool has_packed_columns(GLOBAL const element *matrix, int64_t leading) {
    return true;
}

INLINE bool has_whole_packs(int64_t start, int count, int64_t length) {
    return true;
}

INLINE pack zero_pack(void) {
    pack zeros;
    zeros.bits = 0;
    return zeros;
}

/* These two are rare, and stay out of line so that kernels compile quickly. */
static __attribute__((noinline)) void gather(GLOBAL const element *vector, int64_t increment,
                                             int gap, int left, element *gathered) {
    HONE_UNROLL(1)
    for (int i = 0; i < PACK && i * gap < left; i++) {
        gathered[i] = vector[i * gap * increment];
    }
}

static __attribute__((noinline)) void scatter(GLOBAL element *vector, int64_t increment, int gap,
                                              int left, const element *scattered) {
    HONE_UNROLL(1)
    for (int i = 0; i < PACK && i * gap < left; i++) {
        vector[i * gap * increment] = scattered[i];
    }
}

INLINE pack load_share(bool wide, bool again, GLOBAL const element *vector, int64_t increment,
                       share mine) {
    pack loaded = zero_pack();
    if (wide && mine.left >= PACK) {
        loaded.bits = ((GLOBAL const unaligned *)(vector + mine.first))->bits;
    } else if (mine.left > 0) {
        pack some = zero_pack();
        gather(vector + mine.first * increment, increment, mine.gap, mine.left, some.at);
        loaded.bits = some.bits;
    }
    return loaded;
}

INLINE void store(bool wide, GLOBAL element *vector, int64_t increment, share mine, pack stored) {
    if (wide && mine.left >= PACK) {
        ((GLOBAL unaligned *)(vector + mine.first))->bits = stored.bits;
    } else if (mine.left > 0) {
        pack some;
        some.bits = stored.bits;
        scatter(vector + mine.first * increment, increment, mine.gap, mine.left, some.at);
    }
}

INLINE numbers widen_pack(pack stored) {
    numbers values;
#if PRECISION == 16
    values.parts = vload_half16(0, (const half *)&stored.bits);
#else
    values.parts = stored.bits;
#endif
    return values;
}

INLINE pack narrow_pack(numbers values) {
    pack stored;
#if PRECISION == 16
    vstore_half16(values.parts, 0, (half *)&stored.bits);
#else
    stored.bits = values.parts;
#endif
    return stored;
}

INLINE numbers conjugate_all_if(bool wanted, numbers values) {
#if IS_COMPLEX
    reals signs = 1;
    signs.odd = wanted ? -1 : 1;
    values.parts *= signs;
#endif
    return values;
}

INLINE numbers multiply_add_all(numbers x, numbers y, numbers sums) {
#if IS_COMPLEX
    reals signs = 1;
    signs.even = -1;
    sums.parts += x.parts * y.parts.REAL_PARTS;
    sums.parts += x.parts.SWAPPED * (signs * y.parts.IMAGINARY_PARTS);
#else
    sums.parts += x.parts * y.parts;
#endif
    return sums;
}

INLINE numbers all_of(number value) {
    numbers values;
#if IS_COMPLEX
    values.parts = value.x;
    values.parts.odd = value.y;
#else
    values.parts = value;
#endif
    return values;
}

INLINE numbers multiply_all(number factor, numbers values) {
    numbers nothing;
    nothing.parts = -(real)0; /* adding +0 would change a product of -0 */
    return multiply_add_all(values, all_of(factor), nothing);
}

#endif
