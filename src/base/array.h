/* Growing arrays. */
#ifndef BASE_ARRAY_H
#define BASE_ARRAY_H

#include "base/error.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* `items` is the address of the array's pointer. New room is not cleared. */
hone_status array_reserve(void *items, size_t *capacity, size_t wanted, size_t item_bytes);

#define ARRAY_RESERVE(items, capacity, wanted)                                                     \
    array_reserve(&(items), &(capacity), (wanted), sizeof *(items))

#endif
