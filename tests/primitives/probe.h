/* Kernels that call every primitive of <hone/integer.h>, and what each should give. */
#ifndef PRIMITIVES_PROBE_H
#define PRIMITIVES_PROBE_H

#include "base/text.h"
#include "support/support.h"

enum {
    FORMS = 8,
    SAMPLES = 32,
    COUNTS = 256,         /* each truth table, and counts past the word's size */
    CONSTANT_COUNTS = 65, /* which the compiler sees */
    CONSTANT_PRIMITIVES = 3
};
#define SELECTOR(n) ((n)*0x9E3779B9U)

/* A table that varies costs 256 instructions a lane, so the wide vectors get 16 of them. */
#define TABLE(n, lanes) ((lanes) <= 2 ? (n) : ((n)&0x5A) | 0x81)
#define QUOTED(code) #code
#define SPELLED(code) QUOTED(code)

typedef struct operands {
    uint64_t a, b, c;
    unsigned n, bits, lanes;
} operands;

/* These give one bit of the result each, so that they share no formula with the header. */
static inline uint64_t left_bit(operands x, unsigned i) {
    return x.a >> (i + x.bits - x.n % x.bits) % x.bits;
}

static inline uint64_t right_bit(operands x, unsigned i) {
    return x.a >> (i + x.n) % x.bits;
}

static inline uint64_t shift_bit(operands x, unsigned i) {
    return i + x.n % x.bits < x.bits ? x.a >> (i + x.n % x.bits) : 0;
}

static inline uint64_t pair_bit(uint64_t high, uint64_t low, unsigned bits, unsigned i) {
    return i < bits ? low >> i : high >> (i - bits);
}

static inline uint64_t align_bit(operands x, unsigned i) {
    return pair_bit(x.a, x.b, x.bits, i + 8 * x.n % x.bits);
}

static inline uint64_t permute_bit(operands x, unsigned i) {
    return pair_bit(x.b, x.a, x.bits, (SELECTOR(x.n) >> i / 8 * 4 & 7) * 8 + i % 8);
}

static inline uint64_t swap_bit(operands x, unsigned i) {
    return x.a >> (x.bits - 8 - i / 8 * 8 + i % 8);
}

static inline uint64_t select_bit(operands x, unsigned i) {
    return (x.a >> i & 1 ? x.b : x.c) >> i;
}

static inline uint64_t logic_bit(operands x, unsigned i) {
    return TABLE(x.n, x.lanes) >> (4 * (x.a >> i & 1) + 2 * (x.b >> i & 1) + (x.c >> i & 1));
}

static inline uint64_t add_bit(operands x, unsigned i) {
    return (x.a + x.b) >> i;
}

static inline uint64_t add_three_bit(operands x, unsigned i) {
    return (x.a + x.b + x.c) >> i;
}

static inline uint64_t add_all_bit(operands x, unsigned i) {
    const uint64_t terms[] = {x.a, x.b, x.c, x.a, x.c, x.b, x.a, x.c, x.b, x.a};
    uint64_t sum = 0;
    for (unsigned term = 0; term < x.n % 11; term++) {
        sum += terms[term];
    }
    return sum >> i;
}

static inline uint64_t operators_bit(operands x, unsigned i) {
    return ((x.a - 5) * x.b ^ (9 - ~x.c)) >> i;
}

static const struct {
    const char *call;
    uint64_t (*bit)(operands x, unsigned i);
} primitives[] = {
    {"SIZED(rotate_left)(a, n, form)", left_bit},
    {"SIZED(rotate_right)(a, n, form)", right_bit},
    {"SIZED(shift_right)(a, n, form)", shift_bit},
    {"SIZED(align_bytes)(a, b, n, form)", align_bit},
    {"SIZED(PERMUTE)(" SPELLED(SELECTOR(n)) ")", permute_bit},
    {"SIZED(swap_bytes)(a, form)", swap_bit},
    {"SIZED(select_bits)(a, b, c, form)", select_bit},
    {"SIZED(logic)(a, b, c, " SPELLED(TABLE(n, HONE_LANES)) ", form)", logic_bit},
    {"SIZED(add)(a, b, form)", add_bit},
    {"SIZED(add_three)(a, b, c, form)", add_three_bit},
    {"SIZED(add_all)(terms, n % 11, form)", add_all_bit},
    {"(a - SIZED(splat)(5)) * b ^ (9U - ~c)", operators_bit},
};

typedef struct trial {
    unsigned lanes, counts, primitives;
    const char *loop; /* the pragma before each loop */
} trial;

static inline trial with_variables(unsigned lanes) {
    return (trial){lanes, COUNTS, sizeof primitives / sizeof *primitives, "unroll 1"};
}

/* The kernels probe32 and probe64. The caller frees it. */
static inline char *source_of(trial shape) {
    text source = {0};
    text_format(&source,
                "#define HONE_LANES %u\n#include <hone/integer.h>\n#define ROW (%d / HONE_LANES)\n"
                "#define PERMUTE32(selector) permute_bytes32(b, a, selector, form)\n"
                "#define PERMUTE64(selector) permute_bytes64(a, selector, form)\n",
                shape.lanes, SAMPLES);
    for (int bits = 32; bits <= 64; bits += 32) {
        text_format(&source,
                    "#undef SIZED\n#define SIZED(name) name##%d\n"
                    "KERNEL void SIZED(probe)(GLOBAL SIZED(lanes) *out) {\n"
                    "out += get_global_id(0);\n"
                    "const SIZED(lanes) a = out[0], b = out[ROW], c = out[2 * ROW];\n"
                    "const SIZED(lanes) terms[] = {a, b, c, a, c, b, a, c, b, a};\n"
                    "#pragma %s\nfor (int form = 0; form < %d; form++) {\n"
                    "#pragma %s\nfor (uint32_t n = 0; n < %u; n++) {\n",
                    bits, shape.loop, FORMS, shape.loop, shape.counts);
        for (size_t i = 0; i < shape.primitives; i++) {
            text_format(&source, "*out = %s; out += ROW;\n", primitives[i].call);
        }
        text_append(&source, "}}}\n");
    }
    assert_ok(text_status(&source));
    return source.data;
}

static const char *const probes[] = {"probe32", "probe64"};

#endif
