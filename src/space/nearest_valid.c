/* The nearest valid point: by repairing broken clauses, and failing that from the whole space. */
#include "space/independent_groups.h"

#include <stdlib.h>

enum {
    STEPS_TO_REPAIR = 10000000,
    STEPS_PER_FILTER = 200,
    STEPS_PER_VISIT = 4,
    MOST_SAMPLES = 2000,
    ENOUGH_SAMPLES = 8,
    ALL_TRIED_STEPS = 64,
    MOST_CHECKS = 10000 /* for one sample */
};

/* Changed parameters in the high half and steps in the low half, so that less is nearer. */
typedef uint64_t point_distance;
#define ONE_CHANGE ((point_distance)1 << 32U)
#define NONE_YET UINT64_MAX

typedef struct nearest_search {
    hone_space *space;
    space_filter accept;
    void *context;
    const value_index *origin;
    assignment current;
    bool settled[SPACE_MAX_PARAMETERS]; /* changed already, or ruled out on this branch */
    bool cut_short;                     /* some branch needed more changes than allowed */
    value_index best[SPACE_MAX_PARAMETERS];
    point_distance best_distance;
    size_t checks;
} nearest_search;

static point_distance distance_to(const nearest_search *state, const value_index *point) {
    point_distance sum = 0;
    for (size_t i = 0; i < state->space->parameter_count; i++) {
        const int steps = abs(point[i] - state->origin[i]);
        sum += steps > 0 ? ONE_CHANGE + (point_distance)steps : 0;
    }
    return sum;
}

static bool acceptable(const nearest_search *state, const value_index *point) {
    return !state->accept || state->accept(point, state->context);
}

static void keep(nearest_search *state, const value_index *point, point_distance away) {
    memcpy(state->best, point, state->space->parameter_count * sizeof *point);
    state->best_distance = away;
}

static hone_status repair(nearest_search *state, size_t changes, point_distance away);

/* Tries the parameter's other values, the closest first. */
static hone_status change(nearest_search *state, size_t parameter, size_t changes,
                          point_distance away) {
    const size_t count = state->space->parameters[parameter].count;
    const size_t original = state->origin[parameter];
    for (size_t turn = 2; turn < count * 2 && state->current.work < STEPS_TO_REPAIR; turn++) {
        const size_t steps = turn / 2;
        const size_t index = turn % 2 == 0 ? original - steps : original + steps;
        /* Each change that is still to come takes a step at least. */
        if (away + steps + changes * (ONE_CHANGE + 1) - 1 >= state->best_distance) {
            break;
        }
        if (index < count) {
            assignment_set(&state->current, parameter, index);
            TRY(repair(state, changes - 1, away + ONE_CHANGE + steps));
        }
    }
    assignment_set(&state->current, parameter, original);
    return HONE_OK;
}

/* Counts broken clauses that share no open parameter, as each needs a change of its own. Leaves
 * in `candidates` the open parameters of the one that has fewest. SIZE_MAX if one has none. */
static size_t changes_needed(nearest_search *state, size_t allowed, parameter_list *candidates) {
    bool claimed[SPACE_MAX_PARAMETERS] = {0};
    size_t needed = 0;
    state->current.faulted = false;
    for (size_t i = 0; i < state->space->clause_count && needed <= allowed; i++) {
        const clause *part = &state->space->clauses[i];
        if (assignment_satisfies(&state->current, part)) {
            continue;
        }
        parameter_list open = {0};
        bool apart = true;
        for (size_t j = 0; j < part->reads.count; j++) {
            const uint8_t parameter = part->reads.at[j];
            if (!state->settled[parameter]) {
                open.at[open.count++] = parameter;
                apart = apart && !claimed[parameter];
                claimed[parameter] = true;
            }
        }
        if (open.count == 0) {
            return SIZE_MAX;
        }
        if (needed == 0 || open.count < candidates->count) {
            *candidates = open;
        }
        needed += apart;
    }
    return needed;
}

/* Looks at the points that exactly `changes` more changes reach; nearer ones have been seen. */
static hone_status repair(nearest_search *state, size_t changes, point_distance away) {
    const hone_space *space = state->space;
    parameter_list candidates = {0};
    state->current.work += STEPS_PER_VISIT;
    const size_t needed = changes_needed(state, changes, &candidates);
    if (needed > changes) {
        state->cut_short = state->cut_short || needed != SIZE_MAX;
        return HONE_OK;
    }
    if (changes == 0) {
        TRY(assignment_confirm(&state->current, space->clauses, space->clause_count));
        state->current.work += STEPS_PER_FILTER;
        state->cut_short = true;
        if (acceptable(state, state->current.point)) {
            keep(state, state->current.point, away);
        }
        return HONE_OK;
    }
    /* Where only the filter objects, any parameter may be the cause. */
    for (size_t i = 0; needed == 0 && i < space->parameter_count; i++) {
        if (!state->settled[i] && space->parameters[i].count > 1) {
            candidates.at[candidates.count++] = (uint8_t)i;
        }
    }
    for (size_t i = 0; i < candidates.count; i++) {
        state->settled[candidates.at[i]] = true;
        TRY(change(state, candidates.at[i], changes, away));
    }
    for (size_t i = 0; i < candidates.count; i++) {
        state->settled[candidates.at[i]] = false;
    }
    return HONE_OK;
}

/* `proved` says that the search was complete, so that its outcome, a point or none, is final. */
static hone_status search_nearby(nearest_search *state, bool *proved) {
    assignment_start(&state->current, state->space, state->origin);
    state->cut_short = true;
    for (size_t changes = 0; state->cut_short && state->best_distance == NONE_YET &&
                             state->current.work < STEPS_TO_REPAIR;
         changes++) {
        state->cut_short = false;
        TRY(repair(state, changes, 0));
    }
    *proved = state->current.work < STEPS_TO_REPAIR;
    return HONE_OK;
}

/* Moves one parameter of a valid point towards the origin. Of distant values it tries only some. */
static hone_status approach_in_one(nearest_search *state, value_index *point, size_t parameter,
                                   bool *moved) {
    const int original = state->origin[parameter];
    const int away = point[parameter];
    for (int steps = 0; steps < abs(away - original);
         steps += steps < ALL_TRIED_STEPS ? 1 : steps / 2) {
        bool valid = false;
        point[parameter] = (value_index)(away > original ? original + steps : original - steps);
        state->checks++;
        TRY(space_check(state->space, point, &valid, NULL));
        if (valid && acceptable(state, point)) {
            *moved = true;
            return HONE_OK;
        }
    }
    point[parameter] = (value_index)away;
    return HONE_OK;
}

/* Takes a valid point that the filter accepts as near the origin as single changes can. */
static hone_status approach_origin(nearest_search *state, value_index *point) {
    state->checks = 0;
    for (bool moved = true; moved && state->checks < MOST_CHECKS;) {
        moved = false;
        for (size_t i = 0; i < state->space->parameter_count; i++) {
            TRY(approach_in_one(state, point, i, &moved));
        }
    }
    return HONE_OK;
}

static hone_status search_samples(nearest_search *state) {
    random_state random = {0};
    value_index point[SPACE_MAX_PARAMETERS] = {0};
    for (size_t drawn = 0, taken = 0; drawn < MOST_SAMPLES && taken < ENOUGH_SAMPLES; drawn++) {
        TRY(space_sample(state->space, &random, point));
        if (acceptable(state, point)) {
            taken++;
            TRY(approach_origin(state, point));
            if (distance_to(state, point) < state->best_distance) {
                keep(state, point, distance_to(state, point));
            }
        }
    }
    return HONE_OK;
}

static hone_status search_everywhere(nearest_search *state, bool nothing_accepted) {
    const value_index *points = NULL;
    size_t count = 0;
    TRY(space_enumerate(state->space, &points, &count));
    if (nothing_accepted) {
        return HONE_OK;
    }
    if (!points) {
        return search_samples(state);
    }
    for (size_t i = 0; i < count; i++) {
        const value_index *point = points + i * state->space->parameter_count;
        const point_distance away = distance_to(state, point);
        if (away < state->best_distance && acceptable(state, point)) {
            keep(state, point, away);
        }
    }
    return HONE_OK;
}

hone_status space_nearest(hone_space *space, space_filter accept, void *context,
                          value_index *point) {
    nearest_search state = {.space = space,
                            .accept = accept,
                            .context = context,
                            .origin = point,
                            .best_distance = NONE_YET};
    bool proved = false;
    if (!space->restricted) {
        TRY(search_nearby(&state, &proved));
    }
    if (state.best_distance == NONE_YET) {
        TRY(search_everywhere(&state, proved));
    }
    if (state.best_distance == NONE_YET) {
        return FAIL(HONE_ERROR_INPUT,
                    accept ? "no valid configuration is usable" : "no valid configuration");
    }
    memcpy(point, state.best, space->parameter_count * sizeof *point);
    return HONE_OK;
}
