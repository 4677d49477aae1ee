/* Seeded random numbers (SplitMix64), the same on every machine. */
#ifndef BASE_RANDOM_H
#define BASE_RANDOM_H

#include <stdint.h>

/* Initialise with the seed: (random_state){seed}. */
typedef struct random_state {
    uint64_t counter;
} random_state;

static inline uint64_t random_mix(uint64_t bits) {
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31U);
}

static inline void random_skip(random_state *state, uint64_t draws) {
    state->counter += draws * 0x9e3779b97f4a7c15U;
}

static inline uint64_t random_next(random_state *state) {
    random_skip(state, 1);
    return random_mix(state->counter);
}

/* From 0 to bound - 1. */
static inline uint64_t random_below(random_state *state, uint64_t bound) {
    return (uint64_t)(__extension__((unsigned __int128)random_next(state) * bound >> 64U));
}

/* In [0, 1). */
static inline double random_unit(random_state *state) {
    return (double)(random_next(state) >> 11U) * 0x1p-53;
}

#endif
