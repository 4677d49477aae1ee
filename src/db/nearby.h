/* The stored sizes of a device or a default, nearest first, reading few more than are taken. */
#ifndef DB_NEARBY_H
#define DB_NEARBY_H

#include "db/inquiry.h"

typedef struct spot {
    int64_t distance; /* as if it were fresh */
    shape size;
    int layer;
    int64_t series; /* 0 for a default */
} spot;

/* Starts with only the first three set. */
typedef struct nearby {
    const inquiry *asked;
    const char *scope; /* NULL for the series that have the name's key */
    const char *name;
    spot *spots; /* the caller frees them */
    size_t count, capacity, taken;
    int rings;     /* read so far */
    int64_t reach; /* of the latest ring */
} nearby;

/* The next spot if it is no further than `limit`, else NULL. It lasts until the next call. */
hone_status nearby_take(nearby *sizes, int64_t limit, const spot **next);

#endif
