/* Creating a PBKDF2 handle: its queues, tuned plan and batch size. */
#include "kdf/pbkdf2.h"

#include <stdlib.h>

enum {
    USUAL_ITERATIONS = 4096,
    MAX_BATCH_ITEMS = 1 << 24,

    /* Without a sweep. */
    CPU_ITEMS_PER_UNIT = 512,
    GPU_ITEMS_PER_UNIT = 2048
};

static const struct {
    const char *variant;
    size_t digest_bytes;
} hashes[] = {[HONE_KDF_SHA1] = {"sha1", 20},
              [HONE_KDF_SHA256] = {"sha256", 32},
              [HONE_KDF_SHA512] = {"sha512", 64}};

static hone_status choose_batch(hone_pbkdf2 *kdf, hone_db *db, const hone_problem *problem,
                                const hone_device *device) {
    const uint64_t units = hone_device_limit(device, HONE_LIMIT_COMPUTE_UNITS);
    const bool is_cpu = strcmp(hone_device_type(device), "cpu") == 0;
    uint64_t items = (units ? units : 1) * (is_cpu ? CPU_ITEMS_PER_UNIT : GPU_ITEMS_PER_UNIT);
    const hone_status status = hone_batch_lookup(db, problem, device, NULL, 0, &kdf->swept);
    TRY(status == HONE_ERROR_NOT_FOUND ? HONE_OK : status);

    /* A sweep of one iteration never ran the loop, and would allow one iteration a launch. */
    if (hone_batch_iterations(kdf->swept, 1) == 1) {
        hone_batch_release(kdf->swept);
        kdf->swept = NULL;
    }
    items = kdf->swept ? hone_batch_peak(kdf->swept) : items;
    kdf->batch_items = items < MAX_BATCH_ITEMS ? items : MAX_BATCH_ITEMS;
    return HONE_OK;
}

static hone_status set_up(hone_pbkdf2 *kdf, hone_db *db, const hone_problem *problem,
                          const hone_device *device) {
    TRY(hone_queue_create(device, &kdf->compute));
    TRY(hone_queue_create(device, &kdf->transfer));
    TRY(choose_batch(kdf, db, problem, device));
    const int64_t size[] = {(int64_t)kdf->batch_items, USUAL_ITERATIONS};
    TRY(hone_prepare(db, problem, kdf->compute, size, 2, &kdf->plan));
    int64_t lanes = 0;
    TRY(hone_config_integer(hone_plan_config(kdf->plan), "LANES", &lanes));
    kdf->lanes = (size_t)lanes;
    return HONE_OK;
}

hone_status hone_pbkdf2_create(hone_db *db, const hone_device *device, hone_kdf_hash hash,
                               hone_pbkdf2 **kdf) {
    REQUIRE(kdf != NULL);
    *kdf = NULL;
    if ((size_t)hash >= sizeof hashes / sizeof *hashes) {
        return FAIL(HONE_ERROR_ARGUMENT, "%d is not a hone_kdf_hash", (int)hash);
    }
    TRY(device ? HONE_OK : hone_device_find(NULL, &device));
    TRY(addon_register(kdf_files));
    hone_pbkdf2 *made = malloc(sizeof *made);
    REQUIRE_MEMORY(made);
    *made = (hone_pbkdf2){.digest_bytes = hashes[hash].digest_bytes,
                          .creator = getpid(),
                          .lock = PTHREAD_MUTEX_INITIALIZER};
    hone_problem *problem = NULL;
    hone_status status = hone_problem_load("hone/kdf/pbkdf2.json", hashes[hash].variant, &problem);
    if (status == HONE_OK) {
        status = set_up(made, db, problem, device);
    }
    hone_problem_release(problem);
    if (status != HONE_OK) {
        hone_pbkdf2_release(made);
        return status;
    }
    *kdf = made;
    return HONE_OK;
}

void hone_pbkdf2_release(hone_pbkdf2 *kdf) {
    if (!kdf) {
        return;
    }
    for (kdf_slot *slot = kdf->slots; slot < kdf->slots + KDF_SLOTS; slot++) {
        hone_buffer_release(slot->bounds.buffer);
        hone_buffer_release(slot->data.buffer);
        hone_buffer_release(slot->keys.buffer);
    }
    hone_buffer_release(kdf->state.buffer);
    free(kdf->bounds.data);
    free(kdf->data.data);
    hone_batch_release(kdf->swept);
    hone_plan_release(kdf->plan);
    hone_queue_release(kdf->compute);
    hone_queue_release(kdf->transfer);
    pthread_mutex_destroy(&kdf->lock);
    free(kdf);
}

const hone_config *hone_pbkdf2_config(const hone_pbkdf2 *kdf) {
    return kdf ? hone_plan_config(kdf->plan) : NULL;
}

size_t hone_pbkdf2_batch(const hone_pbkdf2 *kdf) {
    return kdf ? kdf->batch_items : 0;
}
