#include "base/hash.h"

#include "base/random.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

__extension__ typedef unsigned __int128 uint128;

hash hash_start(void) {
    return (hash){0x6c62272e07bb0142U, 0x62b821756295c58dU};
}

void hash_bytes(hash *state, const void *data, size_t bytes) {
    const uint128 prime = ((uint128)1 << 88U) + 0x13b;
    const unsigned char *byte = data;
    uint128 sum = (uint128)state->high << 64U | state->low;
    for (size_t i = 0; i < bytes; i++) {
        sum = (sum ^ byte[i]) * prime;
    }
    *state = (hash){(uint64_t)(sum >> 64U), (uint64_t)sum};
}

void hash_string(hash *state, const char *string) {
    string = string ? string : "";
    hash_bytes(state, string, strlen(string) + 1);
}

void hash_integer(hash *state, int64_t integer) {
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRId64, integer);
    hash_string(state, digits);
}

void hash_format(const hash *state, char digits[HASH_TEXT_BYTES]) {
    snprintf(digits, HASH_TEXT_BYTES, "%016" PRIx64 "%016" PRIx64, state->high, state->low);
}

uint64_t hash_key(const void *data, size_t bytes) {
    const unsigned char *byte = data;
    uint64_t key = bytes;
    uint64_t word = 0;
    for (; bytes >= sizeof word; bytes -= sizeof word, byte += sizeof word) {
        memcpy(&word, byte, sizeof word);
        key = random_mix(key ^ word);
    }
    word = 0;
    for (size_t i = 0; i < bytes; i++) {
        word = word << 8U | byte[i];
    }
    return random_mix(key ^ word);
}
