/* SHA and HMAC as the standards give them, in small code: for messages of any length, which are
 * hashed once a key, and for the reference. */
#pragma once

#include "sha.h"

#if HONE_OPENCL
#define OUTLINED static __attribute__((noinline))
#else
#define OUTLINED static __device__ __noinline__
#endif

INLINE word plain_rotate(word x, int right) {
    return x >> right | x << (WORD_BITS - right);
}

#if SHA == 1

#define OVER_PASSES UNROLLED /* since the rounds differ */

INLINE word plain_schedule(const word *w, int t) {
    return plain_rotate(w[(t - 3) & 15] ^ w[(t - 8) & 15] ^ w[(t - 14) & 15] ^ w[t & 15], 31);
}

INLINE void plain_round(word *v, word scheduled, int t) {
    const word b = v[1], c = v[2], d = v[3];
    const word f = t < 20 ? (b & c) | (~b & d) : t / 20 == 2 ? (b & c) | (d & (b | c)) : b ^ c ^ d;
    const word next = plain_rotate(v[0], 27) + f + v[4] + ROUND_CONSTANT(t) + scheduled;
    v[4] = d;
    v[3] = c;
    v[2] = plain_rotate(b, 2);
    v[1] = v[0];
    v[0] = next;
}

#else

#define OVER_PASSES ROLLED

INLINE word plain_big_sigma(word x, int i, int j, int k) {
    return plain_rotate(x, i) ^ plain_rotate(x, j) ^ plain_rotate(x, k);
}

INLINE word plain_small_sigma(word x, int i, int j, int k) {
    return plain_rotate(x, i) ^ plain_rotate(x, j) ^ x >> k;
}

INLINE word plain_schedule(const word *w, int t) {
    return w[t & 15] + plain_small_sigma(w[(t - 15) & 15], SMALL_SIGMA0) + w[(t - 7) & 15] +
           plain_small_sigma(w[(t - 2) & 15], SMALL_SIGMA1);
}

INLINE void plain_round(word *v, word scheduled, int t) {
    const word t1 = v[7] + plain_big_sigma(v[4], BIG_SIGMA1) + ((v[4] & v[5]) | (~v[4] & v[6])) +
                    ROUND_CONSTANT(t) + scheduled;
    const word t2 = plain_big_sigma(v[0], BIG_SIGMA0) + ((v[0] & v[1]) | (v[2] & (v[0] | v[1])));
    UNROLLED for (int i = 7; i > 0; i--) {
        v[i] = v[i - 1];
    }
    v[4] += t1;
    v[0] = t1 + t2;
}

#endif

OUTLINED void plain_compress(word *chain, const word *block) {
    word v[DIGEST_WORDS], w[BLOCK_WORDS];
    UNROLLED for (int i = 0; i < DIGEST_WORDS; i++) {
        v[i] = chain[i];
    }
    UNROLLED for (int i = 0; i < BLOCK_WORDS; i++) {
        w[i] = block[i];
    }
    OVER_PASSES for (int first = 0; first < ROUNDS; first += 16) {
        UNROLLED for (int i = 0; i < 16; i++) {
            plain_round(v, w[i], first + i);
        }
        if (first + 16 < ROUNDS) {
            UNROLLED for (int i = 0; i < 16; i++) {
                w[i] = plain_schedule(w, i);
            }
        }
    }
    UNROLLED for (int i = 0; i < DIGEST_WORDS; i++) {
        chain[i] += v[i];
    }
}

/* Bytes in device memory, and then up to five more from the low end of `tail`, highest first. */
typedef struct message {
    const GLOBAL uint8_t *data;
    uint64_t bytes, tail;
    int tail_bytes;
} message;

/* Zeros follow the message. */
INLINE void read_block(word *block, message text, uint64_t at) {
    const uint64_t end = text.bytes + text.tail_bytes;
    ROLLED for (int i = 0; i < BLOCK_WORDS; i++) {
        word sum = 0;
        ROLLED for (int shift = WORD_BITS - 8; shift >= 0 && at < end; shift -= 8, at++) {
            const uint8_t byte = at < text.bytes ? text.data[at] : text.tail >> 8 * (end - 1 - at);
            sum |= (word)byte << shift;
        }
        block[i] = sum;
    }
}

/* Ends a hash whose `chain` has had `hashed` bytes. The message's tail is its 0x80 marker. */
OUTLINED void hash_message(word *chain, word *block, message text, uint64_t hashed) {
    const uint64_t end = text.bytes + text.tail_bytes, bits = 8 * (hashed + end - 1);
    ROLLED for (uint64_t at = 0; at < end + 2 * WORD_BYTES; at += BLOCK_BYTES) {
        read_block(block, text, at);
        if (at + BLOCK_BYTES >= end + 2 * WORD_BYTES) {
            block[BLOCK_WORDS - 2] = WORD_BITS == 32 ? (word)(bits >> 32) : 0;
            block[BLOCK_WORDS - 1] = (word)bits;
        }
        plain_compress(chain, block);
    }
}

/* `digest` becomes the hash of itself after the key block that gave `keyed`. */
INLINE void hash_digest(word *digest, word *block, const word *keyed) {
    UNROLLED for (int i = 0; i < DIGEST_WORDS; i++) {
        block[i] = digest[i];
        digest[i] = keyed[i];
    }
    UNROLLED for (int i = DIGEST_WORDS; i < BLOCK_WORDS; i++) {
        block[i] = padding_word(i);
    }
    plain_compress(digest, block);
}

typedef struct hmac {
    word inner[DIGEST_WORDS], outer[DIGEST_WORDS]; /* the chains after the two key blocks */
    word digest[DIGEST_WORDS];
    word key[BLOCK_WORDS], block[BLOCK_WORDS];
} hmac;

INLINE void start_chain(word *chain) {
    UNROLLED for (int i = 0; i < DIGEST_WORDS; i++) {
        chain[i] = FIRST_CHAIN(i);
    }
}

INLINE void hash_key(hmac *mac, word *chain, uint8_t pad) {
    start_chain(chain);
    UNROLLED for (int i = 0; i < BLOCK_WORDS; i++) {
        mac->block[i] = mac->key[i] ^ (word)0x0101010101010101 * pad;
    }
    plain_compress(chain, mac->block);
}

/* Leaves PBKDF2's first digest for the key's block `number`, which counts from 1. The password
 * lies between bounds[0] and bounds[1] of `data`, and the salt from there to bounds[2]. */
INLINE void hmac_start(hmac *mac, const GLOBAL uint8_t *data, const GLOBAL uint64_t *bounds,
                       uint32_t number) {
    const message password = {data + bounds[0], bounds[1] - bounds[0], 0, 0};
    if (password.bytes > BLOCK_BYTES) {
        const message marked = {password.data, password.bytes, 0x80, 1};
        UNROLLED for (int i = DIGEST_WORDS; i < BLOCK_WORDS; i++) {
            mac->key[i] = 0;
        }
        start_chain(mac->key);
        hash_message(mac->key, mac->block, marked, 0);
    } else {
        read_block(mac->key, password, 0);
    }
    hash_key(mac, mac->inner, 0x36);
    hash_key(mac, mac->outer, 0x5C);

    const message salt = {data + bounds[1], bounds[2] - bounds[1], (uint64_t)number << 8 | 0x80, 5};
    UNROLLED for (int i = 0; i < DIGEST_WORDS; i++) {
        mac->digest[i] = mac->inner[i];
    }
    hash_message(mac->digest, mac->block, salt, BLOCK_BYTES);
    hash_digest(mac->digest, mac->block, mac->outer);
}

/* Arrays that are indexed at run time live in device memory, which outlasts the kernel. */
INLINE void hmac_wipe(hmac *mac) {
    ROLLED for (uint32_t i = 0; i < sizeof *mac / sizeof(word); i++) {
        ((volatile word *)mac)[i] = 0;
    }
}
