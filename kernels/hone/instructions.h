/* Single instructions of NVIDIA's and AMD's GPUs, for <hone/integer.h>. Where one is missing, its
 * definition in C stands in. These names are private. */
#ifndef HONE_INSTRUCTIONS_H
#define HONE_INSTRUCTIONS_H

#include <hone/kernel.h>

#if HONE_CUDA || defined(__NVPTX__) || defined(__NV_CL_C_VERSION)
#define HONE_HAS_PTX 1
#else
#define HONE_HAS_PTX 0
#endif

#if HONE_CUDA
#define HONE_ASM asm
#else
#define HONE_ASM __asm__
#endif

#ifdef __AMDGCN__
#define HONE_HAS_AMDGCN 1
#else
#define HONE_HAS_AMDGCN 0
#endif

INLINE uint32_t hone_low(uint64_t x) {
    return (uint32_t)x;
}

INLINE uint32_t hone_high(uint64_t x) {
    uint32_t high = (uint32_t)(x >> 32);
#if HONE_HAS_PTX
    HONE_ASM("{ .reg .b32 low; mov.b64 {low, %0}, %1; }" : "=r"(high) : "l"(x));
#endif
    return high;
}

INLINE uint64_t hone_join(uint32_t high, uint32_t low) {
    uint64_t joined = (uint64_t)high << 32 | low;
#if HONE_HAS_PTX
    HONE_ASM("mov.b64 %0, {%1, %2};" : "=l"(joined) : "r"(low), "r"(high));
#endif
    return joined;
}

/* The low word of high:low >> count, for a count below 32. */
INLINE uint32_t hone_funnel(uint32_t high, uint32_t low, uint32_t count) {
    uint32_t result = low >> count | high << 1 << (31 - count);
#if HONE_HAS_PTX
    HONE_ASM("shf.r.wrap.b32 %0, %1, %2, %3;" : "=r"(result) : "r"(low), "r"(high), "r"(count));
#endif
    return result;
}

/* As hone_funnel, by AMD's instruction. */
INLINE uint32_t hone_bitalign(uint32_t high, uint32_t low, uint32_t count) {
#if HONE_HAS_AMDGCN
    return __builtin_amdgcn_alignbit(high, low, count);
#else
    return low >> count | high << 1 << (31 - count);
#endif
}

/* As hone_funnel, by two shifts and an add, for a count from 1 to 31. */
INLINE uint32_t hone_shift_add(uint32_t high, uint32_t low, uint32_t count) {
    uint32_t result = (low >> count) + (high << (32 - count));
#if HONE_HAS_PTX
    HONE_ASM("{ .reg .b32 a, b; shr.b32 a, %1, %3; shl.b32 b, %2, %4; add.u32 %0, a, b; }"
             : "=r"(result)
             : "r"(low), "r"(high), "r"(count), "r"(32 - count));
#endif
    return result;
}

/* Byte i is the byte of high:low that nibble i of `selector` names, from 0 to 7. */
INLINE uint32_t hone_prmt(uint32_t high, uint32_t low, uint32_t selector) {
    uint32_t result = 0;
#if HONE_HAS_PTX
    HONE_ASM("prmt.b32 %0, %1, %2, %3;" : "=r"(result) : "r"(low), "r"(high), "r"(selector));
#else
    UNROLLED for (int i = 0; i < 4; i++) {
        const uint32_t from = selector >> 4 * i;
        result |= ((from & 4 ? high : low) >> 8 * (from & 3) & 0xFF) << 8 * i;
    }
#endif
    return result;
}

/* PTX wants the table as a literal. A constant `table` leaves one case. */
#define HONE_LOP3_CASE(number)                                                                     \
    case number:                                                                                   \
        HONE_ASM("lop3.b32 %0, %1, %2, %3, " #number ";" : "=r"(result) : "r"(a), "r"(b), "r"(c)); \
        break;
#define HONE_LOP3_4(start, i, j, k, l)                                                             \
    HONE_LOP3_CASE(start##i)                                                                       \
    HONE_LOP3_CASE(start##j) HONE_LOP3_CASE(start##k) HONE_LOP3_CASE(start##l)
#define HONE_LOP3_16(start)                                                                        \
    HONE_LOP3_4(start, 0, 1, 2, 3)                                                                 \
    HONE_LOP3_4(start, 4, 5, 6, 7) HONE_LOP3_4(start, 8, 9, a, b) HONE_LOP3_4(start, c, d, e, f)
#define HONE_LOP3_64(i, j, k, l)                                                                   \
    HONE_LOP3_16(0x##i) HONE_LOP3_16(0x##j) HONE_LOP3_16(0x##k) HONE_LOP3_16(0x##l)

/* Each bit is bit 4a + 2b + c of `table`. */
INLINE uint32_t hone_lop3(uint32_t a, uint32_t b, uint32_t c, uint32_t table) {
    uint32_t result = 0;
#if HONE_HAS_PTX
    switch (table & 0xFF) {
        HONE_LOP3_64(0, 1, 2, 3)
        HONE_LOP3_64(4, 5, 6, 7)
        HONE_LOP3_64(8, 9, a, b)
        HONE_LOP3_64(c, d, e, f)
    }
#else
    UNROLLED for (int row = 0; row < 8; row++) {
        const uint32_t term = (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
        result |= table >> row & 1 ? term : 0;
    }
#endif
    return result;
}

/* 2 to the `exponent`, hidden from the assembler, which would turn a product with it back into a
 * shift or an add. There is always at least one multiprocessor. Unlike min, these steps keep the
 * value in a uniform register, and a third ordinary operand would halve a product's rate. */
INLINE uint32_t hone_hidden_power(uint32_t exponent) {
    uint32_t power = 1U << exponent;
#if HONE_HAS_PTX
    HONE_ASM("{ .reg .b32 n; mov.u32 n, %%nsmid; add.u32 n, n, 0x7FFFFFFF; shr.u32 n, n, 31; "
             "shl.b32 %0, n, %1; }"
             : "=r"(power)
             : "r"(exponent));
#endif
    return power;
}

INLINE uint32_t hone_mad(uint32_t a, uint32_t b, uint32_t c) {
    uint32_t result = a * b + c;
#if HONE_HAS_PTX
    HONE_ASM("mad.lo.u32 %0, %1, %2, %3;" : "=r"(result) : "r"(a), "r"(b), "r"(c));
#endif
    return result;
}

/* One instruction as written here. The assembler would split mad.wide into a product and adds. */
INLINE uint64_t hone_mad_wide(uint32_t a, uint32_t b, uint64_t c) {
    uint64_t result = (uint64_t)a * b + c;
#if HONE_HAS_PTX
    HONE_ASM("{ .reg .b32 low, high; mov.b64 {low, high}, %3; mad.lo.cc.u32 low, %1, %2, low; "
             "madc.hi.u32 high, %1, %2, high; mov.b64 %0, {low, high}; }"
             : "=l"(result)
             : "r"(a), "r"(b), "l"(c));
#endif
    return result;
}

INLINE uint32_t hone_mul_high(uint32_t a, uint32_t b) {
    uint32_t result = (uint32_t)((uint64_t)a * b >> 32);
#if HONE_HAS_PTX
    HONE_ASM("mul.hi.u32 %0, %1, %2;" : "=r"(result) : "r"(a), "r"(b));
#endif
    return result;
}

/* `sum` plus the upper half of x, as a dot product. */
INLINE uint32_t hone_add_half(uint32_t sum, uint32_t x) {
    uint32_t result = sum + (x >> 16);
#if HONE_HAS_PTX
    HONE_ASM("dp2a.lo.u32.s32 %0, %1, 0x0100, %2;" : "=r"(result) : "r"(x), "r"(sum));
#endif
    return result;
}

INLINE uint32_t hone_subtract_half(uint32_t sum, uint32_t x) {
    uint32_t result = sum - (x >> 16);
#if HONE_HAS_PTX
    HONE_ASM("dp2a.lo.u32.s32 %0, %1, 0xFF00, %2;" : "=r"(result) : "r"(x), "r"(sum));
#endif
    return result;
}

#endif
