/* SHA-1's rounds, for a block that is one digest and its padding. */
#pragma once

#include "forms.h"

/* Squaring the schedule's recurrence doubles its distances and its rotation. Wherever that reaches
 * back to a word of zero padding, three terms are left, and they take one instruction. */
INLINE words schedule(const words *w, int t) {
    const int scale = t >= 64 && t <= 78 ? 4 : t >= 34 && t <= 46 ? 2 : 1;
    const words mixed = w[t - 3 * scale] ^ w[t - 8 * scale] ^ w[t - 14 * scale] ^ w[t - 16 * scale];
    return rotate_right(mixed, 32 - scale, ROTATE);
}

INLINE void run_rounds(words *v, const words *block) {
    words w[ROUNDS];
    UNROLLED for (int t = 0; t < ROUNDS; t++) {
        w[t] = t < BLOCK_WORDS ? block[t] : schedule(w, t);
        const words a = v[0], b = v[1], c = v[2], d = v[3];
        const words f = t < 20        ? select_bits(b, c, d, LOGIC)
                        : t / 20 == 2 ? majority(b, c, d)
                                      : parity(b, c, d);
        words terms[] = {splat(ROUND_CONSTANT(t)), v[4], f, w[t]};
        const words sum = add_terms(terms, 4, t);
        v[4] = d;
        v[3] = c;
        v[2] = rotate_right(b, 2, ROTATE);
        v[1] = a;
        v[0] = rotate_right(a, 27, ROTATE) + sum; /* one instruction on NVIDIA's GPUs */
    }
}
