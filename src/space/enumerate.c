/* Counting, listing and sampling the valid points, from those of the groups. */
#include "base/array.h"
#include "space/independent_groups.h"

#include <math.h>

enum {
    STEPS_TO_ESTIMATE = 100000000
};

/* No less than the points that backtracking found before it gave up. */
static double estimate(const hone_space *space, const parameter_group *group, uint64_t work) {
    const double points = round(variable_order_estimate(&group->order, space, work).points);
    if (points > 0 || group->found.count > 0) {
        return fmax(points, group->found.count);
    }
    assignment current;
    random_state random = {0};
    assignment_start(&current, space, NULL);
    return variable_order_sample(&group->order, &random, work, &current);
}

hone_status hone_space_count(hone_space *space, double *cartesian, double *valid, bool *exact) {
    REQUIRE(space != NULL);
    space_partition *partition = NULL;
    TRY(partition_get(space, &partition));
    size_t unfinished = 0;
    for (size_t i = 0; i < partition->group_count && !partition->empty; i++) {
        unfinished += !partition->groups[i].found.complete;
    }
    if (cartesian) {
        *cartesian = 1;
        for (size_t i = 0; i < space->parameter_count; i++) {
            *cartesian *= (double)space->parameters[i].count;
        }
    }
    if (valid) {
        *valid = !partition->empty;
        for (size_t i = 0; *valid > 0 && i < partition->group_count; i++) {
            const parameter_group *group = &partition->groups[i];
            const double count = group->found.complete || unfinished == 0
                                     ? group->found.count
                                     : estimate(space, group, STEPS_TO_ESTIMATE / unfinished);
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
    space_partition *partition = NULL;
    TRY(partition_get(space, &partition));
    *cartesian = 1;
    for (size_t i = 0; i < space->parameter_count; i++) {
        *cartesian = times(*cartesian, space->parameters[i].count);
    }
    *valid = !partition->empty;
    for (size_t i = 0; i < partition->group_count && !partition->empty; i++) {
        const backtrack_result *found = &partition->groups[i].found;
        *valid =
            found->complete && found->count < 0x1p53 ? times(*valid, (uint64_t)found->count) : -1;
    }
    return HONE_OK;
}

typedef struct row_range {
    size_t first, end;
} row_range;

/* Interleaves the groups' sorted rows, so that whole points come out sorted too. */
typedef struct group_merger {
    const space_partition *partition;
    parameter_list varying;
    row_range agreeing[SPACE_MAX_PARAMETERS + 1]; /* by group: rows that match the point so far */
    value_index point[SPACE_MAX_PARAMETERS];
    point_table *out;
} group_merger;

static void merge(group_merger *state, size_t depth) {
    if (depth == state->varying.count) {
        memcpy(point_table_at(state->out, state->out->count++), state->point,
               state->out->width * sizeof(value_index));
        return;
    }
    const size_t parameter = state->varying.at[depth];
    const size_t column = state->partition->column_of[parameter];
    const point_table *table =
        &state->partition->groups[state->partition->group_of[parameter]].found.points;
    row_range *agreeing = &state->agreeing[state->partition->group_of[parameter]];
    const row_range all = *agreeing;
    for (size_t row = all.first; row < all.end;) {
        const value_index index = point_table_at(table, row)[column];
        agreeing->first = row;
        do {
            row++;
        } while (row < all.end && point_table_at(table, row)[column] == index);
        agreeing->end = row;
        state->point[parameter] = index;
        merge(state, depth + 1);
    }
    *agreeing = all;
}

static hone_status list_points(const hone_space *space, space_partition *partition) {
    group_merger state = {.partition = partition, .out = &partition->points};
    double count = 1;
    for (size_t i = 0; i < partition->group_count; i++) {
        const backtrack_result *found = &partition->groups[i].found;
        count *= found->listed ? found->count : INFINITY;
        state.agreeing[i].end = found->points.count;
    }
    const size_t width = partition->points.width = space->parameter_count;
    if (count > SPACE_MAX_POINTS || count * (double)width > PARTITION_MAX_CELLS) {
        return HONE_OK;
    }
    TRY(ARRAY_RESERVE(partition->points.cells, partition->points.capacity,
                      (size_t)count * width + 1));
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
    space_partition *partition = NULL;
    TRY(partition_get_usable(space, &partition));
    if (space->restricted) {
        *points = partition->groups[0].found.points.cells;
        *count = partition->groups[0].found.points.count;
        return HONE_OK;
    }
    pthread_mutex_lock(&space->lock);
    const hone_status status = partition->points.cells ? HONE_OK : list_points(space, partition);
    *points = partition->points.cells;
    *count = partition->points.count;
    pthread_mutex_unlock(&space->lock);
    return status;
}

typedef struct point_stepper {
    const space_partition *partition;
    assignment current;
    uint8_t depths[SPACE_MAX_PARAMETERS];
    const parameter_group *blocking; /* the last to refuse a value */
} point_stepper;

/* Whether the parameter's group admits the point up to and including it. */
static bool admits(point_stepper *state, size_t parameter) {
    assignment *current = &state->current;
    const parameter_group *group = &state->partition->groups[state->partition->group_of[parameter]];
    bool admitted = true;
    if (group->found.listed) {
        value_index prefix[SPACE_MAX_PARAMETERS];
        const size_t length = state->partition->column_of[parameter] + 1U;
        for (size_t i = 0; i < length; i++) {
            prefix[i] = current->point[group->order.parameters.at[i]];
        }
        current->work += 4 * length;
        return point_table_has(&group->found.points, prefix, length);
    }
    for (size_t i = 0; i < group->order.clause_count && admitted; i++) {
        const clause *test = &group->order.clauses[i];
        current->work++;
        const uint8_t *place = memchr(test->reads.at, (int)parameter, test->reads.count);
        if (place) {
            admitted = place == &test->reads.at[test->reads.count - 1]
                           ? assignment_satisfies(current, test)
                           : !test->boundable ||
                                 assignment_may_satisfy(current, test, state->depths, parameter);
        }
    }
    state->blocking = admitted ? state->blocking : group;
    return admitted;
}

static bool out_of_steps(const point_stepper *state) {
    return state->blocking && state->current.work > PARTITION_SEARCH_STEPS;
}

/* While `resuming`, the earlier parameters are still those of the point to leave behind. */
static bool step(point_stepper *state, size_t parameter, bool resuming) {
    assignment *current = &state->current;
    if (parameter == current->space->parameter_count) {
        return !resuming;
    }
    const size_t count = current->space->parameters[parameter].count;
    for (size_t index = resuming ? current->point[parameter] : 0;
         index < count && !out_of_steps(state); index++, resuming = false) {
        assignment_set(current, parameter, index);
        if (admits(state, parameter) && step(state, parameter + 1, resuming)) {
            return true;
        }
    }
    return false;
}

hone_status space_next(hone_space *space, bool first, value_index *point, bool *found) {
    *found = false;
    space_partition *partition = NULL;
    TRY(partition_get_usable(space, &partition));
    point_stepper state = {.partition = partition};
    for (size_t i = 0; i < space->parameter_count; i++) {
        state.depths[i] = (uint8_t)i;
    }
    assignment_start(&state.current, space, first ? NULL : point);
    if (step(&state, 0, !first)) {
        TRY(assignment_confirm(&state.current, space->clauses, space->clause_count));
        memcpy(point, state.current.point, space->parameter_count * sizeof *point);
        *found = true;
    } else if (out_of_steps(&state)) {
        return FAIL(HONE_ERROR_INPUT, "the valid configurations are too far apart to try in order; "
                                      "use another strategy");
    }
    return HONE_OK;
}

hone_status space_sample_counting(hone_space *space, random_state *random, value_index *point,
                                  uint64_t *work) {
    space_partition *partition = NULL;
    TRY(partition_get_usable(space, &partition));
    assignment current;
    assignment_start(&current, space, NULL);
    for (size_t i = 0; i < partition->group_count; i++) {
        const variable_order *order = &partition->groups[i].order;
        const backtrack_result *found = &partition->groups[i].found;
        if (found->listed) {
            const value_index *row =
                point_table_at(&found->points, random_below(random, found->points.count));
            for (size_t column = 0; column < order->parameters.count; column++) {
                current.point[order->parameters.at[column]] = row[column];
            }
        } else if (partition->groups[i].counts) {
            count_table_sample(partition->groups[i].counts, random, &current);
        } else if (variable_order_sample(order, random, PARTITION_SEARCH_STEPS, &current)) {
            TRY(assignment_confirm(&current, order->clauses, order->clause_count));
        } else {
            conflict_explain_giving_up(space, order);
            return HONE_ERROR_INPUT;
        }
    }
    memcpy(point, current.point, space->parameter_count * sizeof *point);
    *work = current.work;
    return HONE_OK;
}

hone_status space_sample(hone_space *space, random_state *random, value_index *point) {
    return space_sample_counting(space, random, point, &(uint64_t){0});
}
