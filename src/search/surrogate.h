/* A Gaussian process over the trials and the priors, which gives a point's expected improvement. */
#ifndef SEARCH_SURROGATE_H
#define SEARCH_SURROGATE_H

#include "search/prior_ensemble.h"

enum {
    SURROGATE_MOST_TRIALS = 1024 /* trials; the work of a choice grows with their square */
};

typedef struct surrogate {
    prior_ensemble *ensemble;
    gp process; /* the told trials in the order told, then those in flight */
    uint32_t trials[SURROGATE_MOST_TRIALS];
    float targets[SURROGATE_MOST_TRIALS];
    float *expected_weights;
    float *inputs; /* room for LANES points */
    size_t fitted; /* how many results the weights have seen */
    float scale, target_to_beat;
} surrogate;

/* The ensemble must outlive it. Its memory is the domain's. */
hone_status surrogate_create(prior_ensemble *ensemble, surrogate *self);

/* Takes in the new observations. Blocks must then drop their rows from `unchanged` on. */
hone_status surrogate_update(surrogate *self, const observations *past, size_t *unchanged);

/* Fills a block's first lanes with up to LANES points. */
void surrogate_describe(surrogate *self, const value_index *points, size_t count, gp_block *block);

/* The improvement to expect from trying each of the block's points; never negative. */
void surrogate_score(const surrogate *self, gp_block *block, float scores[LANES]);

#endif
