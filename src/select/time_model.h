/* One configuration's time at any size: a sum of a few products of factors. */
#ifndef SELECT_TIME_MODEL_H
#define SELECT_TIME_MODEL_H

#include "select/tiling.h"

enum {
    TERM_MAX_FACTORS = 10,
    MODEL_MAX_TERMS = 10
};

/* Each of the first kinds is a row of eight, one for each extent or axis. The text form writes a
 * factor as its row's letter in FACTOR_LETTERS and its place in the row. */
#define FACTOR_LETTERS "xabcetpg"
enum {
    FACTOR_EXTENT = 0,
    FACTOR_ODD = 8, /* this and the next three are 1 or 0 */
    FACTOR_NOT_MULTIPLE_OF_8 = 16,
    FACTOR_NOT_MULTIPLE_OF_32 = 24,
    FACTOR_MULTIPLE_OF_256 = 32,
    FACTOR_AXIS_TILES = 40,
    FACTOR_PARTIAL_TILE = 48, /* 1 if the axis ends within a tile */
    FACTOR_PER_UNIT = 56,     /* 1 over the compute units */
    FACTOR_GROUPS,            /* before any split */
    FACTOR_SERIAL,            /* the product of the extents that no axis cuts */
    FACTOR_PER_SLICE,         /* 1 over the slices */
    FACTOR_SLICES,            /* of all tiles; 0 unless they are split */
    FACTOR_IS_SPLIT,
    FACTOR_COUNT
};

typedef struct model_term {
    double coefficient;
    uint8_t residency; /* unless 0, times the waves when a unit holds so many groups at once */
    uint8_t count;
    uint8_t factors[TERM_MAX_FACTORS];
} model_term;

typedef struct time_model {
    tiling tiles;
    size_t count;
    model_term terms[MODEL_MAX_TERMS];
} time_model;

typedef struct model_factors {
    double value[FACTOR_COUNT];
    double units, slices;
    double whole_groups, split_groups; /* for each unit */
    size_t rank;
} model_factors;

/* Sets those that the size decides, and then those that a tiling does. Categorical extents are 1.
 */
void factors_set_size(model_factors *factors, const shape *size,
                      const bool categorical[SHAPE_MAX_RANK], size_t units);
void factors_set_tiling(model_factors *factors, const tiling *tiles);

double term_value(const model_term *term, const model_factors *factors);

/* In seconds. The factors have their size, and get the model's tiling. */
double time_model_predict(const time_model *model, model_factors *factors);

#endif
