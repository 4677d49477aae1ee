/* What the files behind timing_table.h share. Logarithms are natural, and of seconds. */
#ifndef SELECT_TABLE_STATE_H
#define SELECT_TABLE_STATE_H

#include "select/model_terms.h"
#include "select/timing_table.h"

#include <math.h>

#define NO_CANDIDATE SIZE_MAX

typedef struct table_size {
    shape size;
    double weight;
    bool held_out;
    model_factors factors;
    double place[SHAPE_MAX_RANK]; /* log2 of each extent that is not categorical */
    double best;                  /* the least time measured, or INFINITY */
    double offset;                /* log of measured over modelled time, common to all candidates */
} table_size;

/* One candidate at one size. */
typedef struct table_cell {
    double seconds;              /* NAN until it is set */
    double modelled, correction; /* logs: of the model's time, and of its error nearby */
    double expected;             /* log of the time: measured, or else predicted */
    double distance;             /* squared, to the nearest size at which the time is known */
    bool is_known;               /* it was set, or the same launch of another candidate was */
} table_cell;

/* A family is candidates of one program that differ in how they split. They share a model's terms,
 * and so learn from each other's times. */
typedef struct table_candidate {
    hone_config *config;
    uint64_t program;
    size_t family, next_in_family; /* its first candidate, and the one after this */
    bool dropped, is_member;
    bool has_changed; /* since its corrections were made */
    size_t reading_count, reading;
    tiling readings[TILING_MAX_READINGS];
    size_t measured;       /* times at sizes that are learnt from */
    size_t fitted_from;    /* the family's, at its last fit */
    size_t modelled_sizes; /* that the table had when the model was last applied */
    time_model model;
    table_cell *cells;
    size_t cell_capacity;
} table_candidate;

/* How well the models, expected times and members follow from the times. */
typedef enum table_fit {
    FIT_OUTDATED,
    FIT_ROUGH,
    FIT_THOROUGH
} table_fit;

struct timing_table {
    timing_table_settings settings;
    table_size *sizes;
    size_t size_count, size_capacity, held_out_count;
    size_t dimensions; /* of a size's place */
    table_candidate *candidates;
    size_t candidate_count, candidate_capacity;

    table_fit fit;
    size_t measured;
    extent_roles roles;
    struct pooled_samples *pooled;
    size_t members[PORTFOLIO_MAX_MEMBERS];
    time_model rules[PORTFOLIO_MAX_MEMBERS]; /* of the members, after a thorough fit */
    size_t member_count;
};

static inline bool table_learns_from(const timing_table *table, size_t candidate, size_t size) {
    return isfinite(table->candidates[candidate].cells[size].seconds) &&
           !table->sizes[size].held_out && !table->candidates[candidate].dropped;
}

/* A time matters less the further it is from the best. */
static inline double table_relevance(const table_size *size, double seconds) {
    return seconds > size->best ? sqrt(size->best / seconds) : 1;
}

/* Whether to take the next of `total` things, so that `most` are taken evenly. */
static inline bool takes_next(size_t *seen, size_t total, size_t most) {
    const size_t before = (*seen)++;
    return total <= most || *seen * most / total > before * most / total;
}

/* Squared, in doublings. */
static inline double table_distance(const timing_table *table, const table_size *a,
                                    const table_size *b) {
    double sum = 0;
    for (size_t e = 0; e < table->dimensions; e++) {
        sum += (a->place[e] - b->place[e]) * (a->place[e] - b->place[e]);
    }
    return sum;
}

/* The standard deviation of a cell's expected log time. */
static inline double cell_deviation(const table_cell *cell) {
    const double variance = 0.002 + 0.002 * cell->distance;
    return cell->is_known ? 0 : variance < 0.36 ? sqrt(variance) : 0.6;
}

/* The candidate with the least time measured at a size, or NO_CANDIDATE. */
size_t table_winner(const timing_table *table, size_t size);

/* The least and the greatest extents of the sizes, held out or not. */
void table_range(const timing_table *table, shape *low, shape *high);

/* Sets each size's `best`, and counts what was measured. */
void table_summarise(timing_table *table);

#endif
