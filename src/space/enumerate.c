/* Counting, listing and sampling the valid points, from those of the groups. */
#include "base/array.h"
#include "space/partition.h"

#include <math.h>

enum {
    STEPS_TO_ESTIMATE = 100000000
};

/* No less than what the walk saw before it gave up. */
static double estimate(const hone_space *space, const group *part, uint64_t work) {
    const double points = round(variable_order_estimate(&part->path, space, work).points);
    if (points > 0 || part->found.count > 0) {
        return fmax(points, part->found.count);
    }
    point_test attempt;
    random_state random = {0};
    point_test_start(&attempt, space, NULL);
    return variable_order_sample(&part->path, &random, work, &attempt);
}

hone_status hone_space_count(hone_space *space, double *cartesian, double *valid, bool *exact) {
    REQUIRE(space != NULL);
    plan *made = NULL;
    TRY(plan_get(space, &made));
    size_t unfinished = 0;
    for (size_t i = 0; i < made->group_count && !made->empty; i++) {
        unfinished += !made->groups[i]->found.complete;
    }
    if (cartesian) {
        *cartesian = 1;
        for (size_t i = 0; i < space->parameter_count; i++) {
            *cartesian *= (double)space->parameters[i].count;
        }
    }
    if (valid) {
        *valid = !made->empty;
        for (size_t i = 0; i<made->group_count && * valid> 0; i++) {
            const group *part = made->groups[i];
            const double count = part->found.complete || unfinished == 0
                                     ? part->found.count
                                     : estimate(space, part, STEPS_TO_ESTIMATE / unfinished);
            *valid = count > 0 ? *valid * count : 0;
        }
    }
    if (exact) {
        *exact = unfinished == 0;
    }
    return HONE_OK;
}

static int64_t times(int64_t product, uint64_t factor) {
    return product < 0 || __builtin_mul_overflow(product, factor, &product) ? -1 : product;
}

hone_status space_count_exactly(hone_space *space, int64_t *cartesian, int64_t *valid) {
    plan *made = NULL;
    TRY(plan_get(space, &made));
    *cartesian = 1;
    for (size_t i = 0; i < space->parameter_count; i++) {
        *cartesian = times(*cartesian, space->parameters[i].count);
    }
    *valid = !made->empty;
    for (size_t i = 0; i < made->group_count && !made->empty; i++) {
        const backtrack_result *found = &made->groups[i]->found;
        *valid =
            found->complete && found->count < 0x1p53 ? times(*valid, (uint64_t)found->count) : -1;
    }
    return HONE_OK;
}

typedef struct span {
    size_t first, end;
} span;

/* Interleaves the groups' sorted rows, so that whole points come out sorted too. */
typedef struct merger {
    const plan *made;
    parameter_list varying;
    span agreeing[SPACE_MAX_PARAMETERS + 1]; /* each group's rows that match the point so far */
    value_index point[SPACE_MAX_PARAMETERS];
    rows *out;
} merger;

static void merge(merger *state, size_t depth) {
    if (depth == state->varying.count) {
        memcpy(rows_at(state->out, state->out->count++), state->point,
               state->out->width * sizeof(value_index));
        return;
    }
    const size_t parameter = state->varying.at[depth];
    const size_t column = state->made->column_of[parameter];
    const rows *table = &state->made->groups[state->made->group_of[parameter]]->found.points;
    span *agreeing = &state->agreeing[state->made->group_of[parameter]];
    const span all = *agreeing;
    for (size_t row = all.first; row < all.end;) {
        const value_index index = rows_at(table, row)[column];
        agreeing->first = row;
        do {
            row++;
        } while (row < all.end && rows_at(table, row)[column] == index);
        agreeing->end = row;
        state->point[parameter] = index;
        merge(state, depth + 1);
    }
    *agreeing = all;
}

static hone_status list_points(const hone_space *space, plan *made) {
    merger state = {.made = made, .out = &made->points};
    double count = 1;
    for (size_t i = 0; i < made->group_count; i++) {
        const backtrack_result *found = &made->groups[i]->found;
        count *= found->listed ? found->count : INFINITY;
        state.agreeing[i].end = found->points.count;
    }
    const size_t width = made->points.width = space->parameter_count;
    if (count > SPACE_MAX_POINTS || count * (double)width > PLAN_MAX_CELLS) {
        return HONE_OK;
    }
    TRY(ARRAY_RESERVE(made->points.cells, made->points.capacity, (size_t)count * width + 1));
    for (size_t i = 0; i < width; i++) {
        if (space->parameters[i].count > 1) {
            state.varying.at[state.varying.count++] = (uint8_t)i;
        }
    }
    merge(&state, 0);
    return HONE_OK;
}

hone_status space_enumerate(hone_space *space, const value_index **points, size_t *count) {
    *points = NULL;
    *count = 0;
    plan *made = NULL;
    TRY(plan_get_usable(space, &made));
    if (space->restricted) {
        *points = made->groups[0]->found.points.cells;
        *count = made->groups[0]->found.points.count;
        return HONE_OK;
    }
    pthread_mutex_lock(&space->lock);
    const hone_status status = made->points.cells ? HONE_OK : list_points(space, made);
    *points = made->points.cells;
    *count = made->points.count;
    pthread_mutex_unlock(&space->lock);
    return status;
}

typedef struct stepper {
    const plan *made;
    point_test attempt;
    uint8_t turns[SPACE_MAX_PARAMETERS];
    const group *blocking; /* the last to refuse a value */
} stepper;

/* Whether the parameter's group admits the point up to and including it. */
static bool admits(stepper *state, size_t parameter) {
    point_test *attempt = &state->attempt;
    const group *part = state->made->groups[state->made->group_of[parameter]];
    bool admitted = true;
    if (part->found.listed) {
        value_index prefix[SPACE_MAX_PARAMETERS];
        const size_t length = state->made->column_of[parameter] + 1U;
        for (size_t i = 0; i < length; i++) {
            prefix[i] = attempt->point[part->path.parameters.at[i]];
        }
        attempt->work += 4 * length;
        return rows_contain(&part->found.points, prefix, length);
    }
    for (size_t i = 0; i < part->path.clause_count && admitted; i++) {
        const clause *test = &part->path.clauses[i];
        attempt->work++;
        const uint8_t *place = memchr(test->reads.at, (int)parameter, test->reads.count);
        if (place) {
            admitted = place == &test->reads.at[test->reads.count - 1]
                           ? point_test_passes(attempt, test)
                           : !test->boundable ||
                                 point_test_may_pass(attempt, test, state->turns, parameter);
        }
    }
    state->blocking = admitted ? state->blocking : part;
    return admitted;
}

static bool out_of_patience(const stepper *state) {
    return state->blocking && state->attempt.work > PLAN_SEARCH_STEPS;
}

/* While `resuming`, the earlier parameters are still those of the point to leave behind. */
static bool step(stepper *state, size_t parameter, bool resuming) {
    point_test *attempt = &state->attempt;
    if (parameter == attempt->space->parameter_count) {
        return !resuming;
    }
    const size_t count = attempt->space->parameters[parameter].count;
    for (size_t index = resuming ? attempt->point[parameter] : 0;
         index < count && !out_of_patience(state); index++, resuming = false) {
        point_test_set(attempt, parameter, index);
        if (admits(state, parameter) && step(state, parameter + 1, resuming)) {
            return true;
        }
    }
    return false;
}

hone_status space_next(hone_space *space, bool first, value_index *point, bool *found) {
    *found = false;
    plan *made = NULL;
    TRY(plan_get_usable(space, &made));
    stepper state = {.made = made};
    for (size_t i = 0; i < space->parameter_count; i++) {
        state.turns[i] = (uint8_t)i;
    }
    point_test_start(&state.attempt, space, first ? NULL : point);
    if (step(&state, 0, !first)) {
        TRY(point_test_confirm(&state.attempt, space->clauses, space->clause_count));
        memcpy(point, state.attempt.point, space->parameter_count * sizeof *point);
        *found = true;
    } else if (out_of_patience(&state)) {
        return FAIL(HONE_ERROR_INPUT, "the valid configurations are too far apart to try in order; "
                                      "use another strategy");
    }
    return HONE_OK;
}

hone_status space_sample_counting(hone_space *space, random_state *random, value_index *point,
                                  uint64_t *work) {
    plan *made = NULL;
    TRY(plan_get_usable(space, &made));
    point_test attempt;
    point_test_start(&attempt, space, NULL);
    for (size_t i = 0; i < made->group_count; i++) {
        const variable_order *path = &made->groups[i]->path;
        const backtrack_result *found = &made->groups[i]->found;
        if (found->listed) {
            const value_index *row =
                rows_at(&found->points, random_below(random, found->points.count));
            for (size_t column = 0; column < path->parameters.count; column++) {
                attempt.point[path->parameters.at[column]] = row[column];
            }
        } else if (made->groups[i]->counts) {
            counter_sample(made->groups[i]->counts, random, &attempt);
        } else if (variable_order_sample(path, random, PLAN_SEARCH_STEPS, &attempt)) {
            TRY(point_test_confirm(&attempt, path->clauses, path->clause_count));
        } else {
            conflict_explain_giving_up(space, path);
            return HONE_ERROR_INPUT;
        }
    }
    memcpy(point, attempt.point, space->parameter_count * sizeof *point);
    *work = attempt.work;
    return HONE_OK;
}

hone_status space_sample(hone_space *space, random_state *random, value_index *point) {
    return space_sample_counting(space, random, point, &(uint64_t){0});
}
