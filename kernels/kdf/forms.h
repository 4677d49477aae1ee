/* The primitives at the hash's word size, and the form that each round gives them.
 *
 * On NVIDIA's GPUs logic, shifts and adds share one pipe, and a hash fills it. Multiply-add has a
 * pipe of its own, so ROUND_ADDS and SCHEDULE_ADDS move a share of the adds there. */
#pragma once

#include "sha.h"

#define HONE_LANES LANES
#include <hone/integer.h>

#if SHA == 512
typedef lanes64 words;
#define splat splat64
#define add_all add_all64
#define logic logic64
#define select_bits select_bits64
#define rotate_right rotate_right64
#else
typedef lanes32 words;
#define splat splat32
#define add_all add_all32
#define logic logic32
#define select_bits select_bits32
#define rotate_right rotate_right32
#endif

/* HONE_MULTIPLY in `eighths` of the rounds, evenly spread. Round 0 is left to the compiler, which
 * takes most of it out of the loop over iterations. */
INLINE int add_form(int t, int eighths) {
    return t > 0 && (t * 5 & 7) < eighths ? HONE_MULTIPLY : HONE_PORTABLE;
}

/* Two 64-bit words are too few to gain from multiply-add. */
INLINE words add_pair(words a, words b, int t) {
#if SHA == 512
    return a + b;
#else
    return add32(a, b, add_form(t, ROUND_ADDS));
#endif
}

/* Words of padding are constants. The compiler folds them only through the portable forms. */
INLINE bool is_padding(int t) {
    return t >= DIGEST_WORDS && t < BLOCK_WORDS;
}

INLINE words parity(words a, words b, words c) {
    return LOGIC == HONE_LOP3 ? logic(a, b, c, 0x96, HONE_LOP3) : a ^ b ^ c;
}

INLINE words majority(words a, words b, words c) {
    return LOGIC == HONE_LOP3 ? logic(a, b, c, 0xE8, HONE_LOP3) : select_bits(a ^ b, c, b, LOGIC);
}

/* Adds a round's terms. The first is its constant, and the last its word of the schedule. */
INLINE words add_terms(words *terms, int count, int t) {
    if (is_padding(t)) {
        terms[0] += terms[count - 1];
        return add_all(terms, count - 1, add_form(t, ROUND_ADDS));
    }
    return add_all(terms, count, add_form(t, ROUND_ADDS));
}
