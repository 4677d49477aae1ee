#include "search/observations.h"

#include "base/array.h"

#include <stdlib.h>

/* Smaller gains are within the noise of a timing, and count only once they add up. */
static const double least_gain = 0.01;

static hone_status add_trial(observations *past, const value_index *point, size_t *trial) {
    const size_t count = past->points.count;
    TRY(ARRAY_RESERVE(past->costs, past->cost_capacity, count + 1));
    TRY(ARRAY_RESERVE(past->told, past->told_capacity, count + 1));
    past->costs[count] = NAN;
    return point_set_add(&past->points, point, trial);
}

hone_status observations_ask(observations *past, const value_index *point) {
    size_t trial = 0;
    return add_trial(past, point, &trial);
}

static void note_result(observations *past, size_t position) {
    const uint32_t trial = past->told[position];
    const double cost = past->costs[trial];
    if (cost == INFINITY) {
        return;
    }
    if (past->best_count == 0 ||
        cost < past->progress_cost - least_gain * fabs(past->progress_cost)) {
        past->progress_cost = cost;
        past->progress_at = position + 1;
    }
    size_t rank = past->best_count;
    past->best_count += past->best_count < OBSERVATIONS_BEST;
    for (; rank > 0 && cost < past->costs[past->best[rank - 1]]; rank--) {
        if (rank < OBSERVATIONS_BEST) {
            past->best[rank] = past->best[rank - 1];
        }
    }
    if (rank < OBSERVATIONS_BEST) {
        past->best[rank] = trial;
    }
}

hone_status observations_tell(observations *past, const value_index *point, double cost) {
    size_t trial = 0;
    TRY(add_trial(past, point, &trial));
    const bool corrected = !isnan(past->costs[trial]);
    past->costs[trial] = isfinite(cost) ? cost : INFINITY;
    if (!corrected) {
        past->told[past->told_count] = (uint32_t)trial;
        note_result(past, past->told_count++);
        return HONE_OK;
    }
    past->best_count = 0;
    past->progress_at = 0;
    for (size_t position = 0; position < past->told_count; position++) {
        note_result(past, position);
    }
    return HONE_OK;
}

void observations_free(observations *past) {
    point_set_free(&past->points);
    free(past->costs);
    free(past->told);
}
