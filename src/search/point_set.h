/* Distinct points, numbered in the order added. */
#ifndef SEARCH_POINT_SET_H
#define SEARCH_POINT_SET_H

#include "base/hash_table.h"
#include "space/space.h"

#define POINT_ABSENT HASH_TABLE_ABSENT

/* Starts as {.width = the number of parameters}. */
typedef struct point_set {
    size_t width, count;
    value_index *points;
    size_t capacity;
    hash_table table;
} point_set;

uint64_t point_hash(const value_index *point, size_t width);

/* The point's number, or POINT_ABSENT. */
size_t point_set_find(const point_set *set, const value_index *point);

/* Gives the number that the point has, new or not. */
hone_status point_set_add(point_set *set, const value_index *point, size_t *number);

/* Valid until the next addition. */
static inline const value_index *point_set_at(const point_set *set, size_t number) {
    return set->points + number * set->width;
}

void point_set_free(point_set *set);

#endif
