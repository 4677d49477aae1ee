#include "space/independent_groups.h"

#include <stdlib.h>

enum {
    STEPS_FOR_ALL_GROUPS = 500000000,
    STEPS_FOR_ANY_GROUP = 2000000,
    WORTH_COUNT_TABLE = 10000000, /* combinations */
    COUNTING_SHARE = 16,          /* it may take one in this many steps */
    BOUNDING_TRIES = 32
};

void partition_release(space_partition *partition) {
    if (!partition) {
        return;
    }
    for (size_t i = 0; i < partition->group_count; i++) {
        point_table_free(&partition->groups[i].found.points);
        count_table_release(partition->groups[i].counts);
    }
    point_table_free(&partition->points);
    arena_free(&partition->pool);
    free(partition);
}

static size_t root_of(const size_t *roots, size_t parameter) {
    while (roots[parameter] != parameter) {
        parameter = roots[parameter];
    }
    return parameter;
}

/* Union-find: a group's root is its first parameter. A list of allowed points joins them all. */
static void link_parameters(const hone_space *space, size_t *roots) {
    for (size_t i = 0; i < space->parameter_count; i++) {
        roots[i] = space->restricted ? 0 : i;
    }
    for (size_t i = 0; i < space->clause_count; i++) {
        const parameter_list *reads = &space->clauses[i].reads;
        for (size_t j = 1; j < reads->count; j++) {
            const size_t a = root_of(roots, reads->at[0]);
            const size_t b = root_of(roots, reads->at[j]);
            roots[a > b ? a : b] = a > b ? b : a;
        }
    }
}

static size_t group_of_clause(const space_partition *partition, const clause *part) {
    return part->reads.count > 0 ? partition->group_of[part->reads.at[0]] : 0;
}

/* Intervals say nothing about a clause such as x * y % 32 == 0, even at a single point. */
static bool is_boundable(const clause *part, assignment *current) {
    static const uint8_t all_chosen[SPACE_MAX_PARAMETERS];
    random_state random = {0};
    for (int tries = 0; tries < BOUNDING_TRIES && part->reads.count > 1; tries++) {
        for (size_t i = 0; i < part->reads.count; i++) {
            const size_t parameter = part->reads.at[i];
            assignment_set(current, parameter,
                           random_below(&random, current->space->parameters[parameter].count));
        }
        if (!assignment_may_satisfy(current, part, all_chosen, 0)) {
            return true;
        }
    }
    return false;
}

static hone_status form_groups(const hone_space *space, space_partition *partition) {
    size_t roots[SPACE_MAX_PARAMETERS] = {0};
    link_parameters(space, roots);
    partition->groups =
        arena_allocate(&partition->pool, space->parameter_count + 1, sizeof(parameter_group));
    clause *room = arena_allocate(&partition->pool, space->clause_count, sizeof *room);
    REQUIRE_MEMORY(partition->groups && room);
    partition->group_count = 1;
    for (size_t i = 0; i < space->parameter_count; i++) {
        if (roots[i] == i && !space->restricted) {
            partition->group_of[i] = (uint8_t)partition->group_count++;
        }
        partition->group_of[i] = partition->group_of[root_of(roots, i)];
        parameter_list *members = &partition->groups[partition->group_of[i]].order.parameters;
        partition->column_of[i] = (uint8_t)members->count;
        members->at[members->count++] = (uint8_t)i;
    }
    assignment current;
    assignment_start(&current, space, NULL);
    for (size_t i = 0; i < partition->group_count; i++) {
        variable_order *order = &partition->groups[i].order;
        order->clauses = room;
        for (size_t j = 0; j < space->clause_count; j++) {
            if (group_of_clause(partition, &space->clauses[j]) == i) {
                clause *part = &order->clauses[order->clause_count++];
                *part = space->clauses[j];
                part->boundable = is_boundable(part, &current);
            }
        }
        room += order->clause_count;
        variable_order_arrange(order, space);
    }
    return HONE_OK;
}

static hone_status filter_allowed(const hone_space *space, backtrack_result *found) {
    *found =
        (backtrack_result){.complete = true, .listed = true, .points.width = space->allowed.width};
    for (size_t i = 0; i < space->allowed.count; i++) {
        assignment current;
        const clause *broken = NULL;
        assignment_start(&current, space, point_table_at(&space->allowed, i));
        TRY(assignment_check(&current, &broken));
        if (!broken) {
            value_index *row = NULL;
            TRY(point_table_add(&found->points, &row));
            memcpy(row, current.point, space->parameter_count * sizeof *row);
            found->count++;
        }
    }
    return HONE_OK;
}

static hone_status solve_by_counting(const hone_space *space, size_t most_rows,
                                     parameter_group *group) {
    backtrack_result *found = &group->found;
    found->complete = true;
    found->count = group->counts->total;
    found->listed = found->count <= (double)most_rows;
    found->points.width = group->order.parameters.count;
    if (!found->listed) {
        return HONE_OK;
    }
    assignment current;
    assignment_start(&current, space, NULL);
    TRY(count_table_list(group->counts, &current, &found->points));
    count_table_release(group->counts);
    group->counts = NULL;
    return point_table_sort(&found->points);
}

static hone_status solve_group(const hone_space *space, const backtrack_request *request,
                               parameter_group *group) {
    if (space->restricted) {
        return filter_allowed(space, &group->found);
    }
    double combinations = 1;
    for (size_t i = 0; i < group->order.parameters.count; i++) {
        combinations *= (double)space->parameters[group->order.parameters.at[i]].count;
    }
    if (combinations > WORTH_COUNT_TABLE) {
        TRY(count_table_create(space, &group->order, request->work / COUNTING_SHARE,
                               &group->found.work, &group->counts));
    }
    if (group->counts) {
        return solve_by_counting(space, request->most_rows, group);
    }
    const uint64_t spent = group->found.work;
    TRY(backtrack(space, &group->order, request, &group->found));
    group->found.work += spent;
    return HONE_OK;
}

/* A clause that cannot be evaluated is an error only if every other group has a valid point. */
static hone_status solve_groups(const hone_space *space, space_partition *partition) {
    uint64_t work = STEPS_FOR_ALL_GROUPS;
    size_t cells = PARTITION_MAX_CELLS;
    const char *fault = NULL;
    for (size_t i = 0; i < partition->group_count && !partition->empty; i++) {
        parameter_group *group = &partition->groups[i];
        const size_t fitting = cells / (group->order.parameters.count + 1);
        const backtrack_request request = {
            .work = work > STEPS_FOR_ANY_GROUP ? work : STEPS_FOR_ANY_GROUP,
            .most_rows = fitting < SPACE_MAX_POINTS ? fitting : SPACE_MAX_POINTS};
        const hone_status status = solve_group(space, &request, group);
        if (status == HONE_ERROR_INPUT && !fault) {
            fault = arena_string(&partition->pool, hone_error_message());
        }
        if (status != HONE_OK && (status != HONE_ERROR_INPUT || !fault)) {
            return FAIL_MEMORY();
        }
        work -= group->found.work < work ? group->found.work : work;
        cells -= group->found.points.count * group->found.points.width;
        if (status == HONE_OK && group->found.complete && group->found.count == 0) {
            partition->empty = group;
        }
    }
    return fault && !partition->empty ? FAIL(HONE_ERROR_INPUT, "%s", fault) : HONE_OK;
}

static hone_status make_partition(hone_space *space) {
    space_partition *partition = calloc(1, sizeof *partition);
    REQUIRE_MEMORY(partition);
    hone_status status = form_groups(space, partition);
    if (status == HONE_OK) {
        status = solve_groups(space, partition);
    }
    if (status == HONE_OK) {
        status = zero_division_warn(space, partition);
    }
    if (status == HONE_OK) {
        space->partition = partition;
    } else {
        partition_release(partition);
    }
    return status;
}

hone_status partition_get(hone_space *space, space_partition **partition) {
    pthread_mutex_lock(&space->lock);
    const hone_status status = space->partition ? HONE_OK : make_partition(space);
    *partition = space->partition;
    pthread_mutex_unlock(&space->lock);
    return status;
}

hone_status partition_get_usable(hone_space *space, space_partition **partition) {
    TRY(partition_get(space, partition));
    if ((*partition)->empty) {
        conflict_explain_empty(space, &(*partition)->empty->order);
        return HONE_ERROR_INPUT;
    }
    return HONE_OK;
}
