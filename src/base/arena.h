/* Memory that is freed all at once. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include <stddef.h>

/* Starts as {0}. */
typedef struct arena {
    struct arena_block *newest;
} arena;

/* Zeroed and aligned for any type; NULL without memory. */
void *arena_allocate(arena *pool, size_t count, size_t item_bytes);
char *arena_string(arena *pool, const char *string);
char *arena_substring(arena *pool, const char *start, size_t length);
void arena_free(arena *pool);

#endif
