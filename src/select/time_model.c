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
    value[FACTOR_VOLUME] = 1;
    for (size_t e = 0; e < size->rank; e++) {
        const int64_t length = categorical[e] || size->extent[e] < 1 ? 1 : size->extent[e];
        value[FACTOR_EXTENT + e] = (double)length;
        value[FACTOR_VOLUME] *= (double)length;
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

/* The tolerance makes a quotient that should be whole count as such. */
static const double tolerance = 1e-6;

static void apply_split(model_factors *factors, const extent_split *split, double groups) {
    const double wave = split->limit * factors->units;
    const double tiles = split->tail ? groups - wave * round_down(groups / wave) : groups;
    const double length = factors->value[FACTOR_EXTENT + split->extent];
    const double room = !split->fills ? split->limit : tiles >= 1 ? wave / tiles : 1;
    const double most = split->uneven ? room : round_down(room + tolerance);
    const double deep = round_down(length / split->depth);
    const double slices = most < deep ? most : deep;
    if (slices > 1 && length * (slices - 1) >= split->saving * slices) {
        factors->slices = slices;
        factors->whole_groups = (groups - tiles) / factors->units;
        factors->split_groups = tiles * slices / factors->units;
        factors->value[FACTOR_PER_SLICE] = tiles < groups ? 1 : 1 / slices;
        factors->value[FACTOR_SLICES] = tiles * slices;
        factors->value[FACTOR_IS_SPLIT] = 1;
    }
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
    value[FACTOR_GROUPS] = groups;
    value[FACTOR_SERIAL] = product_of(value, serial);
    value[FACTOR_PER_SLICE] = factors->slices = 1;
    value[FACTOR_SLICES] = value[FACTOR_IS_SPLIT] = factors->split_groups = 0;
    factors->whole_groups = groups / factors->units;
    if (tiles->split.depth) {
        apply_split(factors, &tiles->split, groups);
    }
}

/* A wave of slices counts as its share of a wave of whole tiles. */
static double count_waves(const model_factors *factors, double residency) {
    if (factors->slices == 1) {
        return round_up(factors->whole_groups / residency);
    }
    return factors->whole_groups / residency +
           round_up(factors->split_groups / residency * (1 - tolerance)) / factors->slices;
}

double term_value(const model_term *term, const model_factors *factors) {
    double product = term->coefficient;
    for (size_t i = 0; i < term->count; i++) {
        product *= factors->value[term->factors[i]];
    }
    return term->residency ? product * count_waves(factors, term->residency) : product;
}

double time_model_steps(const time_model *model, const model_factors *factors) {
    double product = 1;
    for (const model_step *step = model->steps; step < model->steps + model->step_count; step++) {
        product *= factors->value[step->factor] > step->threshold ? step->ratio : 1;
    }
    return product;
}

double time_model_evaluate(const time_model *model, const model_factors *factors) {
    double seconds = 0;
    for (size_t i = 0; i < model->count; i++) {
        seconds += term_value(&model->terms[i], factors);
    }
    return seconds * time_model_steps(model, factors);
}

double time_model_predict(const time_model *model, model_factors *factors) {
    factors_set_tiling(factors, &model->tiles);
    return time_model_evaluate(model, factors);
}
