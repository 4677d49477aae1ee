/* The state of one PBKDF2 handle. kernels/kdf/pbkdf2.cl defines items and the kernels' arguments.
 */
#ifndef KDF_PBKDF2_H
#define KDF_PBKDF2_H

#include "addon/addon.h"
#include "kdf/wiped_buffers.h"

#include <hone/batch.h>
#include <hone/kdf.h>
#include <hone/lookup.h>
#include <pthread.h>

typedef enum kdf_stage {
    KDF_INIT,
    KDF_LOOP,
    KDF_FINISH
} kdf_stage;

enum {
    KDF_SLOTS = 2
};

/* One batch on its way. While the device works on one slot, the host fills and empties the other.
 */
typedef struct kdf_slot {
    device_secret bounds, data, keys;
    uint32_t items, first_block;
    size_t keys_start, keys_end; /* its bytes of the caller's keys */
    hone_event *done;            /* NULL unless it has keys to collect */
} kdf_slot;

struct hone_pbkdf2 {
    size_t digest_bytes;
    hone_plan *plan;
    size_t lanes; /* items in one work-item of the loop */
    hone_queue *compute, *transfer;
    size_t batch_items;
    hone_batch *swept; /* NULL if this hardware has no stored sweep */

    pid_t creator;
    pthread_mutex_t lock; /* over the rest */

    /* Without a sweep: this many iterations of this many items are a launch of a good length. */
    double paced_steps;
    size_t paced_items;

    host_secret bounds, data;
    device_secret state;
    kdf_slot slots[KDF_SLOTS];
};

/* Queues the kernels of a batch whose inputs are on the device, and sets its `done`. */
hone_status kdf_launch_batch(hone_pbkdf2 *kdf, kdf_slot *slot, uint32_t iterations,
                             uint64_t key_bytes);

#endif
