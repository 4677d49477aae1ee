/* Launching one batch's kernels, with the iterations split so that no launch runs long. */
#include "kdf/pbkdf2.h"

#include <math.h>
#include <time.h>

enum {
    STATE_DIGESTS = 4,
    ROW_MULTIPLE = 16,

    /* Without a sweep, launches grow towards a quarter of a sweep's usual cap. */
    FIRST_STEPS = 8,
    MAX_GROWTH = 8,
    LAUNCH_MS = 50
};

static hone_status launch(const hone_pbkdf2 *kdf, kdf_stage stage, size_t items,
                          const hone_argument *arguments, size_t count) {
    hone_geometry geometry = *hone_plan_geometry(kdf->plan, stage);
    const size_t group_items = geometry.group_size[0] * (stage == KDF_LOOP ? kdf->lanes : 1);
    geometry.groups[0] = (items + group_items - 1) / group_items;
    return hone_launch(kdf->compute, hone_plan_kernel(kdf->plan, stage), &geometry, arguments,
                       count);
}

static hone_status launch_loop(const hone_pbkdf2 *kdf, uint32_t items, uint32_t steps) {
    return launch(kdf, KDF_LOOP, items,
                  ARGUMENT_LIST(BY_VALUE(items), BY_VALUE(steps), BY_BUFFER(kdf->state.buffer)));
}

static double clock_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static hone_status launch_paced(hone_pbkdf2 *kdf, uint32_t items, uint32_t steps) {
    TRY(hone_queue_finish(kdf->compute));
    const double start = clock_ms();
    TRY(launch_loop(kdf, items, steps));
    TRY(hone_queue_finish(kdf->compute));
    kdf->paced_steps = steps * fmin(MAX_GROWTH, LAUNCH_MS / (clock_ms() - start));
    kdf->paced_items = items;
    return HONE_OK;
}

static double most_steps(const hone_pbkdf2 *kdf, uint32_t items) {
    if (kdf->swept) {
        return (double)hone_batch_iterations(kdf->swept, items);
    }
    if (kdf->paced_items == 0) {
        return FIRST_STEPS;
    }
    /* More items can take longer in proportion, but fewer need not be faster. */
    return kdf->paced_steps * fmin(1, (double)kdf->paced_items / items);
}

static hone_status launch_loops(hone_pbkdf2 *kdf, uint32_t items, uint32_t left) {
    while (left > 0) {
        const uint32_t steps = (uint32_t)fmin(left, fmax(1, most_steps(kdf, items)));
        left -= steps;

        /* The host does not wait for the last launch: it has the next batch to prepare. */
        TRY(kdf->swept || left == 0 ? launch_loop(kdf, items, steps)
                                    : launch_paced(kdf, items, steps));
    }
    return HONE_OK;
}

hone_status kdf_launch_batch(hone_pbkdf2 *kdf, kdf_slot *slot, uint32_t iterations,
                             uint64_t key_bytes) {
    const size_t row = ((size_t)slot->items + ROW_MULTIPLE - 1) / ROW_MULTIPLE * ROW_MULTIPLE;
    TRY(device_secret_reserve(&kdf->state, kdf->compute, row * STATE_DIGESTS * kdf->digest_bytes));
    TRY(device_secret_reserve(&slot->keys, kdf->compute, slot->keys_end - slot->keys_start));
    TRY(launch(kdf, KDF_INIT, slot->items,
               ARGUMENT_LIST(BY_VALUE(slot->items), BY_VALUE(slot->first_block),
                             BY_VALUE(key_bytes), BY_BUFFER(slot->bounds.buffer),
                             BY_BUFFER(slot->data.buffer), BY_BUFFER(kdf->state.buffer))));
    TRY(launch_loops(kdf, slot->items, iterations - 1));
    TRY(launch(kdf, KDF_FINISH, slot->items,
               ARGUMENT_LIST(BY_VALUE(slot->items), BY_VALUE(slot->first_block),
                             BY_VALUE(key_bytes), BY_BUFFER(kdf->state.buffer),
                             BY_BUFFER(slot->keys.buffer))));
    return hone_event_record(kdf->compute, &slot->done);
}
