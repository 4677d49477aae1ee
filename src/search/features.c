#include "search/features.h"

typedef enum feature_kind {
    FEATURE_IDENTITY,
    FEATURE_POSITION,
    FEATURE_POWER_OF_TWO,
    FEATURE_ALIGNMENT,
    FEATURE_KINDS
} feature_kind;

/* Shared among the parameters, so that two random points are as alike in a space of any width. A
 * parameter with two values has only its identity, which then weighs as a position does. */
static const float weight_of[FEATURE_KINDS] = {
    [FEATURE_IDENTITY] = 0.1F,
    [FEATURE_POSITION] = 0.55F,
    [FEATURE_POWER_OF_TWO] = 0.3F,
    [FEATURE_ALIGNMENT] = 0.2F,
};

static bool is_power_of_two(double number) {
    int exponent = 0;
    return number == 0 || frexp(number, &exponent) == 0.5;
}

/* Whether the feature tells anything that those before it do not. */
static bool applies(const domain_axis *axis, feature_kind kind) {
    if (kind == FEATURE_IDENTITY || !axis->numbers || axis->count == 2) {
        return kind == FEATURE_IDENTITY;
    }
    size_t powers = 0;
    size_t naturals = 0;
    for (size_t i = 0; i < axis->count; i++) {
        const double number = axis->numbers[i];
        powers += is_power_of_two(number);
        naturals += number >= 0 && number < 0x1p63 && number == floor(number);
    }
    return kind == FEATURE_POSITION ||
           (powers < axis->count &&
            (kind == FEATURE_POWER_OF_TWO ? powers > 0 : naturals == axis->count));
}

static float level_of(const domain_axis *axis, feature_kind kind, size_t index) {
    if (kind == FEATURE_IDENTITY) {
        return (float)index;
    }
    const double number = axis->numbers[index];
    const double least = axis->numbers[axis->by_rank[0]];
    const double most = axis->numbers[axis->by_rank[axis->count - 1]];
    if (kind == FEATURE_POWER_OF_TWO) {
        return is_power_of_two(number) ? 1 : 0;
    }
    if (kind == FEATURE_ALIGNMENT) {
        return number > 0 ? (float)(__builtin_ctzll((uint64_t)number) / log2(most)) : 0;
    }
    /* Sizes act by their ratios. */
    const double span = least > 0 ? log(most) - log(least) : 0;
    return span > 0 && isfinite(span) ? (float)((log(number) - log(least)) / span)
                                      : (float)axis->rank[index] / (float)(axis->count - 1);
}

/* Gives the parameter the features of an earlier one with the same values, if there is one. */
static bool share_features(const search_domain *domain, size_t parameter, feature_set *all) {
    const size_t count = all->count;
    size_t twin = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        const size_t other = all->items[i].parameter;
        if (twin == SIZE_MAX && domain->axes[other].rank == domain->axes[parameter].rank) {
            twin = other;
        }
        if (other == twin) {
            all->items[all->count] = all->items[i];
            all->items[all->count++].parameter = parameter;
        }
    }
    return twin != SIZE_MAX;
}

hone_status features_create(search_domain *domain, feature_set *all) {
    all->count = 0;
    for (size_t i = 0; i < domain->varying_count; i++) {
        if (share_features(domain, domain->varying[i], all)) {
            continue;
        }
        const domain_axis *axis = &domain->axes[domain->varying[i]];
        for (feature_kind kind = 0; kind < FEATURE_KINDS; kind++) {
            if (!applies(axis, kind)) {
                continue;
            }
            float *levels = arena_allocate(&domain->pool, axis->count, sizeof *levels);
            REQUIRE_MEMORY(levels);
            for (size_t index = 0; index < axis->count; index++) {
                levels[index] = level_of(axis, kind, index);
            }
            const bool alone = !axis->numbers || axis->count == 2;
            const float weight = weight_of[alone ? FEATURE_POSITION : kind];
            all->items[all->count++] =
                (feature){domain->varying[i], levels, weight / (float)domain->varying_count,
                          kind == FEATURE_POWER_OF_TWO ? 1 - 2 / (float)axis->count : 0};
        }
    }
    return HONE_OK;
}

void features_describe(const feature_set *all, const value_index *point, float *input) {
    for (size_t i = 0; i < all->count; i++) {
        input[i] = all->items[i].levels[point[all->items[i].parameter]];
    }
}

float features_penalty(const feature_set *all, const float *input) {
    float sum = 0;
    for (size_t i = 0; i < all->count; i++) {
        sum += all->items[i].penalty * (0.5F - input[i]);
    }
    return sum;
}
