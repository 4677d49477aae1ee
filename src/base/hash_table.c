#include "base/hash_table.h"

#include <stdlib.h>

static void place(hash_slot *slots, size_t slot_count, hash_slot slot) {
    size_t at = slot.hash & (slot_count - 1);
    while (slots[at].number) {
        at = (at + 1) & (slot_count - 1);
    }
    slots[at] = slot;
}

static hone_status grow(hash_table *table) {
    const size_t slot_count = table->slot_count ? table->slot_count * 2 : 16;
    hash_slot *slots = slot_count <= UINT32_MAX ? calloc(slot_count, sizeof *slots) : NULL;
    REQUIRE_MEMORY(slots);
    for (size_t i = 0; i < table->slot_count; i++) {
        if (table->slots[i].number) {
            place(slots, slot_count, table->slots[i]);
        }
    }
    free(table->slots);
    table->slots = slots;
    table->slot_count = slot_count;
    return HONE_OK;
}

hone_status hash_table_add(hash_table *table, uint64_t key_hash) {
    if (table->count * 2 >= table->slot_count) {
        TRY(grow(table));
    }
    const hash_slot added = {(uint32_t)key_hash, (uint32_t)++table->count};
    place(table->slots, table->slot_count, added);
    return HONE_OK;
}

void hash_table_free(hash_table *table) {
    free(table->slots);
    *table = (hash_table){0};
}
