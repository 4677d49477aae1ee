/* Finds values that no trial has had. A search tries them before it stops, so that a resumed one
 * looks at values that have been added since. */
#include "search/stopping.h"

enum {
    SHORT_AXIS = 16
};

/* For each parameter, a bit for each of its values that counts. */
typedef uint32_t value_bits;

static value_bits bit_of(const domain_axis *axis, value_index index) {
    const size_t rank = axis->rank[index];
    if (axis->count <= SHORT_AXIS) {
        return 1U << rank;
    }
    return rank == 0 ? 1U : rank == axis->count - 1 ? 2U : 0U;
}

static bool is_untried(const search_domain *domain, const value_bits *tried, size_t parameter,
                       value_index index) {
    return (bit_of(&domain->axes[parameter], index) & ~tried[parameter]) != 0;
}

static bool vary(const search_domain *domain, const value_bits *tried, const value_index *origin,
                 value_index *point) {
    domain_copy(domain, point, origin);
    for (size_t i = 0; i < domain->width; i++) {
        for (size_t index = 0; index < domain->axes[i].count; index++) {
            point[i] = (value_index)index;
            if (is_untried(domain, tried, i, point[i]) && domain_valid(domain, point)) {
                return true;
            }
        }
        point[i] = origin[i];
    }
    return false;
}

static bool scan(const search_domain *domain, const value_bits *tried, const value_index *origin,
                 value_index *point) {
    size_t fewest_changes = SIZE_MAX;
    for (size_t number = 0; number < domain->count; number++) {
        const value_index *listed = domain->points + number * domain->width;
        size_t changes = 0;
        bool untried = false;
        for (size_t i = 0; i < domain->width && changes < fewest_changes; i++) {
            changes += listed[i] != origin[i];
            untried = untried || is_untried(domain, tried, i, listed[i]);
        }
        if (untried && changes < fewest_changes) {
            fewest_changes = changes;
            domain_copy(domain, point, listed);
        }
    }
    return fewest_changes < SIZE_MAX;
}

bool untried_values_find(const search_domain *domain, const observations *past,
                         value_index *point) {
    value_bits tried[SPACE_MAX_PARAMETERS] = {0};
    for (size_t trial = 0; trial < past->points.count; trial++) {
        const value_index *known = point_set_at(&past->points, trial);
        for (size_t i = 0; i < domain->width; i++) {
            tried[i] |= bit_of(&domain->axes[i], known[i]);
        }
    }
    for (size_t rank = 0; rank < past->best_count; rank++) {
        if (vary(domain, tried, observations_best(past, rank), point)) {
            return true;
        }
        /* Without a list, the lesser results stand in for the best one's wider surroundings. */
        if (domain->points) {
            return scan(domain, tried, observations_best(past, 0), point);
        }
    }
    return false;
}
