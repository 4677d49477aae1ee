/* What the trials and the advice so far say about the worth of trying a point. */
#ifndef SEARCH_BELIEF_H
#define SEARCH_BELIEF_H

#include "search/advice.h"

enum {
    BELIEF_REACH = 1024 /* trials; the work of a choice grows with their square */
};

typedef struct belief {
    advice *advised;
    gp process; /* the told trials in the order told, then those in flight */
    uint32_t trials[BELIEF_REACH];
    float targets[BELIEF_REACH];
    float *expected_weights;
    float *inputs; /* room for LANES points */
    size_t fitted; /* how many results the weights have seen */
    float scale, target_to_beat;
} belief;

/* The advice must outlive it. Call belief_free whatever the status. */
hone_status belief_create(advice *advised, belief *self);
void belief_free(belief *self);

/* Catches up with the history. Blocks must then drop their rows from `unchanged` on. */
hone_status belief_update(belief *self, const history *past, size_t *unchanged);

/* Fills a block's first lanes with up to LANES points. */
void belief_describe(belief *self, const value_index *points, size_t count, gp_block *block);

/* The improvement to expect from trying each of the block's points; never negative. */
void belief_appraise(const belief *self, gp_block *block, float worths[LANES]);

#endif
