/* What the files behind timing_table.h share. */
#ifndef SELECT_TABLE_STATE_H
#define SELECT_TABLE_STATE_H

#include "select/timing_table.h"

#include <math.h>

typedef struct table_size {
    shape size;
    double weight;
    bool held_out;
    model_factors factors;
    double place[SHAPE_MAX_RANK]; /* log2 of the extents */
    double best;                  /* the least time measured, or INFINITY */
    double offset;                /* log of measured over modelled time, common to all candidates */
} table_size;

/* One candidate at one size. */
typedef struct table_cell {
    double seconds;  /* NAN until it is set */
    double expected; /* log of the time: measured, or else predicted */
    double distance; /* squared, to the nearest size at which the candidate was measured */
} table_cell;

typedef struct table_candidate {
    hone_config *config;
    uint64_t program;
    bool dropped, is_member;
    size_t reading_count;
    tiling readings[TILING_MAX_READINGS];
    size_t measured; /* at sizes that are learnt from */
    time_model model;
    table_cell *cells;
    size_t cell_capacity;
} table_candidate;

struct timing_table {
    timing_table_settings settings;
    table_size *sizes;
    size_t size_count, size_capacity;
    table_candidate *candidates;
    size_t candidate_count, candidate_capacity;

    /* The models, expected times and members follow from the times, when this is true. */
    bool is_fitted;
    size_t members[PORTFOLIO_MAX_MEMBERS];
    size_t member_count;
};

static inline bool table_learns_from(const timing_table *table, size_t candidate, size_t size) {
    return !table->sizes[size].held_out && !table->candidates[candidate].dropped &&
           isfinite(table->candidates[candidate].cells[size].seconds);
}

/* Squared, in doublings. */
static inline double table_distance(const table_size *a, const table_size *b) {
    double sum = 0;
    for (size_t e = 0; e < a->size.rank; e++) {
        sum += (a->place[e] - b->place[e]) * (a->place[e] - b->place[e]);
    }
    return sum;
}

/* The standard deviation of a cell's expected log time. */
static inline double cell_deviation(const table_cell *cell) {
    return isnan(cell->seconds) ? fmin(sqrt(0.002 + 0.004 * cell->distance), 0.6) : 0;
}

/* The candidate with the least time measured at a size, or SIZE_MAX. */
size_t table_winner(const timing_table *table, size_t size);

/* The least and the greatest extents of the sizes, held out or not. */
void table_range(const timing_table *table, shape *low, shape *high);

#endif
