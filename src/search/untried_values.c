#include "search/untried_values.h"

enum {
    SHORT_AXIS = 16
};

/* For each parameter, a bit for each of its values that counts. */
typedef uint32_t value_bits;

static value_bits bit_of(const axis *line, value_index index) {
    const size_t place = line->place[index];
    if (line->count <= SHORT_AXIS) {
        return 1U << place;
    }
    return place == 0 ? 1U : place == line->count - 1 ? 2U : 0U;
}

static bool is_loose(const domain *area, const value_bits *tried, size_t parameter,
                     value_index index) {
    return (bit_of(&area->axes[parameter], index) & ~tried[parameter]) != 0;
}

static bool vary(const domain *area, const value_bits *tried, const value_index *origin,
                 value_index *point) {
    domain_copy(area, point, origin);
    for (size_t i = 0; i < area->width; i++) {
        for (size_t index = 0; index < area->axes[i].count; index++) {
            point[i] = (value_index)index;
            if (is_loose(area, tried, i, point[i]) && domain_valid(area, point)) {
                return true;
            }
        }
        point[i] = origin[i];
    }
    return false;
}

static bool scan(const domain *area, const value_bits *tried, const value_index *origin,
                 value_index *point) {
    size_t fewest_changes = SIZE_MAX;
    for (size_t number = 0; number < area->count; number++) {
        const value_index *listed = area->points + number * area->width;
        size_t changes = 0;
        bool loose = false;
        for (size_t i = 0; i < area->width && changes < fewest_changes; i++) {
            changes += listed[i] != origin[i];
            loose = loose || is_loose(area, tried, i, listed[i]);
        }
        if (loose && changes < fewest_changes) {
            fewest_changes = changes;
            domain_copy(area, point, listed);
        }
    }
    return fewest_changes < SIZE_MAX;
}

bool untried_values_find(const domain *area, const observations *past, value_index *point) {
    value_bits tried[SPACE_MAX_PARAMETERS] = {0};
    for (size_t trial = 0; trial < past->points.count; trial++) {
        const value_index *known = point_set_at(&past->points, trial);
        for (size_t i = 0; i < area->width; i++) {
            tried[i] |= bit_of(&area->axes[i], known[i]);
        }
    }
    for (size_t place = 0; place < past->leader_count; place++) {
        if (vary(area, tried, observations_leader(past, place), point)) {
            return true;
        }
        /* Without a list, the lesser results stand in for the best one's wider surroundings. */
        if (area->points) {
            return scan(area, tried, observations_leader(past, 0), point);
        }
    }
    return false;
}
