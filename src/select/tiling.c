#include "select/tiling.h"

#include <math.h>
#include <string.h>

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

/* A geometry that rounds down has no groups below its tile. Returns the base's length, or 0. */
static int64_t find_base(stage_probe *at, const bool *categorical, int64_t longest) {
    for (int64_t length = 1; length <= longest; length *= 2) {
        for (size_t e = 0; e < at->base.rank; e++) {
            at->base.extent[e] = categorical[e] ? at->base.extent[e] : length;
        }
        at->base_groups = groups_at(at, &at->base);
        if (at->base_groups > 0) {
            return length;
        }
    }
    return 0;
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
    int64_t first;  /* the length at which they start */
} growth;

static growth find_growth(const stage_probe *at, size_t extent) {
    const int64_t first = next_step(at, extent, at->base.extent[extent]);
    if (first == 0) {
        return (growth){0};
    }
    const int64_t second = next_step(at, extent, first);
    growth found = {.tile = (int32_t)(second ? second - first : first / 2), .first = first};
    int64_t far = LARGEST_EXTENT;
    while (far > 2 * first && groups_along(at, extent, far) == 0) {
        far /= 2;
    }
    const double most = groups_along(at, extent, far);
    const double half = groups_along(at, extent, far / 2);
    if (most <= 1.25 * half) {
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

/* The groups with about so many tiles along the first axis and a long split extent, over what they
 * would be without a split. */
static double slices_at(const stage_probe *at, const tiling *tiles, double groups) {
    const tile_axis *axis = &tiles->axes[0];
    const double count = ceil(groups / at->base_groups);
    const shape size = with_extent(with_extent(at->base, tiles->split.extent, LARGEST_EXTENT),
                                   (size_t)__builtin_ctz(axis->extents), whole(count * axis->tile));
    return groups_at(at, &size) / (count * at->base_groups);
}

static bool is_regular(const growth *along) {
    return along->first == along->tile + 1;
}

static void add_split(const stage_probe *at, const growth *along, size_t extent, size_t units,
                      tiling *tiles) {
    extent_split *split = &tiles->split;
    const double first = (double)along->first;
    const double thinnest = first * at->base_groups / groups_along(at, extent, along->first);
    const double most = along->limit / at->base_groups;
    *split = (extent_split){.depth = is_regular(along) ? along->tile : whole(thinnest),
                            .saving = first > 2 * thinnest ? whole(first - thinnest) : 1,
                            .limit = most,
                            .extent = (uint8_t)extent};
    if (slices_at(at, tiles, 4 * at->base_groups) < 0.6 * most) {
        split->fills = true;
        split->limit = whole(along->limit / (double)units * 8) / 8.0;
        split->tail = slices_at(at, tiles, 1.25 * along->limit) > 1.1;
        split->uneven = slices_at(at, tiles, 0.7 * along->limit) > 1.1;
    }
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
        add_split(at, &along[split], split, units, &tiles);
    }
    return tiles;
}

typedef struct reading_list {
    tiling *items;
    size_t count;
    bool is_strict; /* takes only what is_product allows */
} reading_list;

/* A stage that copies several arrays has groups for a sum of products, and seldom matters most. */
static bool is_product(const stage_probe *at, const tiling *tiles) {
    shape size = at->base;
    for (size_t a = 0; a < tiles->axis_count; a++) {
        size.extent[__builtin_ctz(tiles->axes[a].extents)] += tiles->axes[a].tile;
    }
    return groups_at(at, &size) <= ldexp(at->base_groups, (int)tiles->axis_count);
}

static void add_reading(reading_list *list, const stage_probe *at, tiling tiles) {
    if (list->count < TILING_MAX_READINGS && (!list->is_strict || is_product(at, &tiles))) {
        list->items[list->count++] = tiles;
    }
}

/* An extent whose groups stop growing is split, unless all stop: then the kernel is persistent, and
 * a split shows at best by not starting as a tile does. */
static void read_stage(const stage_probe *at, const bool *categorical, size_t units,
                       reading_list *list) {
    const size_t rank = at->base.rank;
    growth along[SHAPE_MAX_RANK] = {0};
    unsigned growing = 0;
    unsigned limited = 0;
    unsigned irregular = 0;
    for (size_t e = 0; e < rank; e++) {
        along[e] = categorical[e] ? (growth){0} : find_growth(at, e);
        growing |= (unsigned)(along[e].tile > 0) << e;
        limited |= (unsigned)(along[e].limit > 0) << e;
        irregular |= (unsigned)(along[e].limit > 0 && !is_regular(&along[e])) << e;
    }
    const bool is_persistent = limited == growing;
    const bool is_evident = is_persistent ? irregular && irregular != limited : limited;
    const unsigned splits = is_persistent && is_evident ? irregular : limited;
    if (!is_evident) {
        add_reading(list, at, read_growth(at, along, rank, units));
    }
    for (size_t e = rank; __builtin_popcount(growing) > 1 && e-- > 0;) {
        if (splits >> e & 1U) {
            tiling tiles = read_growth(at, along, e, units);
            if (is_persistent && tiles.split.fills) {
                tiles.split.tail = true;
                add_reading(list, at, tiles);
                tiles.split.tail = false;
            }
            add_reading(list, at, tiles);
        }
    }
}

static void read_stages(const geometry_probe *probe, const shape *example, const bool *categorical,
                        size_t units, reading_list *list) {
    int64_t longest = LARGEST_EXTENT;
    for (size_t stage = 0; stage < probe->stages; stage++) {
        stage_probe at = {probe, stage, *example, 0};
        const int64_t base = find_base(&at, categorical, longest);
        const size_t earlier = list->count;
        if (base) {
            read_stage(&at, categorical, units, list);
        }
        if (list->count > earlier) {
            /* A later stage that has no groups where this one has finishes what a split left. */
            longest = base;
            /* Only the stage that matters is worth splitting. */
            if (list->items[earlier].split.depth && !list->items[0].split.depth) {
                list->count -= earlier;
                memmove(list->items, list->items + earlier, list->count * sizeof *list->items);
            }
        }
    }
}

size_t tiling_infer(const geometry_probe *probe, const shape *example,
                    const bool categorical[SHAPE_MAX_RANK], size_t units,
                    tiling readings[TILING_MAX_READINGS]) {
    reading_list list = {readings, .is_strict = true};
    read_stages(probe, example, categorical, units, &list);
    if (list.count == 0) {
        list.is_strict = false;
        read_stages(probe, example, categorical, units, &list);
    }
    if (list.count == 0) {
        readings[list.count++] = (tiling){.copies = 1};
    }
    return list.count;
}

unsigned tiling_extents(const tiling *tiles) {
    unsigned extents = 0;
    for (size_t a = 0; a < tiles->axis_count; a++) {
        extents |= tiles->axes[a].extents;
    }
    return extents;
}

bool tiling_same_axes(const tiling *a, const tiling *b) {
    bool same = a->axis_count == b->axis_count && a->copies == b->copies;
    for (size_t i = 0; same && i < a->axis_count; i++) {
        same = a->axes[i].extents == b->axes[i].extents && a->axes[i].tile == b->axes[i].tile;
    }
    return same;
}

bool tiling_same_split(const tiling *a, const tiling *b) {
    const extent_split *one = &a->split;
    const extent_split *other = &b->split;
    return one->depth == other->depth && one->saving == other->saving &&
           one->limit == other->limit && one->tail == other->tail && one->uneven == other->uneven;
}
