/* Tells the user of configurations that are invalid only because a condition divides by zero. */
#include "space/independent_groups.h"

#include "base/log.h"

#include <stdlib.h>

enum {
    STEPS_FOR_ALL_CLAUSES = 20000000,
    STEPS_FOR_ANY_CLAUSE = 20000
};

/* Seeks a point at which the suspect divides by zero and no other clause is false. */
static hone_status find_example(const hone_space *space, const variable_order *order,
                                clause *suspect, uint64_t work, assignment *example, bool *found) {
    suspect->on_zero_division = ZERO_DIVISION_REQUIRED;
    const backtrack_request request = {.work = work, .first_only = true};
    backtrack_result result;
    TRY(backtrack(space, order, &request, &result));
    assignment_start(example, space, result.first);
    *found = result.count > 0 ||
             (!result.complete && variable_order_sample(order, &(random_state){0}, work, example));
    suspect->on_zero_division = ZERO_DIVISION_PASSES;
    return HONE_OK;
}

static void warn(const assignment *example, const clause *part) {
    text where = {0};
    assignment_describe(example, part, &where);
    log_warning("condition " CONDITION_FORMAT " divides by zero%s, so such configurations are left "
                "out; to keep them or to end this warning, test the divisor first",
                CONDITION_PARTS(expr_source(part->condition)), text_string(&where));
    text_free(&where);
}

/* Intervals take no account of a division by zero, so the suspects are not tested early. */
static void mark_suspects(const hone_space *space, variable_order *order) {
    for (clause *part = order->clauses; part < order->clauses + order->clause_count; part++) {
        if (bounds_may_divide_by_zero(part->test, space->ranges)) {
            part->on_zero_division = ZERO_DIVISION_PASSES;
            memset(part->early_depths, 0, sizeof part->early_depths);
        }
    }
}

/* `work` is what is left for all groups. Each search takes a part of it. */
static hone_status check_group(const hone_space *space, variable_order order, clause *spare,
                               bool *warned, uint64_t *work) {
    order.clauses = memcpy(spare, order.clauses, order.clause_count * sizeof *spare);
    mark_suspects(space, &order);
    for (clause *part = order.clauses; part < order.clauses + order.clause_count; part++) {
        if (part->on_zero_division == ZERO_DIVISION_FAILS) {
            continue;
        }
        size_t condition = 0;
        while (space->conditions[condition] != part->condition) {
            condition++;
        }
        if (warned[condition]) {
            continue;
        }
        const uint64_t share = *work / 8;
        *work -= share;
        assignment example;
        TRY(find_example(space, &order, part, share + STEPS_FOR_ANY_CLAUSE, &example,
                         &warned[condition]));
        if (warned[condition]) {
            warn(&example, part);
        }
    }
    return HONE_OK;
}

hone_status zero_division_warn(const hone_space *space, const space_partition *partition) {
    clause *spare = calloc(space->clause_count + 1, sizeof *spare);
    bool *warned = calloc(space->condition_count + 1, sizeof *warned);
    hone_status status = spare && warned ? HONE_OK : FAIL_MEMORY();
    uint64_t work = STEPS_FOR_ALL_CLAUSES;
    for (size_t i = 0; status == HONE_OK && i < partition->group_count; i++) {
        if (!partition->empty || partition->empty == &partition->groups[i]) {
            status = check_group(space, partition->groups[i].order, spare, warned, &work);
        }
    }
    free(spare);
    free(warned);
    return status;
}
