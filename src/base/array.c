#include "base/array.h"

#include <stdlib.h>
#include <string.h>

hone_status array_reserve(void *items, size_t *capacity, size_t wanted, size_t item_bytes) {
    if (wanted <= *capacity) {
        return HONE_OK;
    }
    const size_t doubled = *capacity < 8 ? 16 : *capacity * 2;
    const size_t grown = wanted > doubled ? wanted : doubled;
    void *memory = NULL;
    memcpy(&memory, items, sizeof memory);
    memory = reallocarray(memory, grown, item_bytes);
    REQUIRE_MEMORY(memory);
    memcpy(items, &memory, sizeof memory);
    *capacity = grown;
    return HONE_OK;
}
