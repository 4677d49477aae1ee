/* Arithmetic on several points at once. Every instruction set gives the same results. */
#ifndef SEARCH_SIMD_H
#define SEARCH_SIMD_H

#include "base/arena.h"

#include <stdint.h>
#include <string.h>

enum {
    LANES = 8 /* compilers make poor code for vectors much wider than the registers */
};

typedef float lanes __attribute__((vector_size(LANES * sizeof(float))));
typedef int32_t lane_bits __attribute__((vector_size(LANES * sizeof(float))));

/* For static functions only: the compiler would export the dispatcher of any other. The thread
 * sanitizer is not yet set up when dispatchers run. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) &&                            \
    !defined(__SANITIZE_THREAD__)
#define WIDEST_VECTORS __attribute__((target_clones("avx2", "default")))
#else
#define WIDEST_VECTORS
#endif

/* Macros, because how a function passes vectors depends on the instruction set. */
#define LANES_ABS(x) ((lanes)((lane_bits)(x)&INT32_MAX))

/* min(|x|, 1) */
#define LANES_GAP(x) (0.5F * (LANES_ABS(x) + 1 - LANES_ABS(LANES_ABS(x) - 1)))

/* Zeroed, and aligned more strictly than an arena aligns; NULL without memory. */
static inline lanes *lanes_allocate(arena *pool, size_t count) {
    char *memory = arena_allocate(pool, count + 1, sizeof(lanes));
    return memory ? (void *)(memory + (0 - (uintptr_t)memory) % sizeof(lanes)) : NULL;
}

#endif
