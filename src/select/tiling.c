#include "select/tiling.h"

#include <math.h>

enum {
    LARGEST_EXTENT = 1 << 24
};

/* One stage, seen from the smallest size at which it has groups. */
typedef struct stage_probe {
    const geometry_probe *probe;
    size_t stage;
    shape base;
    double base_groups;
} stage_probe;

static double groups_at(const stage_probe *at, const shape *size) {
    const double groups = at->probe->groups(at->probe->context, at->stage, size);
    return isfinite(groups) && groups > 0 ? groups : 0;
}

static shape with_extent(shape size, size_t extent, int64_t length) {
    size.extent[extent] = length;
    return size;
}

static double groups_along(const stage_probe *at, size_t extent, int64_t length) {
    const shape size = with_extent(at->base, extent, length);
    return groups_at(at, &size);
}

/* A geometry that rounds down has no groups below its tile. */
static bool find_base(stage_probe *at, const bool *categorical) {
    for (int64_t length = 1; length < LARGEST_EXTENT; length *= 2) {
        for (size_t e = 0; e < at->base.rank; e++) {
            at->base.extent[e] = categorical[e] ? at->base.extent[e] : length;
        }
        at->base_groups = groups_at(at, &at->base);
        if (at->base_groups > 0) {
            return true;
        }
    }
    return false;
}

/* The first length after `low` with more groups than it has, or 0. */
static int64_t next_step(const stage_probe *at, size_t extent, int64_t low) {
    const double groups = groups_along(at, extent, low);
    int64_t high = 2;
    while (high <= low) {
        high *= 2;
    }
    for (; groups_along(at, extent, high) <= groups; high *= 2) {
        if (high >= LARGEST_EXTENT) {
            return 0;
        }
        low = high;
    }
    /* Most steps are at or just after a power of two. */
    const int64_t likely[] = {low + 1, high - 1};
    for (size_t tries = 0; high - low > 1; tries++) {
        const int64_t middle = tries < 2 ? likely[tries] : low + (high - low) / 2;
        *(groups_along(at, extent, middle) > groups ? &high : &low) = middle;
    }
    return high;
}

/* How the groups grow along one extent. */
typedef struct growth {
    int32_t tile;   /* 0 if they do not */
    int32_t second; /* the tile of a second axis on the same extent, as of a square matrix, or 0 */
    double limit;   /* at which they stop, or 0 */
} growth;

static growth find_growth(const stage_probe *at, size_t extent) {
    const int64_t first = next_step(at, extent, at->base.extent[extent]);
    if (first == 0) {
        return (growth){0};
    }
    const int64_t second = next_step(at, extent, first);
    growth found = {.tile = (int32_t)(second ? second - first : first / 2)};
    int64_t far = LARGEST_EXTENT;
    while (far > 2 * first && groups_along(at, extent, far) == 0) {
        far /= 2;
    }
    const double most = groups_along(at, extent, far);
    const double half = groups_along(at, extent, far / 2);
    if (most <= half) {
        found.limit = most;
    } else if (most > 3 * half) {
        const double area = (double)far * (double)far / most;
        found.tile = (int32_t)(first - first % 2);
        found.second = (int32_t)fmin(fmax(round(area / found.tile), 1), LARGEST_EXTENT);
    }
    return found;
}

/* Whether two extents are cut as one, as in ceil(m * n / 256). */
static bool is_flattened(const stage_probe *at, size_t a, size_t b, int32_t tile) {
    const shape both = with_extent(with_extent(at->base, a, tile), b, tile);
    return tile > at->base.extent[a] && groups_at(at, &both) > groups_along(at, a, tile);
}

static void add_axis(const stage_probe *at, size_t extent, int32_t tile, tiling *tiles) {
    for (size_t a = 0; a < tiles->axis_count; a++) {
        tile_axis *axis = &tiles->axes[a];
        const size_t other = (size_t)__builtin_ctz(axis->extents);
        if (other != extent && axis->tile == tile && is_flattened(at, other, extent, tile)) {
            axis->extents |= (uint8_t)(1U << extent);
            return;
        }
    }
    if (tiles->axis_count < TILING_MAX_AXES) {
        tiles->axes[tiles->axis_count++] = (tile_axis){(uint8_t)(1U << extent), tile};
    }
}

static int32_t whole(double number) {
    return (int32_t)fmin(fmax(round(number), 1), LARGEST_EXTENT);
}

static extent_split make_split(const stage_probe *at, const growth *along, size_t extent,
                               const tiling *tiles, size_t units) {
    const double limit = along[extent].limit;
    extent_split split = {(uint8_t)extent, along[extent].tile, 0, limit / (double)units};
    if (tiles->axis_count > 0) {
        const tile_axis *axis = &tiles->axes[0];
        const size_t other = (size_t)__builtin_ctz(axis->extents);
        const shape wide = with_extent(with_extent(at->base, extent, LARGEST_EXTENT), other,
                                       4 * (at->base.extent[other] + axis->tile));
        if (groups_at(at, &wide) > 2 * limit) {
            split.slices = whole(limit / at->base_groups);
            split.fill = 0;
        }
    }
    return split;
}

/* `split` is the extent to read as one, or the rank. */
static tiling read_growth(const stage_probe *at, const growth *along, size_t split, size_t units) {
    tiling tiles = {0};
    for (size_t e = 0; e < at->base.rank; e++) {
        if (along[e].tile && e != split) {
            add_axis(at, e, along[e].tile, &tiles);
        }
        if (along[e].second) {
            add_axis(at, e, along[e].second, &tiles);
        }
    }
    double copies = at->base_groups;
    for (size_t a = 0; a < tiles.axis_count; a++) {
        double length = 1;
        for (size_t e = 0; e < at->base.rank; e++) {
            length *= tiles.axes[a].extents >> e & 1U ? (double)at->base.extent[e] : 1;
        }
        copies /= ceil(length / tiles.axes[a].tile);
    }
    tiles.copies = whole(copies);
    if (split < at->base.rank) {
        tiles.split = make_split(at, along, split, &tiles, units);
    }
    return tiles;
}

/* The stage with the most groups at the example is taken for the one that matters, unless it has
 * none at the smallest sizes while another has: such a stage finishes what a split left. */
static bool choose_stage(const geometry_probe *probe, const shape *example, const bool *categorical,
                         stage_probe *chosen) {
    double best = -INFINITY;
    for (size_t stage = 0; stage < probe->stages; stage++) {
        stage_probe at = {probe, stage, *example, 0};
        if (!find_base(&at, categorical)) {
            continue;
        }
        shape large = at.base;
        double smallest = 1;
        for (size_t e = 0; e < large.rank; e++) {
            smallest = categorical[e] ? smallest : (double)at.base.extent[e];
            large.extent[e] = categorical[e] ? large.extent[e] : at.base.extent[e] * 64;
        }
        const double score = log2(groups_at(&at, &large) + 1) - 1000 * smallest;
        if (score > best) {
            best = score;
            *chosen = at;
        }
    }
    return best > -INFINITY;
}

size_t tiling_infer(const geometry_probe *probe, const shape *example,
                    const bool categorical[SHAPE_MAX_RANK], size_t units,
                    tiling readings[TILING_MAX_AXES + 1]) {
    stage_probe at = {0};
    if (!choose_stage(probe, example, categorical, &at)) {
        readings[0] = (tiling){.copies = 1};
        return 1;
    }
    const size_t rank = example->rank;
    growth along[SHAPE_MAX_RANK] = {0};
    size_t growing = 0;
    size_t limited = 0;
    for (size_t e = 0; e < rank; e++) {
        along[e] = categorical[e] ? (growth){0} : find_growth(&at, e);
        growing += along[e].tile > 0;
        limited += along[e].limit > 0;
    }
    size_t count = 0;
    if (limited == 0 || limited == growing) {
        readings[count++] = read_growth(&at, along, rank, units);
    }
    for (size_t e = rank; growing > 1 && e-- > 0;) {
        if (along[e].limit > 0) {
            readings[count++] = read_growth(&at, along, e, units);
        }
    }
    return count;
}

unsigned tiling_extents(const tiling *tiles) {
    unsigned extents = 0;
    for (size_t a = 0; a < tiles->axis_count; a++) {
        extents |= tiles->axes[a].extents;
    }
    return extents;
}
