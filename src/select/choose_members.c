/* A greedy cover, improved by giving up each program in turn and covering again. */
#include "select/choose_members.h"

#include <stdlib.h>

/* Of a size that no member serves; more than any loss costs. */
static const double unserved_cost = 1000;

/* In weighted mean cost. A member that saves less only gives the rule a way to err. */
static const double least_saving = 0.0005;

typedef struct member_set {
    size_t count;
    size_t members[PORTFOLIO_MAX_MEMBERS];
} member_set;

typedef struct cover {
    const timing_table *table;
    double *costs;  /* weighted, for each candidate and size */
    double *served; /* the least of the members' for each size */
    double *weights;
} cover;

/* The square of the loss makes one bad size count for more than many slightly slow ones. A time
 * that is only predicted is taken to be worse, so that members are chosen on evidence. */
static void fill_costs(cover *state) {
    const timing_table *table = state->table;
    double total = 0;
    for (size_t s = 0; s < table->size_count; s++) {
        state->weights[s] = isfinite(table->sizes[s].best) && !table->sizes[s].held_out
                                ? table->sizes[s].weight
                                : 0;
        total += state->weights[s];
    }
    for (size_t s = 0; s < table->size_count; s++) {
        state->weights[s] = state->weights[s] > 0 ? state->weights[s] / total : 0;
        const double best = log(table->sizes[s].best);
        for (size_t c = 0; state->weights[s] > 0 && c < table->candidate_count; c++) {
            const table_cell *cell = &table->candidates[c].cells[s];
            const double loss = fmax(cell->expected - best, 0) + 1 * cell_deviation(cell);
            state->costs[c * table->size_count + s] =
                state->weights[s] * fmin(loss + 2 * loss * loss, unserved_cost);
        }
    }
}

/* The mean cost with one more candidate, which may be kept. */
static double cost_with(cover *state, size_t candidate, bool keep) {
    const double *costs = state->costs + candidate * state->table->size_count;
    double sum = 0;
    for (size_t s = 0; s < state->table->size_count; s++) {
        const double least = costs[s] < state->served[s] ? costs[s] : state->served[s];
        state->served[s] = keep ? least : state->served[s];
        sum += least;
    }
    return sum;
}

static bool has_program(const timing_table *table, const member_set *set, size_t among,
                        size_t candidate) {
    for (size_t i = 0; i < among; i++) {
        if (table->candidates[set->members[i]].program == table->candidates[candidate].program) {
            return true;
        }
    }
    return false;
}

/* Adds the members that save most, and returns the cost, with a charge for each member. */
static double extend(cover *state, member_set *set) {
    const timing_table *table = state->table;
    for (size_t s = 0; s < table->size_count; s++) {
        state->served[s] = state->weights[s] * unserved_cost;
    }
    double cost = INFINITY;
    size_t programs = 0;
    for (size_t i = 0; i < table->settings.max_members; i++) {
        double least = cost - least_saving;
        const bool is_given = i < set->count;
        for (size_t c = 0; !is_given && c < table->candidate_count; c++) {
            const bool is_new = !has_program(table, set, i, c);
            if (table->candidates[c].measured &&
                !(is_new && programs == table->settings.max_programs)) {
                const double with = cost_with(state, c, false) + (is_new ? least_saving : 0);
                if (with < least) {
                    least = with;
                    set->members[i] = c;
                    set->count = i + 1;
                }
            }
        }
        if (i == set->count) {
            break;
        }
        programs += !has_program(table, set, i, set->members[i]);
        cost = cost_with(state, set->members[i], true);
    }
    return cost + least_saving * (double)(set->count + programs);
}

static member_set without_program(const timing_table *table, const member_set *set, size_t member) {
    member_set rest = {0};
    for (size_t i = 0; i < set->count; i++) {
        if (table->candidates[set->members[i]].program !=
            table->candidates[set->members[member]].program) {
            rest.members[rest.count++] = set->members[i];
        }
    }
    return rest;
}

hone_status choose_members(timing_table *table, bool thorough) {
    const size_t sizes = table->size_count;
    double *memory = calloc((table->candidate_count + 2) * sizes + 1, sizeof *memory);
    REQUIRE_MEMORY(memory);
    cover state = {table, memory + 2 * sizes, memory + sizes, memory};
    fill_costs(&state);
    member_set best = {0};
    double least = extend(&state, &best);
    for (size_t i = 0, changes = 0; thorough && i < best.count && changes < PORTFOLIO_MAX_MEMBERS;
         i++) {
        member_set other = without_program(table, &best, i);
        const double cost = extend(&state, &other);
        if (cost < least - 1e-9) {
            least = cost;
            best = other;
            changes++;
            i = SIZE_MAX;
        }
    }
    free(memory);
    for (size_t c = 0; c < table->candidate_count; c++) {
        table->candidates[c].is_member = false;
    }
    table->member_count = best.count;
    for (size_t i = 0; i < best.count; i++) {
        table->members[i] = best.members[i];
        table->candidates[best.members[i]].is_member = true;
    }
    return HONE_OK;
}
