/* Names the conditions that together leave no valid point. */
#include "space/partition.h"

#include <stdlib.h>

enum {
    STEPS_TO_BLAME = 200000000,
    MOST_WALKS = 200,
    MOST_NAMED = 12
};

/* Lists the conditions that the clauses are parts of, as they were declared. Returns how many. */
static size_t name_conditions(const hone_space *space, const variable_order *path, text *out) {
    size_t count = 0;
    for (size_t i = 0; i < space->condition_count; i++) {
        size_t part = 0;
        while (part < path->clause_count && path->clauses[part].condition != space->conditions[i]) {
            part++;
        }
        if (part < path->clause_count && count++ < MOST_NAMED) {
            text_format(out, "%s" CONDITION_FORMAT, count > 1 ? " and " : "",
                        CONDITION_PARTS(expr_source(space->conditions[i])));
        }
    }
    if (count > MOST_NAMED) {
        text_format(out, " and %zu more", count - MOST_NAMED);
    }
    return count;
}

void conflict_explain_giving_up(const hone_space *space, const variable_order *path) {
    text names = {0};
    name_conditions(space, path, &names);
    hone_set_error_message(
        "no valid configuration was found: too few combinations, if any, meet %s",
        text_string(&names));
    text_free(&names);
}

/* Whether the clauses are proved to leave no point. Only the parameters they read are walked. */
static bool contradict(const hone_space *space, variable_order *path, uint64_t work) {
    bool read[SPACE_MAX_PARAMETERS] = {0};
    for (size_t i = 0; i < path->clause_count; i++) {
        for (size_t j = 0; j < path->clauses[i].reads.count; j++) {
            read[path->clauses[i].reads.at[j]] = true;
        }
    }
    path->parameters.count = 0;
    for (size_t i = 0; i < space->parameter_count; i++) {
        if (read[i]) {
            path->parameters.at[path->parameters.count++] = (uint8_t)i;
        }
    }
    variable_order_arrange(path, space);
    const backtrack_request request = {.work = work, .first_only = true};
    backtrack_result found;
    return backtrack(space, path, &request, &found) == HONE_OK && found.complete;
}

/* Drops the clauses that the contradiction does not need: many at a time, then one by one. */
static void narrow_blame(const hone_space *space, variable_order *blamed, clause *spare) {
    const size_t expected = blamed->clause_count < 10 ? 10 : blamed->clause_count;
    size_t walks = 0;
    for (size_t span = (blamed->clause_count + 3) / 4; span > 0; span /= 2) {
        for (size_t end = blamed->clause_count; end >= span && walks < MOST_WALKS; walks++) {
            clause *all = blamed->clauses;
            const size_t after = blamed->clause_count - end;
            end -= span;
            variable_order rest = {.clauses = spare, .clause_count = end + after};
            memcpy(spare, all, end * sizeof *all);
            memcpy(spare + end, all + end + span, after * sizeof *all);
            if (contradict(space, &rest, STEPS_TO_BLAME / expected)) {
                memmove(all + end, all + end + span, after * sizeof *all);
                blamed->clause_count -= span;
            }
        }
    }
}

void conflict_explain_empty(const hone_space *space, const variable_order *path) {
    variable_order blamed = *path;
    clause *room = space->restricted ? NULL : calloc(path->clause_count * 2, sizeof *room);
    if (room) {
        blamed.clauses = memcpy(room, path->clauses, path->clause_count * sizeof *room);
        narrow_blame(space, &blamed, room + path->clause_count);
    }
    text names = {0};
    const size_t count = name_conditions(space, &blamed, &names);
    if (count == 0) {
        hone_set_error_message("no valid configuration: the list of allowed ones is empty");
    } else {
        hone_set_error_message("no valid configuration: no combination of values meets %s%s",
                               text_string(&names), count > 1 ? " together" : "");
    }
    text_free(&names);
    free(room);
}
