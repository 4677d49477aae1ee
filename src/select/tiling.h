/* How a configuration divides a size among work groups, found by probing its launch geometry. */
#ifndef SELECT_TILING_H
#define SELECT_TILING_H

#include "base/shape.h"

/* `groups` gives the number of work groups in one stage's launch at a size, or 0 if that cannot be
 * evaluated. It should ignore the problem's conditions: sizes go from 1 to 2^24 in any extent that
 * is not categorical, mostly 2^i and 2^i + 1, and no buffer is needed for them. */
typedef struct geometry_probe {
    double (*groups)(void *context, size_t stage, const shape *size);
    void *context;
    size_t stages;
} geometry_probe;

enum {
    TILING_MAX_AXES = 8,
    TILING_MAX_READINGS = 8
};

/* Cuts the product of some extents into tiles. */
typedef struct tile_axis {
    uint8_t extents; /* a bit for each */
    int32_t tile;
} tile_axis;

/* Cuts an extent into slices only to give the device more groups, as split-k and Stream-K do. */
typedef struct extent_split {
    int32_t depth;  /* the least of a slice; 0 if nothing is split */
    int32_t saving; /* the least by which slices are shorter than the whole */
    double limit;   /* of a tile's slices; with `fills`, of the groups for each compute unit */
    uint8_t extent;
    bool fills;
    bool tail;   /* beyond the limit, the tiles of the last wave are still split */
    bool uneven; /* slices of two lengths reach the limit exactly */
} extent_split;

typedef struct tiling {
    size_t axis_count;
    tile_axis axes[TILING_MAX_AXES];
    int32_t copies; /* groups for each tile */
    extent_split split;
} tiling;

/* The geometry does not say which stage matters, and a cap on the groups hides some of a split. So
 * several readings may be given, the likeliest first. Returns their number. `example` is any size
 * of the class. */
size_t tiling_infer(const geometry_probe *probe, const shape *example,
                    const bool categorical[SHAPE_MAX_RANK], size_t units,
                    tiling readings[TILING_MAX_READINGS]);

/* A bit for each extent that some axis cuts. */
unsigned tiling_extents(const tiling *tiles);

bool tiling_same_axes(const tiling *a, const tiling *b);
bool tiling_same_split(const tiling *a, const tiling *b);

#endif
