#include "base/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    BLOCK_UNITS = 128
};

struct arena_block {
    struct arena_block *older;
    size_t used, capacity;
    max_align_t units[];
};

void *arena_allocate(arena *pool, size_t count, size_t item_bytes) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, item_bytes, &bytes) || bytes > SIZE_MAX / 2) {
        return NULL;
    }
    const size_t units = (bytes + sizeof(max_align_t) - 1) / sizeof(max_align_t);
    struct arena_block *block = pool->newest;
    if (!block || block->capacity - block->used < units) {
        const size_t capacity = units > BLOCK_UNITS ? units : BLOCK_UNITS;
        block = calloc(1, sizeof *block + capacity * sizeof(max_align_t));
        if (!block) {
            return NULL;
        }
        block->older = pool->newest;
        block->capacity = capacity;
        pool->newest = block;
    }
    block->used += units;
    return block->units + block->used - units;
}

char *arena_substring(arena *pool, const char *start, size_t length) {
    char *copy = arena_allocate(pool, length + 1, 1);
    return copy ? memcpy(copy, start, length) : NULL;
}

char *arena_string(arena *pool, const char *string) {
    return arena_substring(pool, string, strlen(string));
}

void arena_free(arena *pool) {
    while (pool->newest) {
        struct arena_block *block = pool->newest;
        pool->newest = block->older;
        free(block);
    }
}
