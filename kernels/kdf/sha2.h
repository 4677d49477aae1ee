/* The rounds of SHA-256 and SHA-512, for a block that is one digest and its padding. */
#pragma once

#include "forms.h"

/* The small sigma function of the schedule's word t. */
INLINE words small_sigma(const words *w, int t, int i, int j, int k) {
    const words x = w[t & 15];
    if (is_padding(t)) {
        return rotate_right(x, i, HONE_PORTABLE) ^ rotate_right(x, j, HONE_PORTABLE) ^ x >> k;
    }
    return parity(rotate_right(x, i, ROTATE), rotate_right(x, j, ROTATE), x >> k);
}

/* Constant terms are added first. 64-bit sums that have some are too short for multiply-add. */
INLINE words schedule(const words *w, int t) {
    const words terms[] = {w[t & 15], small_sigma(w, t - 15, SMALL_SIGMA0), w[(t - 7) & 15],
                           small_sigma(w, t - 2, SMALL_SIGMA1)};
    const int form = add_form(t + 4, SCHEDULE_ADDS);
    if (!is_padding(t - 16)) {
        return add_all(terms, 4, is_padding(t - 7) && SHA == 512 ? HONE_PORTABLE : form);
    }
    const words rest[] = {terms[0] + terms[1], terms[2], terms[3]};
    return add_all(rest, 3, SHA == 512 ? HONE_PORTABLE : form);
}

INLINE words big_sigma(words x, int i, int j, int k) {
#if SHA == 256
    /* With one rotation taken out of the three, NVIDIA's GPUs do it in one step with an add. */
    const words mixed = parity(x, rotate_right(x, j - i, ROTATE), rotate_right(x, k - i, ROTATE));
    return rotate_right(mixed, i, ROTATE);
#else
    return parity(rotate_right(x, i, ROTATE), rotate_right(x, j, ROTATE),
                  rotate_right(x, k, ROTATE));
#endif
}

/* `t` is known when compiling. In a loop it is any round that works as this one does. */
INLINE void run_round(words *v, words *w, int t, word fixed) {
    if (t >= BLOCK_WORDS) {
        w[t & 15] = schedule(w, t);
    }
    const words choice = select_bits(v[4], v[5], v[6], LOGIC), sigma = big_sigma(v[4], BIG_SIGMA1);
#if SHA == 256
    words terms[] = {splat(fixed), v[7], choice, w[t & 15]};
    const words t1 = add_terms(terms, 4, t) + sigma;
#else
    words terms[] = {splat(fixed), v[7], choice, sigma, w[t & 15]};
    const words t1 = add_terms(terms, 5, t);
#endif
    const words next = add_pair(t1, majority(v[0], v[1], v[2]), t) + big_sigma(v[0], BIG_SIGMA0);
    UNROLLED for (int i = 7; i > 0; i--) {
        v[i] = v[i - 1];
    }
    v[4] = add_pair(v[4], t1, t);
    v[0] = next;
}

/* After the first STRAIGHT rounds a loop of 16 keeps the code within the instruction cache. */
INLINE void run_rounds(words *v, words *block) {
    UNROLLED for (int t = 0; t < STRAIGHT && t < ROUNDS; t++) {
        run_round(v, block, t, ROUND_CONSTANT(t));
    }
#if STRAIGHT < ROUNDS
    ROLLED for (int first = STRAIGHT; first < ROUNDS; first += 16) {
        UNROLLED for (int i = 0; i < 16; i++) {
            run_round(v, block, 32 + i, ROUND_CONSTANT(first + i));
        }
    }
#endif
}
