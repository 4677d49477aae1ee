/* Names the conditions that together leave no valid point. */
#include "space/independent_groups.h"

#include <stdlib.h>

enum {
    STEPS_TO_NARROW = 200000000,
    MOST_SEARCHES = 200,
    MOST_NAMED = 12
};

/* Lists the conditions that the clauses are parts of, as they were declared. Returns how many. */
static size_t name_conditions(const hone_space *space, const variable_order *order, text *out) {
    size_t count = 0;
    for (size_t i = 0; i < space->condition_count; i++) {
        size_t part = 0;
        while (part < order->clause_count &&
               order->clauses[part].condition != space->conditions[i]) {
            part++;
        }
        if (part < order->clause_count && count++ < MOST_NAMED) {
            text_format(out, "%s" CONDITION_FORMAT, count > 1 ? " and " : "",
                        CONDITION_PARTS(expr_source(space->conditions[i])));
        }
    }
    if (count > MOST_NAMED) {
        text_format(out, " and %zu more", count - MOST_NAMED);
    }
    return count;
}

void conflict_explain_giving_up(const hone_space *space, const variable_order *order) {
    text names = {0};
    name_conditions(space, order, &names);
    hone_set_error_message(
        "no valid configuration was found: too few combinations, if any, meet %s",
        text_string(&names));
    text_free(&names);
}

/* Whether the clauses are proved to leave no point. Only the parameters they read are searched. */
static bool is_unsatisfiable(const hone_space *space, variable_order *order, uint64_t work) {
    bool read[SPACE_MAX_PARAMETERS] = {0};
    for (size_t i = 0; i < order->clause_count; i++) {
        for (size_t j = 0; j < order->clauses[i].reads.count; j++) {
            read[order->clauses[i].reads.at[j]] = true;
        }
    }
    order->parameters.count = 0;
    for (size_t i = 0; i < space->parameter_count; i++) {
        if (read[i]) {
            order->parameters.at[order->parameters.count++] = (uint8_t)i;
        }
    }
    variable_order_arrange(order, space);
    const backtrack_request request = {.work = work, .first_only = true};
    backtrack_result found;
    return backtrack(space, order, &request, &found) == HONE_OK && found.complete;
}

/* Drops the clauses that the contradiction does not need: many at a time, then one by one. */
static void narrow_conflict(const hone_space *space, variable_order *conflict, clause *spare) {
    const size_t expected = conflict->clause_count < 10 ? 10 : conflict->clause_count;
    size_t searches = 0;
    for (size_t length = (conflict->clause_count + 3) / 4; length > 0; length /= 2) {
        for (size_t end = conflict->clause_count; end >= length && searches < MOST_SEARCHES;
             searches++) {
            clause *all = conflict->clauses;
            const size_t after = conflict->clause_count - end;
            end -= length;
            variable_order rest = {.clauses = spare, .clause_count = end + after};
            memcpy(spare, all, end * sizeof *all);
            memcpy(spare + end, all + end + length, after * sizeof *all);
            if (is_unsatisfiable(space, &rest, STEPS_TO_NARROW / expected)) {
                memmove(all + end, all + end + length, after * sizeof *all);
                conflict->clause_count -= length;
            }
        }
    }
}

void conflict_explain_empty(const hone_space *space, const variable_order *order) {
    variable_order conflict = *order;
    clause *room = space->restricted ? NULL : calloc(order->clause_count * 2, sizeof *room);
    if (room) {
        conflict.clauses = memcpy(room, order->clauses, order->clause_count * sizeof *room);
        narrow_conflict(space, &conflict, room + order->clause_count);
    }
    text names = {0};
    const size_t count = name_conditions(space, &conflict, &names);
    if (count == 0) {
        hone_set_error_message("no valid configuration: the list of allowed ones is empty");
    } else {
        hone_set_error_message("no valid configuration: no combination of values meets %s%s",
                               text_string(&names), count > 1 ? " together" : "");
    }
    text_free(&names);
    free(room);
}
