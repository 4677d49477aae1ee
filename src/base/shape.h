/* A problem size, such as 1024x1024x512. */
#ifndef BASE_SHAPE_H
#define BASE_SHAPE_H

#include "base/error.h"

enum {
    SHAPE_MAX_RANK = 8,
    SHAPE_TEXT_BYTES = SHAPE_MAX_RANK * 21
};

/* Rank 0 means that the problem has no size. Unused extents are 0. */
typedef struct shape {
    size_t rank;
    int64_t extent[SHAPE_MAX_RANK];
} shape;

/* Refuses negative extents and too many. */
hone_status shape_make(const int64_t *extents, size_t rank, shape *size);

/* Reads "AxBxC"; "" is rank 0. */
hone_status shape_parse(const char *string, shape *size);
void shape_format(const shape *size, char string[SHAPE_TEXT_BYTES]);
bool shape_equal(const shape *a, const shape *b);

#endif
