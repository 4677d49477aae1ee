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

static bool is_point(const void *items, size_t number, const void *point) {
    const point_set *set = items;
    return memcmp(point_set_at(set, number), point, set->width * sizeof *set->points) == 0;
}

size_t point_set_find(const point_set *set, const value_index *point) {
    return hash_table_find(&set->table, point_hash(point, set->width), is_point, set, point);
}

hone_status point_set_add(point_set *set, const value_index *point, size_t *number) {
    const uint64_t key_hash = point_hash(point, set->width);
    *number = hash_table_find(&set->table, key_hash, is_point, set, point);
    if (*number == POINT_ABSENT) {
        /* One more, so that a space without parameters has an array too. */
        TRY(ARRAY_RESERVE(set->points, set->capacity, (set->count + 1) * set->width + 1));
        TRY(hash_table_add(&set->table, key_hash));
        memcpy(set->points + set->count * set->width, point, set->width * sizeof *point);
        *number = set->count++;
    }
    return HONE_OK;
}

void point_set_free(point_set *set) {
    free(set->points);
    hash_table_free(&set->table);
    *set = (point_set){.width = set->width};
}
