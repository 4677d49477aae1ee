/* A hash table that finds the index of an item in an array that the caller keeps.
 *
 * Items are numbered from 0 in the order they were added, and none is removed. The table holds only
 * hashes and indices, so the array may move and a key may be anything. It uses linear probing and
 * is at most half full. A lookup allocates nothing and writes nothing. */
#ifndef BASE_HASH_TABLE_H
#define BASE_HASH_TABLE_H

#include "base/error.h"

#define HASH_TABLE_ABSENT SIZE_MAX

typedef struct hash_slot {
    uint32_t hash;
    uint32_t number; /* the item's index plus 1, or 0 in a free slot */
} hash_slot;

/* Starts as {0}. */
typedef struct hash_table {
    hash_slot *slots;
    size_t count, slot_count;
} hash_table;

/* Whether the item at `index` has this key. */
typedef bool hash_table_match(const void *items, size_t index, const void *key);

/* The index of the item with this key, or HASH_TABLE_ABSENT. The low 32 bits of `key_hash` must be
 * well mixed, as hash_key's are. `items` and `key` are only passed on to `matches`. */
static inline size_t hash_table_find(const hash_table *table, uint64_t key_hash,
                                     hash_table_match *matches, const void *items,
                                     const void *key) {
    const size_t mask = table->slot_count - 1;
    for (size_t at = key_hash & mask; table->slots && table->slots[at].number;
         at = (at + 1) & mask) {
        const hash_slot used = table->slots[at];
        if (used.hash == (uint32_t)key_hash && matches(items, used.number - 1, key)) {
            return used.number - 1;
        }
    }
    return HASH_TABLE_ABSENT;
}

/* Adds an item whose key is absent. Its index is the former count. A failure changes nothing. */
hone_status hash_table_add(hash_table *table, uint64_t key_hash);

/* Leaves the table empty and usable. */
void hash_table_free(hash_table *table);

#endif
