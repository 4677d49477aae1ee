/* 128-bit FNV-1a. Stored fingerprints depend on it, so it never changes. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

typedef struct hash {
    uint64_t high, low;
} hash;

enum {
    HASH_TEXT_BYTES = 33
};

hash hash_start(void);
void hash_bytes(hash *state, const void *data, size_t bytes);

/* Includes the terminator, so that ("ab", "c") differs from ("a", "bc"). NULL counts as "". */
void hash_string(hash *state, const char *string);
void hash_integer(hash *state, int64_t integer);
void hash_format(const hash *state, char digits[HASH_TEXT_BYTES]);

/* A well-mixed word for hash tables. Not for storing. */
uint64_t hash_key(const void *data, size_t bytes);

#endif
