#include "support/support.h"

#include "base/hash_table.h"
#include "base/random.h"
#include "base/string_set.h"

#include <stdio.h>

enum {
    KEYS = 700
};

static bool is_key(const void *keys, size_t index, const void *key) {
    return ((const uint64_t *)keys)[index] == *(const uint64_t *)key;
}

/* Adds random keys, and compares every lookup with a plain array. Only the bits of a hash in `kept`
 * vary, and the others are 1: so few bits make collisions, in runs that wrap around the end. */
static void compare_with_an_array(hash_table *table, uint64_t seed, uint64_t kept) {
    random_state random = {seed};
    uint64_t keys[KEYS] = {0};
    size_t index_of[KEYS];
    size_t count = 0;
    for (size_t key = 0; key < KEYS; key++) {
        index_of[key] = HASH_TABLE_ABSENT;
    }
    for (int step = 0; step < 4 * KEYS; step++) {
        const uint64_t key = random_below(&random, KEYS);
        const uint64_t key_hash = random_mix(key) | ~kept;
        assert_int_equal(hash_table_find(table, key_hash, is_key, keys, &key), index_of[key]);
        if (index_of[key] == HASH_TABLE_ABSENT && random_below(&random, 2) == 0) {
            assert_int_equal(hash_table_add(table, key_hash), HONE_OK);
            index_of[key] = count;
            keys[count++] = key;
        }
        assert_int_equal(table->count, count);
        assert_true(table->count * 2 <= table->slot_count);
    }
    assert_true(count > KEYS / 2 && count < KEYS);
}

static void lookups_agree_with_an_array_however_hashes_collide(void **state) {
    (void)state;
    const uint64_t kept[] = {UINT64_MAX, 0, 7, 0xff, 0xffff0000U, UINT64_MAX << 32U};
    hash_table table = {0};
    for (uint64_t seed = 0; seed < 18; seed++) {
        compare_with_an_array(&table, seed, kept[seed % (sizeof kept / sizeof *kept)]);
        hash_table_free(&table);
    }
}

static void strings_keep_the_index_of_their_first_addition(void **state) {
    (void)state;
    string_set set = {0};
    for (size_t i = 0; i < (size_t)3 * KEYS; i++) {
        char name[24];
        size_t index = 0;
        snprintf(name, sizeof name, "%.0zu", i % KEYS); /* the first is empty */
        assert_int_equal(string_set_has(&set, name), i >= KEYS);
        assert_int_equal(string_set_add(&set, name, &index), HONE_OK);
        assert_int_equal(index, i % KEYS);
        assert_string_equal(set.strings[index], name);
    }
    assert_int_equal(set.count, KEYS);
    string_set_free(&set);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lookups_agree_with_an_array_however_hashes_collide),
        cmocka_unit_test(strings_keep_the_index_of_their_first_addition),
    };
    return RUN_TESTS(tests);
}
