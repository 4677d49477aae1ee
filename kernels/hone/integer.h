/* Integer primitives for hashes and ciphers. Each takes a constant `form`, which decides the
 * instructions and never the result. docs/kernels.md describes them. */
#ifndef HONE_INTEGER_H
#define HONE_INTEGER_H

#include <hone/instructions.h>
#include <hone/lanes.h>

#define HONE_PORTABLE 0
#define HONE_BUILT_IN 1
#define HONE_SHIFT_ADD 2
#define HONE_FUNNEL 3
#define HONE_PRMT 4
#define HONE_LOP3 5
#define HONE_MULTIPLY 6
#define HONE_BITALIGN 7

/* The truth table of a function of three inputs is its value at these. */
#define HONE_TABLE_A 0xF0
#define HONE_TABLE_B 0xCC
#define HONE_TABLE_C 0xAA

/* Whether the form has its own way to take a word out of two. */
INLINE bool hone_extracts(int form) {
    return form == HONE_SHIFT_ADD || form == HONE_FUNNEL || form == HONE_PRMT ||
           form == HONE_MULTIPLY || form == HONE_BITALIGN || (form == HONE_BUILT_IN && HONE_CUDA);
}

/* The low word of high:low >> count, for a count below 32. */
INLINE uint32_t hone_extract32(uint32_t high, uint32_t low, uint32_t count, int form) {
    if (count == 0) {
        return low;
    }
#if HONE_CUDA
    if (form == HONE_BUILT_IN) {
        return __funnelshift_r(low, high, count);
    }
#endif
    if (form == HONE_SHIFT_ADD) {
        return hone_shift_add(high, low, count);
    }
    if (form == HONE_BITALIGN) {
        return hone_bitalign(high, low, count);
    }
    if (form == HONE_MULTIPLY) {
        const uint32_t factor = hone_hidden_power(32 - count);
        return hone_mad(high, factor, hone_mul_high(low, factor));
    }
    if (form == HONE_PRMT && count % 8 == 0) {
        return hone_prmt(high, low, 0x3210 + 0x1111 * (count / 8));
    }
    return hone_funnel(high, low, count);
}

/* The low word of high:low >> count, for a count below 64. */
INLINE uint64_t hone_extract64(uint64_t high, uint64_t low, uint32_t count, int form) {
    const uint32_t bottom = count < 32 ? hone_low(low) : hone_high(low);
    const uint32_t middle = count < 32 ? hone_high(low) : hone_low(high);
    const uint32_t top = count < 32 ? hone_low(high) : hone_high(high);
    count %= 32;
    if (form == HONE_MULTIPLY && count != 0) {
        const uint32_t factor = hone_hidden_power(32 - count);
        const uint64_t ends = hone_join(hone_mad(top, factor, 0), hone_mul_high(bottom, factor));
        return hone_mad_wide(middle, factor, ends);
    }
    return hone_join(hone_extract32(top, middle, count, form),
                     hone_extract32(middle, bottom, count, form));
}

INLINE lanes32 rotate_right32(lanes32 x, uint32_t count, int form) {
    count %= 32;
    if (hone_extracts(form)) {
        HONE_RETURN_LANES(32, hone_extract32(lane32(x, lane), lane32(x, lane), count, form));
    }
#if HONE_OPENCL
    if (form == HONE_BUILT_IN) {
        return rotate(x, splat32(32 - count));
    }
#endif
    return x >> count | x << (32 - count) % 32;
}

INLINE lanes64 rotate_right64(lanes64 x, uint32_t count, int form) {
    count %= 64;
    if (hone_extracts(form)) {
        HONE_RETURN_LANES(64, hone_extract64(lane64(x, lane), lane64(x, lane), count, form));
    }
#if HONE_OPENCL
    if (form == HONE_BUILT_IN) {
        return rotate(x, splat64(64 - count));
    }
#endif
    return x >> count | x << (64 - count) % 64;
}

INLINE lanes32 rotate_left32(lanes32 x, uint32_t count, int form) {
    return rotate_right32(x, 32 - count % 32, form);
}

INLINE lanes64 rotate_left64(lanes64 x, uint32_t count, int form) {
    return rotate_right64(x, 64 - count % 64, form);
}

INLINE lanes32 shift_right32(lanes32 x, uint32_t count, int form) {
    count %= 32;
    if (form == HONE_MULTIPLY && count != 0) {
        HONE_RETURN_LANES(32, hone_mul_high(lane32(x, lane), hone_hidden_power(32 - count)));
    }
    return x >> count;
}

INLINE lanes64 shift_right64(lanes64 x, uint32_t count, int form) {
    count %= 64;
    if (hone_extracts(form)) {
        HONE_RETURN_LANES(64, hone_extract64(0, lane64(x, lane), count, form));
    }
    return x >> count;
}

INLINE lanes32 align_bytes32(lanes32 high, lanes32 low, uint32_t bytes, int form) {
    const uint32_t count = bytes % 4 * 8;
    if (hone_extracts(form)) {
        HONE_RETURN_LANES(32, hone_extract32(lane32(high, lane), lane32(low, lane), count, form));
    }
    return low >> count | high << 1 << (31 - count);
}

INLINE lanes64 align_bytes64(lanes64 high, lanes64 low, uint32_t bytes, int form) {
    const uint32_t count = bytes % 8 * 8;
    if (hone_extracts(form)) {
        HONE_RETURN_LANES(64, hone_extract64(lane64(high, lane), lane64(low, lane), count, form));
    }
    return low >> count | high << 1 << (63 - count);
}

INLINE bool hone_permutes(int form) {
    return form == HONE_PRMT || (form == HONE_BUILT_IN && HONE_CUDA);
}

INLINE uint32_t hone_permute32(uint32_t high, uint32_t low, uint32_t selector, int form) {
#if HONE_CUDA
    if (form == HONE_BUILT_IN) {
        return __byte_perm(low, high, selector & 0x7777);
    }
#endif
    return hone_prmt(high, low, selector & 0x7777);
}

INLINE uint64_t hone_permute64(uint64_t x, uint32_t selector, int form) {
    return hone_join(hone_permute32(hone_high(x), hone_low(x), selector >> 16, form),
                     hone_permute32(hone_high(x), hone_low(x), selector, form));
}

INLINE lanes32 permute_bytes32(lanes32 high, lanes32 low, uint32_t selector, int form) {
    if (hone_permutes(form)) {
        HONE_RETURN_LANES(32,
                          hone_permute32(lane32(high, lane), lane32(low, lane), selector, form));
    }
    lanes32 result = splat32(0);
    UNROLLED for (uint32_t i = 0; i < 4; i++) {
        const uint32_t from = selector >> 4 * i;
        result |= (((from & 4) != 0 ? high : low) >> 8 * (from & 3) & 0xFFU) << 8 * i;
    }
    return result;
}

INLINE lanes64 permute_bytes64(lanes64 x, uint32_t selector, int form) {
    if (hone_permutes(form)) {
        HONE_RETURN_LANES(64, hone_permute64(lane64(x, lane), selector, form));
    }
    lanes64 result = splat64(0);
    UNROLLED for (uint32_t i = 0; i < 8; i++) {
        result |= (x >> 8 * (selector >> 4 * i & 7) & (uint64_t)0xFF) << 8 * i;
    }
    return result;
}

INLINE lanes32 swap_bytes32(lanes32 x, int form) {
    if (hone_permutes(form) || form == HONE_PORTABLE) {
        return permute_bytes32(x, x, 0x0123, form);
    }
    return rotate_right32(x & 0x00FF00FFU, 8, form) | rotate_left32(x & 0xFF00FF00U, 8, form);
}

INLINE lanes64 swap_bytes64(lanes64 x, int form) {
    if (hone_permutes(form) || form == HONE_PORTABLE) {
        return permute_bytes64(x, 0x01234567, form);
    }
    const uint64_t pair = 0x000000FF000000FF;
    return rotate_right64(x & pair, 8, form) | rotate_right64(x & pair << 8, 24, form) |
           rotate_left64(x & pair << 16, 24, form) | rotate_left64(x & pair << 24, 8, form);
}

INLINE uint64_t hone_lop3_64(uint64_t a, uint64_t b, uint64_t c, uint32_t table) {
    return hone_join(hone_lop3(hone_high(a), hone_high(b), hone_high(c), table),
                     hone_lop3(hone_low(a), hone_low(b), hone_low(c), table));
}

/* Bit 4a + 2b + c tells whether the product of those inputs is in the function's exclusive sum. */
INLINE uint32_t hone_products(uint32_t table) {
    table ^= table << 1 & HONE_TABLE_C;
    table ^= table << 2 & HONE_TABLE_B;
    return table ^ (table << 4 & HONE_TABLE_A);
}

#define HONE_RETURN_LOGIC(bits)                                                                    \
    do {                                                                                           \
        const lanes##bits ones = ~splat##bits(0);                                                  \
        lanes##bits sum = splat##bits(0);                                                          \
        UNROLLED for (int i = 0; i < 8; i++) {                                                     \
            if (hone_products(table) >> i & 1) {                                                   \
                sum ^= (i & 4 ? a : ones) & (i & 2 ? b : ones) & (i & 1 ? c : ones);               \
            }                                                                                      \
        }                                                                                          \
        return sum;                                                                                \
    } while (0)

INLINE lanes32 logic32(lanes32 a, lanes32 b, lanes32 c, uint32_t table, int form) {
    if (form == HONE_LOP3) {
        HONE_RETURN_LANES(32, hone_lop3(lane32(a, lane), lane32(b, lane), lane32(c, lane), table));
    }
    HONE_RETURN_LOGIC(32);
}

INLINE lanes64 logic64(lanes64 a, lanes64 b, lanes64 c, uint32_t table, int form) {
    if (form == HONE_LOP3) {
        HONE_RETURN_LANES(64,
                          hone_lop3_64(lane64(a, lane), lane64(b, lane), lane64(c, lane), table));
    }
    HONE_RETURN_LOGIC(64);
}

#define HONE_TABLE_SELECT 0xCA

INLINE lanes32 select_bits32(lanes32 mask, lanes32 if_set, lanes32 if_clear, int form) {
    if (form == HONE_LOP3) {
        return logic32(mask, if_set, if_clear, HONE_TABLE_SELECT, form);
    }
#if HONE_OPENCL
    if (form == HONE_BUILT_IN) {
        return bitselect(if_clear, if_set, mask);
    }
#endif
    return if_clear ^ (mask & (if_set ^ if_clear));
}

INLINE lanes64 select_bits64(lanes64 mask, lanes64 if_set, lanes64 if_clear, int form) {
    if (form == HONE_LOP3) {
        return logic64(mask, if_set, if_clear, HONE_TABLE_SELECT, form);
    }
#if HONE_OPENCL
    if (form == HONE_BUILT_IN) {
        return bitselect(if_clear, if_set, mask);
    }
#endif
    return if_clear ^ (mask & (if_set ^ if_clear));
}

INLINE uint64_t hone_multiply_add64(uint64_t a, uint64_t b) {
    const uint32_t one = hone_hidden_power(0);
    const uint64_t sum = hone_join(hone_mad(hone_high(b), one, hone_high(a)), hone_low(a));
    return hone_mad_wide(hone_low(b), one, sum);
}

INLINE lanes32 add32(lanes32 a, lanes32 b, int form) {
    if (form == HONE_MULTIPLY) {
        HONE_RETURN_LANES(32, hone_mad(lane32(b, lane), hone_hidden_power(0), lane32(a, lane)));
    }
    return a + b;
}

INLINE lanes64 add64(lanes64 a, lanes64 b, int form) {
    if (form == HONE_MULTIPLY) {
        HONE_RETURN_LANES(64, hone_multiply_add64(lane64(a, lane), lane64(b, lane)));
    }
    return a + b;
}

/* Unrolled loops run to this constant, since a compiler may give up unrolling before it knows
 * `count`. The terms past it are added plainly. */
#define HONE_MAX_TERMS 8

INLINE lanes32 hone_add_few32(const lanes32 *terms, int count, int form) {
    lanes32 sum = terms[0] + terms[1];
    UNROLLED for (int i = 2; i < HONE_MAX_TERMS; i++) {
        if (i < count) {
            sum = add32(sum, terms[i], form);
        }
    }
    return sum;
}

/* No multiply-add gives a carry, so the words are summed apart. The sum of the low words' upper
 * halves falls short of the upper part of their whole sum by less than `count`, and so tells the
 * carry. */
INLINE uint64_t hone_add_apart(const lanes64 *terms, int count, int lane) {
    const uint32_t one = hone_hidden_power(0);
    uint32_t low = (uint32_t)lane64(terms[0], lane),
             high = (uint32_t)(lane64(terms[0], lane) >> 32);
    uint32_t halves = hone_add_half(count, low);
    UNROLLED for (int i = 1; i < HONE_MAX_TERMS; i++) {
        if (i < count) {
            const uint64_t term = lane64(terms[i], lane);
            low = i == 1 ? low + hone_low(term) : hone_mad(hone_low(term), one, low);
            high = i == 1 ? high + hone_high(term) : hone_mad(hone_high(term), one, high);
            halves = hone_add_half(halves, hone_low(term));
        }
    }
    return hone_join(hone_add_half(high, hone_subtract_half(halves, low)), low);
}

INLINE lanes64 hone_add_few64(const lanes64 *terms, int count, int form) {
    if (form == HONE_MULTIPLY) {
        HONE_RETURN_LANES(64, hone_add_apart(terms, count, lane));
    }
    lanes64 sum = terms[0];
    UNROLLED for (int i = 1; i < HONE_MAX_TERMS; i++) {
        if (i < count) {
            sum += terms[i];
        }
    }
    return sum;
}

#define HONE_RETURN_SUM(bits)                                                                      \
    do {                                                                                           \
        if (count < 2) {                                                                           \
            return count == 1 ? terms[0] : splat##bits(0);                                         \
        }                                                                                          \
        const int few = count < HONE_MAX_TERMS ? count : HONE_MAX_TERMS;                           \
        lanes##bits sum = hone_add_few##bits(terms, few, form);                                    \
        for (int i = few; i < count; i++) {                                                        \
            sum += terms[i];                                                                       \
        }                                                                                          \
        return sum;                                                                                \
    } while (0)

INLINE lanes32 add_all32(const lanes32 *terms, int count, int form) {
    HONE_RETURN_SUM(32);
}

INLINE lanes64 add_all64(const lanes64 *terms, int count, int form) {
    HONE_RETURN_SUM(64);
}

INLINE lanes32 add_three32(lanes32 a, lanes32 b, lanes32 c, int form) {
    const lanes32 terms[] = {a, b, c};
    return add_all32(terms, 3, form);
}

INLINE lanes64 add_three64(lanes64 a, lanes64 b, lanes64 c, int form) {
    const lanes64 terms[] = {a, b, c};
    return add_all64(terms, 3, form);
}

#endif
