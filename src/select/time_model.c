#include "select/time_model.h"

/* Of numbers that are not negative. Unlike libm's, these compile to a few instructions. */
static inline double round_down(double number) {
    return number < 0x1p52 ? (double)(int64_t)number : number;
}

static inline double round_up(double number) {
    const double down = round_down(number);
    return down + (down < number);
}

void factors_set_size(model_factors *factors, const shape *size,
                      const bool categorical[SHAPE_MAX_RANK], size_t units) {
    *factors = (model_factors){.units = (double)units, .rank = size->rank};
    double *value = factors->value;
    for (size_t e = 0; e < size->rank; e++) {
        const int64_t length = categorical[e] || size->extent[e] < 1 ? 1 : size->extent[e];
        value[FACTOR_EXTENT + e] = (double)length;
        value[FACTOR_ODD + e] = length % 2 != 0;
        value[FACTOR_NOT_MULTIPLE_OF_8 + e] = length % 8 != 0;
        value[FACTOR_NOT_MULTIPLE_OF_32 + e] = length % 32 != 0;
        value[FACTOR_MULTIPLE_OF_256 + e] = length % 256 == 0;
    }
    value[FACTOR_PER_UNIT] = 1 / factors->units;
}

static double product_of(const double *value, unsigned extents) {
    double product = 1;
    for (; extents; extents &= extents - 1) {
        product *= value[FACTOR_EXTENT + __builtin_ctz(extents)];
    }
    return product;
}

static double count_slices(const model_factors *factors, const extent_split *split, double groups) {
    const double most = split->slices ? split->slices : split->fill * factors->units / groups;
    const double deep = factors->value[FACTOR_EXTENT + split->extent] / split->depth;
    const double slices = round_down((most < deep ? most : deep) + 1e-6);
    return slices > 1 ? slices : 1;
}

void factors_set_tiling(model_factors *factors, const tiling *tiles) {
    double *value = factors->value;
    double groups = tiles->copies;
    unsigned serial = (1U << factors->rank) - 1;
    for (size_t a = 0; a < tiles->axis_count; a++) {
        const double exact = product_of(value, tiles->axes[a].extents) / tiles->axes[a].tile;
        const double count = round_up(exact);
        value[FACTOR_AXIS_TILES + a] = count;
        value[FACTOR_PARTIAL_TILE + a] = count > exact;
        groups *= count;
        serial &= ~(unsigned)tiles->axes[a].extents;
    }
    const double slices = tiles->split.depth ? count_slices(factors, &tiles->split, groups) : 1;
    value[FACTOR_GROUPS] = groups;
    value[FACTOR_SERIAL] = product_of(value, serial);
    value[FACTOR_PER_SLICE] = 1 / slices;
    value[FACTOR_SLICES] = slices > 1 ? slices : 0;
    value[FACTOR_IS_SPLIT] = slices > 1;
    factors->groups_per_unit = groups * slices / factors->units;
}

double term_value(const model_term *term, const model_factors *factors) {
    double product = term->coefficient;
    for (size_t i = 0; i < term->count; i++) {
        product *= factors->value[term->factors[i]];
    }
    return term->residency ? product * round_up(factors->groups_per_unit / term->residency)
                           : product;
}

double time_model_predict(const time_model *model, model_factors *factors) {
    factors_set_tiling(factors, &model->tiles);
    double seconds = 0;
    for (size_t i = 0; i < model->count; i++) {
        seconds += term_value(&model->terms[i], factors);
    }
    return seconds;
}
