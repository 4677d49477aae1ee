/* A pair is worth its expected improvement on the best time at its size. A member's is worth
 * measuring when it is merely close, since the rule has to learn where it stops being the best. */
#include "select/suggest_timings.h"

#include <stdlib.h>

static const double member_margin = 0.2;
static const double least_improvement = 0.001;

typedef struct batch {
    const timing_table *table;
    double overhead;
    table_cell *cells; /* a copy, in which each request counts as measured */
    double *scores;
    double *best; /* log of each size's best time */
} batch;

static double expected_improvement(double lead, double deviation) {
    const double z = lead / deviation;
    return lead * 0.5 * erfc(-z * M_SQRT1_2) + deviation * exp(-z * z / 2) / sqrt(2 * M_PI);
}

static void score(batch *next, size_t c, size_t s) {
    const timing_table *table = next->table;
    const size_t at = c * table->size_count + s;
    const table_cell *cell = &next->cells[at];
    next->scores[at] = 0;
    if (isnan(cell->seconds) && !table->sizes[s].held_out && !table->candidates[c].dropped) {
        const double margin = table->candidates[c].is_member ? member_margin : 0;
        double gain =
            expected_improvement(next->best[s] + margin - cell->expected, cell_deviation(cell));
        if (table->candidates[c].is_member) {
            gain += 0.1 * (cell_deviation(cell) - 0.1 > 0 ? cell_deviation(cell) - 0.1 : 0);
        }
        if (gain > least_improvement) {
            next->scores[at] =
                table->sizes[s].weight * gain / sqrt(exp(cell->expected) + next->overhead);
        }
    }
}

/* A size without a time is worth more than any improvement. */
static double starting_best(const timing_table *table, size_t s) {
    double least = INFINITY;
    for (size_t c = 0; c < table->candidate_count; c++) {
        const table_cell *cell = &table->candidates[c].cells[s];
        if (!table->candidates[c].dropped && isnan(cell->seconds)) {
            least = fmin(least, cell->expected + 2);
        }
    }
    return isfinite(table->sizes[s].best) ? log(table->sizes[s].best) : least;
}

static void assume_measured(batch *next, size_t c, size_t s) {
    const timing_table *table = next->table;
    table_cell *cells = next->cells + c * table->size_count;
    cells[s].seconds = exp(cells[s].expected);
    next->best[s] = fmin(next->best[s], cells[s].expected);
    for (size_t other = 0; other < table->size_count; other++) {
        const double distance = table_distance(&table->sizes[s], &table->sizes[other]);
        if (distance < cells[other].distance) {
            cells[other].distance = distance;
            score(next, c, other);
        }
    }
    for (size_t other = 0; other < table->candidate_count; other++) {
        score(next, other, s);
    }
}

static size_t fill_batch(batch *next, timing_request *requests, size_t most) {
    const timing_table *table = next->table;
    const size_t sizes = table->size_count;
    for (size_t s = 0; s < sizes; s++) {
        next->best[s] = starting_best(table, s);
        for (size_t c = 0; c < table->candidate_count; c++) {
            next->cells[c * sizes + s] = table->candidates[c].cells[s];
            score(next, c, s);
        }
    }
    for (size_t count = 0; count < most; count++) {
        size_t top = 0;
        for (size_t at = 1; at < table->candidate_count * sizes; at++) {
            top = next->scores[at] > next->scores[top] ? at : top;
        }
        if (!(next->scores[top] > 0)) {
            return count;
        }
        const double seconds = table->member_count ? exp(next->cells[top].expected) : 0;
        requests[count] = (timing_request){top / sizes, top % sizes, seconds};
        assume_measured(next, top / sizes, top % sizes);
    }
    return most;
}

hone_status suggest_timings(const timing_table *table, double overhead, timing_request *requests,
                            size_t most, size_t *count) {
    const size_t pairs = table->candidate_count * table->size_count;
    *count = 0;
    if (pairs == 0) {
        return HONE_OK;
    }
    batch next = {table, overhead, calloc(pairs, sizeof(table_cell)), calloc(pairs, sizeof(double)),
                  calloc(table->size_count, sizeof(double))};
    const bool allocated = next.cells && next.scores && next.best;
    if (allocated) {
        *count = fill_batch(&next, requests, most);
    }
    free(next.cells);
    free(next.scores);
    free(next.best);
    return allocated ? HONE_OK : FAIL_MEMORY();
}
