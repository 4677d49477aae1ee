/* A Gaussian process that grows by one point at a time.
 *
 * An input has `distances` features that are compared, then `trends` features that the target may
 * follow linearly. The covariance of two inputs a and b is
 *
 *     (1 + r / 2)^-2 + sum over trends of w a b,   r = sum over distances of w min(|a - b|, 1). */
#ifndef SEARCH_GAUSSIAN_PROCESS_H
#define SEARCH_GAUSSIAN_PROCESS_H

#include "base/error.h"
#include "search/simd.h"

/* The weights that follow those of the features: variances of the noise on a target. */
enum {
    GP_NOISE,
    GP_HIGH_NOISE,
    GP_NOISES
};

/* LANES inputs, and what the process has worked out about them so far. */
typedef struct gp_block {
    lanes *inputs; /* by feature */
    lanes *solved; /* the factor's inverse times the covariances with `rows` points */
    size_t rows;   /* lower it when points change, and to 0 when weights do */
} gp_block;

typedef struct gp {
    size_t distances, trends, features;
    size_t count, capacity; /* lower the count to drop the last points */
    float *weights;         /* by feature, then the noises */
    float *inputs;          /* by point */
    bool *noisy;            /* by point: whether it has GP_HIGH_NOISE */
    float *factor;          /* the rows of the Cholesky factor, packed, the diagonal inverted */
    float *innovations;     /* the inverse of the factor times the targets */
    gp_block scratch;
} gp;

typedef struct gp_prediction {
    float means[LANES], variances[LANES];
} gp_prediction;

/* The weights start as 0. Its memory, like a block's, is the pool's. */
hone_status gp_create(gp *process, size_t distances, size_t trends, size_t capacity, arena *pool);

static inline float *gp_input(const gp *process, size_t point) {
    return process->inputs + point * process->features;
}

/* Takes in the inputs that have been written, up to `count`. */
void gp_grow(gp *process, size_t count);

/* Sets the targets of the first `known` points; the others are taken to be as predicted. Returns
 * the likeliest scale of the process's deviations. */
float gp_observe(gp *process, const float *targets, size_t known);

/* A point's target as those before it predict. */
float gp_predict_from_earlier(const gp *process, size_t point);

hone_status gp_block_create(const gp *process, arena *pool, gp_block *block);
void gp_block_set(const gp *process, gp_block *block, size_t lane, const float *input);

/* Both blocks must be up to date. */
void gp_block_copy(const gp *process, gp_block *to, size_t to_lane, const gp_block *from,
                   size_t from_lane);

/* Brings the block up to date, which costs little if few points are new. */
void gp_predict(const gp *process, gp_block *block, gp_prediction *prediction);

/* For means alone, at far less cost: gp_combine sums the covariances of a block's inputs with the
 * points, times these coefficients. It leaves the block out of date. */
void gp_coefficients(const gp *process, float *coefficients);
void gp_combine(const gp *process, gp_block *block, const float *coefficients, float sums[LANES]);

/* Applies the inverse of the factor to a column whose rows before `from` are done. */
void gp_solve(const gp *process, lanes *column, size_t from);

/* Takes some steps towards the weights that the first `count` targets make likeliest, given that
 * the logarithm of each is normal about that of `expected`. Leaves the process's count 0. */
hone_status gp_fit(gp *process, const float *targets, size_t count, const float *expected,
                   size_t steps);

#endif
