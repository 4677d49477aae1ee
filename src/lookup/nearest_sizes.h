/* The stored sizes of a device or a default, nearest first, reading few more than are taken. */
#ifndef LOOKUP_NEAREST_SIZES_H
#define LOOKUP_NEAREST_SIZES_H

#include "lookup/query.h"

typedef struct stored_size {
    int64_t distance; /* as if it were fresh */
    shape size;
    int layer;
    int64_t series; /* 0 for a default */
} stored_size;

/* Starts with only the first three set. */
typedef struct nearest_sizes {
    const query_state *asked;
    const char *scope; /* NULL for the series that have the name's key */
    const char *name;
    stored_size *entries; /* the caller frees them */
    size_t count, capacity, taken;
    int rings;     /* read so far */
    int64_t reach; /* of the latest ring */
} nearest_sizes;

/* The next size if it is no further than `limit`, else NULL. It lasts until the next call. */
hone_status nearest_sizes_take(nearest_sizes *sizes, int64_t limit, const stored_size **next);

#endif
