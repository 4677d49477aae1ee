#include "space/partition.h"

#include <stdlib.h>

enum {
    STEPS_FOR_ALL_GROUPS = 500000000,
    STEPS_FOR_ANY_GROUP = 2000000,
    WORTH_A_TALLY = 10000000, /* combinations */
    COUNTER_SHARE = 16,       /* it may take one in this many steps */
    BOUNDING_TRIES = 32
};

void plan_release(plan *made) {
    if (!made) {
        return;
    }
    for (size_t i = 0; i < made->group_count; i++) {
        rows_free(&made->groups[i]->found.points);
        counter_release(made->groups[i]->counts);
    }
    rows_free(&made->points);
    arena_free(&made->pool);
    free(made);
}

static size_t leader_of(const size_t *leaders, size_t parameter) {
    while (leaders[parameter] != parameter) {
        parameter = leaders[parameter];
    }
    return parameter;
}

/* Links each parameter to its group's first. A list of allowed points ties them all. */
static void tie(const hone_space *space, size_t *leaders) {
    for (size_t i = 0; i < space->parameter_count; i++) {
        leaders[i] = space->restricted ? 0 : i;
    }
    for (size_t i = 0; i < space->clause_count; i++) {
        const parameter_list *reads = &space->clauses[i].reads;
        for (size_t j = 1; j < reads->count; j++) {
            const size_t a = leader_of(leaders, reads->at[0]);
            const size_t b = leader_of(leaders, reads->at[j]);
            leaders[a > b ? a : b] = a > b ? b : a;
        }
    }
}

static hone_status add_group(plan *made) {
    made->groups[made->group_count] = arena_allocate(&made->pool, 1, sizeof(group));
    if (!made->groups[made->group_count]) {
        return FAIL_MEMORY();
    }
    made->group_count++;
    return HONE_OK;
}

static size_t group_of_clause(const plan *made, const clause *part) {
    return part->reads.count > 0 ? made->group_of[part->reads.at[0]] : 0;
}

/* Intervals say nothing about a clause such as x * y % 32 == 0, even at a single point. */
static bool is_boundable(const clause *part, point_test *attempt) {
    static const uint8_t all_chosen[SPACE_MAX_PARAMETERS];
    random_state random = {0};
    for (int tries = 0; tries < BOUNDING_TRIES && part->reads.count > 1; tries++) {
        for (size_t i = 0; i < part->reads.count; i++) {
            const size_t parameter = part->reads.at[i];
            point_test_set(attempt, parameter,
                           random_below(&random, attempt->space->parameters[parameter].count));
        }
        if (!point_test_may_pass(attempt, part, all_chosen, 0)) {
            return true;
        }
    }
    return false;
}

static hone_status form_groups(const hone_space *space, plan *made) {
    size_t leaders[SPACE_MAX_PARAMETERS] = {0};
    tie(space, leaders);
    TRY(add_group(made));
    for (size_t i = 0; i < space->parameter_count; i++) {
        if (leaders[i] == i && !space->restricted) {
            made->group_of[i] = (uint8_t)made->group_count;
            TRY(add_group(made));
        }
        made->group_of[i] = made->group_of[leader_of(leaders, i)];
        parameter_list *members = &made->groups[made->group_of[i]]->path.parameters;
        made->column_of[i] = (uint8_t)members->count;
        members->at[members->count++] = (uint8_t)i;
    }
    clause *room = arena_allocate(&made->pool, space->clause_count, sizeof *room);
    if (!room) {
        return FAIL_MEMORY();
    }
    point_test attempt;
    point_test_start(&attempt, space, NULL);
    for (size_t i = 0; i < made->group_count; i++) {
        variable_order *path = &made->groups[i]->path;
        path->clauses = room;
        for (size_t j = 0; j < space->clause_count; j++) {
            if (group_of_clause(made, &space->clauses[j]) == i) {
                clause *part = &path->clauses[path->clause_count++];
                *part = space->clauses[j];
                part->boundable = is_boundable(part, &attempt);
            }
        }
        room += path->clause_count;
        variable_order_arrange(path, space);
    }
    return HONE_OK;
}

static hone_status filter_allowed(const hone_space *space, backtrack_result *found) {
    *found =
        (backtrack_result){.complete = true, .listed = true, .points.width = space->allowed.width};
    for (size_t i = 0; i < space->allowed.count; i++) {
        point_test attempt;
        const clause *broken = NULL;
        point_test_start(&attempt, space, rows_at(&space->allowed, i));
        TRY(point_test_check(&attempt, &broken));
        if (!broken) {
            value_index *row = NULL;
            TRY(rows_add(&found->points, &row));
            memcpy(row, attempt.point, space->parameter_count * sizeof *row);
            found->count++;
        }
    }
    return HONE_OK;
}

static hone_status solve_by_counter(const hone_space *space, size_t most_rows, group *part) {
    backtrack_result *found = &part->found;
    found->complete = true;
    found->count = counter_total(part->counts);
    found->listed = found->count <= (double)most_rows;
    found->points.width = part->path.parameters.count;
    if (!found->listed) {
        return HONE_OK;
    }
    point_test attempt;
    point_test_start(&attempt, space, NULL);
    TRY(counter_list(part->counts, &attempt, &found->points));
    counter_release(part->counts);
    part->counts = NULL;
    return rows_sort(&found->points);
}

static hone_status solve_group(const hone_space *space, const backtrack_request *request,
                               group *part) {
    if (space->restricted) {
        return filter_allowed(space, &part->found);
    }
    double combinations = 1;
    for (size_t i = 0; i < part->path.parameters.count; i++) {
        combinations *= (double)space->parameters[part->path.parameters.at[i]].count;
    }
    if (combinations > WORTH_A_TALLY) {
        TRY(counter_create(space, &part->path, request->work / COUNTER_SHARE, &part->found.work,
                           &part->counts));
    }
    if (part->counts) {
        return solve_by_counter(space, request->most_rows, part);
    }
    const uint64_t spent = part->found.work;
    TRY(backtrack(space, &part->path, request, &part->found));
    part->found.work += spent;
    return HONE_OK;
}

/* A fault in one group is an error only if the others leave some point for it to matter at. */
static hone_status solve_groups(const hone_space *space, plan *made) {
    uint64_t work = STEPS_FOR_ALL_GROUPS;
    size_t cells = PLAN_MAX_CELLS;
    const char *fault = NULL;
    for (size_t i = 0; i < made->group_count && !made->empty; i++) {
        group *part = made->groups[i];
        const size_t fitting = cells / (part->path.parameters.count + 1);
        const backtrack_request request = {
            .work = work > STEPS_FOR_ANY_GROUP ? work : STEPS_FOR_ANY_GROUP,
            .most_rows = fitting < SPACE_MAX_POINTS ? fitting : SPACE_MAX_POINTS};
        const hone_status status = solve_group(space, &request, part);
        if (status == HONE_ERROR_INPUT && !fault) {
            fault = arena_string(&made->pool, hone_error_message());
        }
        if (status != HONE_OK && (status != HONE_ERROR_INPUT || !fault)) {
            return FAIL_MEMORY();
        }
        work -= part->found.work < work ? part->found.work : work;
        cells -= part->found.points.count * part->found.points.width;
        if (status == HONE_OK && part->found.complete && part->found.count == 0) {
            made->empty = part;
        }
    }
    return fault && !made->empty ? FAIL(HONE_ERROR_INPUT, "%s", fault) : HONE_OK;
}

static hone_status make_plan(hone_space *space) {
    plan *made = calloc(1, sizeof *made);
    if (!made) {
        return FAIL_MEMORY();
    }
    hone_status status = form_groups(space, made);
    if (status == HONE_OK) {
        status = solve_groups(space, made);
    }
    if (status == HONE_OK) {
        status = zero_division_warn(space, made);
    }
    if (status == HONE_OK) {
        space->plan = made;
    } else {
        plan_release(made);
    }
    return status;
}

hone_status plan_get(hone_space *space, plan **made) {
    pthread_mutex_lock(&space->lock);
    const hone_status status = space->plan ? HONE_OK : make_plan(space);
    *made = space->plan;
    pthread_mutex_unlock(&space->lock);
    return status;
}

hone_status plan_get_usable(hone_space *space, plan **made) {
    TRY(plan_get(space, made));
    if ((*made)->empty) {
        conflict_explain_empty(space, &(*made)->empty->path);
        return HONE_ERROR_INPUT;
    }
    return HONE_OK;
}
