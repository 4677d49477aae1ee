#include "base/shape.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

hone_status shape_make(const int64_t *extents, size_t rank, shape *size) {
    *size = (shape){0};
    if (rank > SHAPE_MAX_RANK || (rank > 0 && !extents)) {
        return FAIL(HONE_ERROR_ARGUMENT, "a size needs an array of at most %d extents",
                    SHAPE_MAX_RANK);
    }
    for (size_t i = 0; i < rank; i++) {
        if (extents[i] < 0) {
            return FAIL(HONE_ERROR_ARGUMENT, "a size cannot be negative (%" PRId64 ")", extents[i]);
        }
        size->extent[size->rank++] = extents[i];
    }
    return HONE_OK;
}

hone_status shape_parse(const char *string, shape *size) {
    *size = (shape){0};
    if (!*string) {
        return HONE_OK;
    }
    for (const char *at = string; isdigit((unsigned char)*at) && size->rank < SHAPE_MAX_RANK;) {
        char *end = NULL;
        errno = 0;
        size->extent[size->rank++] = strtoll(at, &end, 10);
        if (errno == 0 && !*end) {
            return HONE_OK;
        }
        if (errno != 0 || (*end != 'x' && *end != 'X')) {
            break;
        }
        at = end + 1;
    }
    return FAIL(HONE_ERROR_INPUT,
                "\"%s\" is not a size: write up to %d whole numbers, as in 1024x512", string,
                SHAPE_MAX_RANK);
}

void shape_format(const shape *size, char string[SHAPE_TEXT_BYTES]) {
    size_t length = 0;
    string[0] = '\0';
    for (size_t i = 0; i < size->rank; i++) {
        length += (size_t)snprintf(string + length, SHAPE_TEXT_BYTES - length, "%s%" PRId64,
                                   i ? "x" : "", size->extent[i]);
    }
}

bool shape_equal(const shape *a, const shape *b) {
    return a->rank == b->rank && memcmp(a->extent, b->extent, a->rank * sizeof *a->extent) == 0;
}
