#include "search/point_set.h"

#include "base/array.h"

#include <stdlib.h>
#include <string.h>

uint64_t point_hash(const value_index *point, size_t width) {
    uint64_t bits = 0;
    for (size_t i = 0; i < width; i++) {
        bits = (bits + point[i] + 1) * 0x9e3779b97f4a7c15U;
    }
    return random_mix(bits);
}

static uint32_t *find_slot(const point_set *set, const value_index *point) {
    const size_t mask = set->slot_count - 1;
    size_t at = point_hash(point, set->width) & mask;
    while (set->slots[at] != 0 &&
           memcmp(point_set_at(set, set->slots[at] - 1), point, set->width * sizeof *point) != 0) {
        at = (at + 1) & mask;
    }
    return &set->slots[at];
}

size_t point_set_find(const point_set *set, const value_index *point) {
    const uint32_t slot = set->count > 0 ? *find_slot(set, point) : 0;
    return slot > 0 ? slot - 1 : POINT_ABSENT;
}

static hone_status grow_slots(point_set *set) {
    const size_t slot_count = set->slot_count > 0 ? set->slot_count * 2 : 16;
    uint32_t *slots = slot_count <= UINT32_MAX ? calloc(slot_count, sizeof *slots) : NULL;
    if (!slots) {
        return FAIL_MEMORY();
    }
    free(set->slots);
    set->slots = slots;
    set->slot_count = slot_count;
    for (size_t i = 0; i < set->count; i++) {
        *find_slot(set, point_set_at(set, i)) = (uint32_t)i + 1;
    }
    return HONE_OK;
}

hone_status point_set_add(point_set *set, const value_index *point, size_t *number) {
    /* One more, so that a space without parameters has an array too. */
    TRY(ARRAY_RESERVE(set->points, set->capacity, (set->count + 1) * set->width + 1));
    if (set->count * 2 >= set->slot_count) {
        TRY(grow_slots(set));
    }
    uint32_t *slot = find_slot(set, point);
    if (*slot == 0) {
        memcpy(set->points + set->count * set->width, point, set->width * sizeof *point);
        *slot = (uint32_t)++set->count;
    }
    *number = *slot - 1;
    return HONE_OK;
}

void point_set_free(point_set *set) {
    free(set->points);
    free(set->slots);
    *set = (point_set){.width = set->width};
}
