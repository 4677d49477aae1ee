#include "base/string_set.h"

#include "base/array.h"
#include "base/hash.h"

#include <stdlib.h>
#include <string.h>

static bool is_string(const void *strings, size_t index, const void *string) {
    return strcmp(((const char *const *)strings)[index], string) == 0;
}

hone_status string_set_add(string_set *set, const char *string, size_t *index) {
    const uint64_t key_hash = hash_key(string, strlen(string));
    size_t found = hash_table_find(&set->table, key_hash, is_string, set->strings, string);
    if (found == HASH_TABLE_ABSENT) {
        TRY(ARRAY_RESERVE(set->strings, set->capacity, set->count + 1));
        set->strings[set->count] = arena_string(&set->pool, string);
        REQUIRE_MEMORY(set->strings[set->count]);
        TRY(hash_table_add(&set->table, key_hash));
        found = set->count++;
    }
    if (index) {
        *index = found;
    }
    return HONE_OK;
}

bool string_set_has(const string_set *set, const char *string) {
    const uint64_t key_hash = hash_key(string, strlen(string));
    return hash_table_find(&set->table, key_hash, is_string, set->strings, string) !=
           HASH_TABLE_ABSENT;
}

void string_set_free(string_set *set) {
    free(set->strings);
    hash_table_free(&set->table);
    arena_free(&set->pool);
    *set = (string_set){0};
}
