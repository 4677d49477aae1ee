/* Stirs each of many independent seeds for a long time: a job with no fixed size, for `hone batch`.
 *
 *   GROUP  the group size
 *   LANES  the seeds of one work-item, which hide each other's latency
 *
 * `state` has room for whole groups, so the loop needs no test for the last one. */
#include <hone/kernel.h>

INLINE uint32_t stir(uint32_t x, uint32_t round) {
    x = (x ^ (x >> 15)) * 0x2c1b3c6dU + round;
    return (x ^ (x >> 12)) * 0x297a2d39U;
}

KERNEL void chain_init(uint32_t count, const GLOBAL uint32_t *seeds, GLOBAL uint32_t *state) {
    const size_t item = get_global_id(0);
    state[item] = item < count ? seeds[item] : 0;
}

KERNEL FOR_GROUP(GROUP, 1, 1)
void chain_loop(uint32_t first, uint32_t steps, GLOBAL uint32_t *state) {
    state += get_group_id(0) * (GROUP * LANES) + get_local_id(0);
    uint32_t x[LANES];
    for (int lane = 0; lane < LANES; lane++) {
        x[lane] = state[lane * GROUP];
    }
    for (uint32_t round = first; round < first + steps; round++) {
        UNROLLED for (int lane = 0; lane < LANES; lane++) {
            x[lane] = stir(x[lane], round);
        }
    }
    for (int lane = 0; lane < LANES; lane++) {
        state[lane * GROUP] = x[lane];
    }
}

KERNEL void chain_final(uint32_t count, const GLOBAL uint32_t *state, GLOBAL uint32_t *results) {
    const size_t item = get_global_id(0);
    if (item < count) {
        results[item] = ~state[item];
    }
}

KERNEL void chain_plain(uint32_t count, uint32_t steps, const GLOBAL uint32_t *seeds,
                        GLOBAL uint32_t *results) {
    const size_t item = get_global_id(0);
    if (item < count) {
        uint32_t x = seeds[item];
        for (uint32_t round = 0; round < steps; round++) {
            x = stir(x, round);
        }
        results[item] = ~x;
    }
}
