/* PBKDF2 of RFC 8018 as a pipeline: init, any number of loop launches, finish.
 *
 * An item is one digest-sized block of one key. A batch is `items` consecutive ones, starting at
 * block `first` of its key 0, where each key has `key_bytes` bytes. */
#include "plain.h"
#if SHA == 1
#include "sha1.h"
#else
#include "sha2.h"
#endif

/* The state has a row for each word of these, and a column for each item. */
#define INNER 0
#define OUTER DIGEST_WORDS
#define LATEST (2 * DIGEST_WORDS)
#define SUM (3 * DIGEST_WORDS)

INLINE size_t row_words(uint32_t items) {
    return ((size_t)items + 15) / 16 * 16;
}

typedef struct place {
    uint64_t key;
    uint32_t block;
} place;

INLINE place place_of(size_t item, uint32_t first, uint64_t key_bytes) {
    const uint64_t blocks = (key_bytes + DIGEST_BYTES - 1) / DIGEST_BYTES;
    const uint64_t position = (uint64_t)first + item;
    const place found = {position / blocks, (uint32_t)(position % blocks)};
    return found;
}

/* `keys` starts with the batch's first item, and has no gaps. */
INLINE void write_block(GLOBAL uint8_t *keys, const word *sum, place at, uint32_t first,
                        uint64_t key_bytes) {
    const uint64_t start = (uint64_t)at.block * DIGEST_BYTES;
    keys += at.key * key_bytes + start - (uint64_t)first * DIGEST_BYTES;
    UNROLLED for (int i = 0; i < DIGEST_WORDS; i++) {
        ROLLED for (int j = 0; j < WORD_BYTES && start + i * WORD_BYTES + j < key_bytes; j++) {
            keys[i * WORD_BYTES + j] = (uint8_t)(sum[i] >> (WORD_BITS - 8 - 8 * j));
        }
    }
}

/* Does the first iteration. Key k has bounds 2k to 2k + 2. */
KERNEL void pbkdf2_init(uint32_t items, uint32_t first, uint64_t key_bytes,
                        const GLOBAL uint64_t *bounds, const GLOBAL uint8_t *data,
                        GLOBAL word *RESTRICT state) {
    const size_t item = get_global_id(0), row = row_words(items);
    if (item >= items) {
        return;
    }
    const place at = place_of(item, first, key_bytes);
    hmac mac;
    hmac_start(&mac, data, bounds + 2 * at.key, at.block + 1);
    ROLLED for (int i = 0; i < DIGEST_WORDS; i++) {
        state[(INNER + i) * row + item] = mac.inner[i];
        state[(OUTER + i) * row + item] = mac.outer[i];
        state[(LATEST + i) * row + item] = mac.digest[i];
        state[(SUM + i) * row + item] = mac.digest[i];
    }
    hmac_wipe(&mac);
}

/* As hash_digest, in the tuned forms. */
INLINE void hash_digests(words *digest, const words *keyed) {
    words v[DIGEST_WORDS], block[BLOCK_WORDS];
    UNROLLED for (int i = 0; i < DIGEST_WORDS; i++) {
        v[i] = keyed[i];
        block[i] = digest[i];
    }
    UNROLLED for (int i = DIGEST_WORDS; i < BLOCK_WORDS; i++) {
        block[i] = splat(padding_word(i));
    }
    run_rounds(v, block);
    UNROLLED for (int i = 0; i < DIGEST_WORDS; i++) {
        digest[i] = add_pair(v[i], keyed[i], i + 1);
    }
}

/* Does `steps` more iterations. With ONE_BODY, HMAC's two hashes share their code. */
KERNEL FOR_GROUP(GROUP, 1, 1)
void pbkdf2_loop(uint32_t items, uint32_t steps, GLOBAL words *RESTRICT state) {
    const size_t column = get_global_id(0), row = row_words(items) / LANES;
    if (column * LANES >= items) {
        return;
    }
    words inner[DIGEST_WORDS], outer[DIGEST_WORDS], latest[DIGEST_WORDS], sum[DIGEST_WORDS];
    UNROLLED for (int i = 0; i < DIGEST_WORDS; i++) {
        inner[i] = state[(INNER + i) * row + column];
        outer[i] = state[(OUTER + i) * row + column];
        latest[i] = state[(LATEST + i) * row + column];
        sum[i] = state[(SUM + i) * row + column];
    }
#if ROUND_ADDS || SCHEDULE_ADDS
    /* One use ahead of the loop keeps multiply-add's factor in a uniform register throughout. */
    steps = lane32(add32(splat32(0), splat32(steps), HONE_MULTIPLY), 0);
#endif
    ROLLED for (uint32_t step = 0; step < steps; step++) {
#if ONE_BODY
        ROLLED for (int is_outer = 0; is_outer < 2; is_outer++) {
            words keyed[DIGEST_WORDS];
            UNROLLED for (int i = 0; i < DIGEST_WORDS; i++) {
                keyed[i] = inner[i];
                inner[i] = outer[i];
                outer[i] = keyed[i];
            }
            hash_digests(latest, keyed);
        }
#else
        hash_digests(latest, inner);
        hash_digests(latest, outer);
#endif
        UNROLLED for (int i = 0; i < DIGEST_WORDS; i++) {
            sum[i] ^= latest[i];
        }
    }
    UNROLLED for (int i = 0; i < DIGEST_WORDS; i++) {
        state[(LATEST + i) * row + column] = latest[i];
        state[(SUM + i) * row + column] = sum[i];
    }
}

KERNEL void pbkdf2_finish(uint32_t items, uint32_t first, uint64_t key_bytes,
                          const GLOBAL word *RESTRICT state, GLOBAL uint8_t *RESTRICT keys) {
    const size_t item = get_global_id(0), row = row_words(items);
    if (item >= items) {
        return;
    }
    word sum[DIGEST_WORDS];
    UNROLLED for (int i = 0; i < DIGEST_WORDS; i++) {
        sum[i] = state[(SUM + i) * row + item];
    }
    write_block(keys, sum, place_of(item, first, key_bytes), first, key_bytes);
}

/* What tuning compares with: the whole of it in one launch, with no tuned form. */
KERNEL void pbkdf2_reference(uint32_t items, uint32_t steps, uint64_t key_bytes,
                             const GLOBAL uint64_t *bounds, const GLOBAL uint8_t *data,
                             GLOBAL uint8_t *RESTRICT keys) {
    if (get_global_id(0) >= items) {
        return;
    }
    const place at = place_of(get_global_id(0), 0, key_bytes);
    hmac mac;
    word sum[DIGEST_WORDS];
    hmac_start(&mac, data, bounds + 2 * at.key, at.block + 1);
    UNROLLED for (int i = 0; i < DIGEST_WORDS; i++) {
        sum[i] = mac.digest[i];
    }
    ROLLED for (uint32_t step = 0; step < steps; step++) {
        hash_digest(mac.digest, mac.block, mac.inner);
        hash_digest(mac.digest, mac.block, mac.outer);
        UNROLLED for (int i = 0; i < DIGEST_WORDS; i++) {
            sum[i] ^= mac.digest[i];
        }
    }
    write_block(keys, sum, at, 0, key_bytes);
}
