/* Distinct strings, numbered in the order they were added. */
#ifndef BASE_STRING_SET_H
#define BASE_STRING_SET_H

#include "base/arena.h"
#include "base/hash_table.h"

/* Starts as {0}. */
typedef struct string_set {
    const char **strings;
    size_t count, capacity;
    hash_table table;
    arena pool;
} string_set;

/* Copies the string if it is new, and then its index is the former count. `index` may be NULL. */
hone_status string_set_add(string_set *set, const char *string, size_t *index);
bool string_set_has(const string_set *set, const char *string);
void string_set_free(string_set *set);

#endif
