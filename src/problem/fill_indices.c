#include "problem/fill_indices.h"

#include <math.h>

/* A Feistel network permutes the numbers below a power of four. Applied again until the result is
 * below the bound, it permutes those, and needs no table however large the bound is. */
static uint64_t permute(uint64_t index, uint64_t bound, uint64_t key) {
    const unsigned half = (unsigned)(65 - __builtin_clzll(bound)) / 2;
    const uint64_t mask = ((uint64_t)1 << half) - 1;
    do {
        for (uint64_t round = 0; round < 6; round++) {
            const uint64_t low = index & mask;
            index =
                low << half | ((index >> half ^ random_mix(random_mix(key + round) + low)) & mask);
        }
    } while (index >= bound);
    return index;
}

/* Sorted uniform numbers are the running sums of exponential ones, over their total. */
static void fill_offsets(size_t bound, random_state random, element_type type, void *data,
                         size_t count) {
    random_state again = random;
    double total = 0;
    for (size_t i = 1; i < count; i++) {
        total -= log1p(-random_unit(&random));
    }
    double sum = 0;
    element_store_real(type, data, 0, 0);
    for (size_t i = 1; i < count; i++) {
        sum -= log1p(-random_unit(&again));
        element_store_real(type, data, i, rint((double)bound * (sum / total)));
    }
}

hone_status fill_indices(fill_distribution distribution, size_t bound, random_state random,
                         element_type type, void *data, size_t count) {
    const bool offsets = distribution == DISTRIBUTION_OFFSETS;
    const size_t least = offsets ? 0 : distribution == DISTRIBUTION_PERMUTATION ? count : 1;
    if (bound < least) {
        return FAIL(HONE_ERROR_INPUT, "there are not %zu different indices below %zu", least,
                    bound);
    }
    if ((double)(bound - !offsets) > fmin(element_largest(type), 0x1p53)) {
        return FAIL(HONE_ERROR_INPUT, "%zu does not fit the type %s", bound - !offsets,
                    element_name(type));
    }
    if (offsets) {
        fill_offsets(bound, random, type, data, count);
        return HONE_OK;
    }
    for (size_t i = 0; i < count; i++) {
        element_store_real(type, data, i,
                           (double)(distribution == DISTRIBUTION_INDEX
                                        ? random_below(&random, bound)
                                        : permute(i, bound, random.counter)));
    }
    return HONE_OK;
}
