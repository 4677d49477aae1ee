#include "base/string_set.h"

#include "base/array.h"
#include "base/hash.h"

#include <stdlib.h>
#include <string.h>

static size_t *find_slot(const string_set *set, const char *string) {
    const size_t mask = set->slot_count - 1;
    size_t at = hash_key(string, strlen(string)) & mask;
    while (set->slots[at] && strcmp(set->strings[set->slots[at] - 1], string) != 0) {
        at = (at + 1) & mask;
    }
    return &set->slots[at];
}

static hone_status grow(string_set *set) {
    const size_t slot_count = set->slot_count ? set->slot_count * 2 : 16;
    size_t *slots = calloc(slot_count, sizeof *slots);
    if (!slots) {
        return FAIL_MEMORY();
    }
    free(set->slots);
    set->slots = slots;
    set->slot_count = slot_count;
    for (size_t i = 0; i < set->count; i++) {
        *find_slot(set, set->strings[i]) = i + 1;
    }
    return HONE_OK;
}

hone_status string_set_add(string_set *set, const char *string, size_t *index) {
    if (set->count * 2 >= set->slot_count) {
        TRY(grow(set));
    }
    size_t *slot = find_slot(set, string);
    if (!*slot) {
        TRY(ARRAY_RESERVE(set->strings, set->capacity, set->count + 1));
        set->strings[set->count] = arena_string(&set->pool, string);
        if (!set->strings[set->count]) {
            return FAIL_MEMORY();
        }
        *slot = ++set->count;
    }
    if (index) {
        *index = *slot - 1;
    }
    return HONE_OK;
}

bool string_set_has(const string_set *set, const char *string) {
    return set->count > 0 && *find_slot(set, string) != 0;
}

void string_set_free(string_set *set) {
    free(set->strings);
    free(set->slots);
    arena_free(&set->pool);
    *set = (string_set){0};
}
