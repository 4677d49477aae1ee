/* Deriving keys: sends the inputs in double-buffered batches, reads the keys back, and wipes both
 * sides. */
#include "kdf/pbkdf2.h"

#include <stdio.h>
#include <string.h>

enum {
    BATCH_DATA_BYTES = 64 << 20, /* long inputs end a batch early */
    MAX_INPUT_BYTES = 1 << 30
};

typedef struct derive_job {
    const hone_kdf_input *inputs;
    size_t count;
    uint32_t iterations;
    unsigned char *keys;
    size_t key_bytes, key_blocks;
    size_t sent;    /* items, counted over all keys */
    size_t written; /* bytes of `keys` */
} derive_job;

static hone_status refuse_input(const hone_kdf_input *input, size_t index) {
    if (input->password_bytes > MAX_INPUT_BYTES || input->salt_bytes > MAX_INPUT_BYTES) {
        return FAIL(HONE_ERROR_ARGUMENT, "input %zu has a password or salt of over 1 GiB", index);
    }
    return FAIL(HONE_ERROR_ARGUMENT, "input %zu has a length for a NULL password or salt", index);
}

static bool is_usable(const void *data, size_t bytes) {
    return bytes <= MAX_INPUT_BYTES && (data || bytes == 0);
}

static bool lies_under_keys(const derive_job *job, const void *data, size_t bytes) {
    const uintptr_t start = (uintptr_t)data, keys = (uintptr_t)job->keys;
    return bytes > 0 && job->written > 0 && start < keys + job->written && keys < start + bytes;
}

static bool is_overwritten(const derive_job *job, const hone_kdf_input *input) {
    return lies_under_keys(job, input, sizeof *input) ||
           lies_under_keys(job, input->password, input->password_bytes) ||
           lies_under_keys(job, input->salt, input->salt_bytes);
}

static size_t append(unsigned char *data, size_t at, const void *part, size_t bytes) {
    if (bytes > 0) {
        memcpy(data + at, part, bytes);
    }
    return at + bytes;
}

/* Packs the inputs from `first` up to `*end`, or fewer if they are long. */
static hone_status pack(hone_pbkdf2 *kdf, const derive_job *job, size_t first, size_t *end) {
    const hone_kdf_input *inputs = job->inputs;
    size_t bytes = 0, next = first;
    for (; next < *end && bytes < BATCH_DATA_BYTES; next++) {
        const hone_kdf_input *input = &inputs[next];
        if (is_overwritten(job, input)) {
            return FAIL(HONE_ERROR_ARGUMENT, "the keys overlap input %zu", next);
        }
        if (!is_usable(input->password, input->password_bytes) ||
            !is_usable(input->salt, input->salt_bytes)) {
            return refuse_input(input, next);
        }
        bytes += input->password_bytes + input->salt_bytes;
    }
    *end = next;
    TRY(host_secret_reserve(&kdf->bounds, (2 * (next - first) + 1) * sizeof(uint64_t)));
    TRY(host_secret_reserve(&kdf->data, bytes));
    uint64_t *bound = kdf->bounds.data;
    unsigned char *data = kdf->data.data;
    size_t at = *bound++ = 0;
    for (const hone_kdf_input *input = inputs + first; input < inputs + next; input++) {
        at = *bound++ = append(data, at, input->password, input->password_bytes);
        at = *bound++ = append(data, at, input->salt, input->salt_bytes);
    }
    return HONE_OK;
}

static hone_status upload(hone_pbkdf2 *kdf, device_secret *to, const host_secret *from) {
    TRY(device_secret_reserve(to, kdf->transfer, from->used));
    return hone_buffer_write(kdf->transfer, to->buffer, 0, from->data, from->used);
}

static size_t start_of_item(const hone_pbkdf2 *kdf, const derive_job *job, size_t item) {
    return item / job->key_blocks * job->key_bytes + item % job->key_blocks * kdf->digest_bytes;
}

static hone_status send(hone_pbkdf2 *kdf, derive_job *job, kdf_slot *slot) {
    const size_t left = job->count * job->key_blocks - job->sent;
    size_t end = job->sent + (left < kdf->batch_items ? left : kdf->batch_items);
    size_t end_key = (end - 1) / job->key_blocks + 1;
    TRY(pack(kdf, job, job->sent / job->key_blocks, &end_key));
    end = end < end_key * job->key_blocks ? end : end_key * job->key_blocks;

    slot->items = (uint32_t)(end - job->sent);
    slot->first_block = (uint32_t)(job->sent % job->key_blocks);
    slot->keys_start = start_of_item(kdf, job, job->sent);
    slot->keys_end = start_of_item(kdf, job, end);
    job->sent = end;
    TRY(upload(kdf, &slot->bounds, &kdf->bounds));
    TRY(upload(kdf, &slot->data, &kdf->data));
    TRY(hone_queue_finish(kdf->transfer));
    TRY(kdf_launch_batch(kdf, slot, job->iterations, job->key_bytes));
    host_secret_wipe(&kdf->bounds);
    host_secret_wipe(&kdf->data);
    return HONE_OK;
}

static hone_status collect(hone_pbkdf2 *kdf, derive_job *job, kdf_slot *slot) {
    if (!slot->done) {
        return HONE_OK;
    }
    TRY(hone_event_wait(slot->done));
    hone_event_release(slot->done);
    slot->done = NULL;
    job->written = slot->keys_end;
    return hone_buffer_read(kdf->transfer, slot->keys.buffer, 0, job->keys + slot->keys_start,
                            slot->keys_end - slot->keys_start);
}

static hone_status run(hone_pbkdf2 *kdf, derive_job *job) {
    size_t turn = 0;
    for (; job->sent < job->count * job->key_blocks; turn ^= 1) {
        TRY(send(kdf, job, &kdf->slots[turn]));
        TRY(collect(kdf, job, &kdf->slots[turn ^ 1]));
    }
    return collect(kdf, job, &kdf->slots[turn ^ 1]);
}

static void keep_first(hone_status *status, hone_status next) {
    *status = *status == HONE_OK ? next : *status;
}

/* Does all that it can, whatever fails. */
static hone_status wipe(hone_pbkdf2 *kdf) {
    hone_status status = hone_queue_finish(kdf->transfer);
    host_secret_wipe(&kdf->bounds);
    host_secret_wipe(&kdf->data);
    for (kdf_slot *slot = kdf->slots; slot < kdf->slots + KDF_SLOTS; slot++) {
        hone_event_release(slot->done);
        slot->done = NULL;
        keep_first(&status, device_secret_wipe(&slot->bounds, kdf->compute));
        keep_first(&status, device_secret_wipe(&slot->data, kdf->compute));
        keep_first(&status, device_secret_wipe(&slot->keys, kdf->compute));
    }
    keep_first(&status, device_secret_wipe(&kdf->state, kdf->compute));
    keep_first(&status, hone_queue_finish(kdf->compute));
    return status;
}

static hone_status run_and_wipe(hone_pbkdf2 *kdf, derive_job *job) {
    const hone_status status = run(kdf, job);
    if (status == HONE_OK) {
        return wipe(kdf);
    }
    char cause[1024];
    snprintf(cause, sizeof cause, "%s", hone_error_message());
    return FAIL(status, "%s%s", cause, wipe(kdf) == HONE_OK ? "" : "; the device was not wiped");
}

hone_status hone_pbkdf2_derive(hone_pbkdf2 *kdf, const hone_kdf_input *inputs, size_t count,
                               uint32_t iterations, void *keys, size_t key_bytes) {
    REQUIRE(kdf != NULL);
    REQUIRE(iterations > 0);
    REQUIRE(key_bytes > 0);
    REQUIRE(count == 0 || (inputs != NULL && keys != NULL));
    if (key_bytes > UINT32_MAX * kdf->digest_bytes) {
        return FAIL(HONE_ERROR_ARGUMENT, "a key has at most 2^32 - 1 digests, not %zu bytes",
                    key_bytes);
    }
    if (count > SIZE_MAX / key_bytes) {
        return FAIL(HONE_ERROR_ARGUMENT, "%zu keys of %zu bytes cannot be in memory", count,
                    key_bytes);
    }
    derive_job job = {.inputs = inputs,
                      .count = count,
                      .iterations = iterations,
                      .keys = keys,
                      .key_bytes = key_bytes,
                      .key_blocks = (key_bytes - 1) / kdf->digest_bytes + 1};
    TRY(addon_lock(&kdf->lock, kdf->creator));
    const hone_status status = run_and_wipe(kdf, &job);
    pthread_mutex_unlock(&kdf->lock);
    if (status != HONE_OK && job.written > 0) {
        explicit_bzero(keys, job.written);
    }
    return status;
}
