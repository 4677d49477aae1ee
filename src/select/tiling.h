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
    TILING_MAX_AXES = 8
};

/* Cuts the product of some extents into tiles. */
typedef struct tile_axis {
    uint8_t extents; /* a bit for each */
    int32_t tile;
} tile_axis;

/* Cuts an extent into slices only to give the device more groups, as split-k does. */
typedef struct extent_split {
    uint8_t extent;
    int32_t depth;  /* the least of a slice; 0 if nothing is split */
    int32_t slices; /* the most for a tile, or 0 if `fill` limits them */
    double fill;    /* slices are added up to so many groups for each compute unit */
} extent_split;

typedef struct tiling {
    size_t axis_count;
    tile_axis axes[TILING_MAX_AXES];
    int32_t copies; /* groups for each tile */
    extent_split split;
} tiling;

/* A kernel that caps its groups hides which axis is really a split, so each reading is given, and
 * returns their number. `example` is any size of the class. */
size_t tiling_infer(const geometry_probe *probe, const shape *example,
                    const bool categorical[SHAPE_MAX_RANK], size_t units,
                    tiling readings[TILING_MAX_AXES + 1]);

/* A bit for each extent that some axis cuts. */
unsigned tiling_extents(const tiling *tiles);

#endif
