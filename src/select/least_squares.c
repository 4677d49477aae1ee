/* Lawson and Hanson's active set method on the normal equations, then backward elimination. */
#include "select/least_squares.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_ACTIVE = 24,
    MAX_ROUNDS = 4 * MAX_ACTIVE
};

/* Columns are scaled to length 1. */
typedef struct solver {
    const least_squares *problem;
    double *scale, *projection;
    double *gram; /* a row for each column; only those that have been active are filled */
    double target_square;
    size_t count;
    size_t active[MAX_ACTIVE];
    double value[MAX_ACTIVE];
    double factor[MAX_ACTIVE][MAX_ACTIVE]; /* Cholesky's, of the active columns */
} solver;

static double dot(const double *a, const double *b, size_t count) {
    double sums[4] = {0};
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        for (size_t j = 0; j < 4; j++) {
            sums[j] += a[i + j] * b[i + j];
        }
    }
    for (; i < count; i++) {
        sums[0] += a[i] * b[i];
    }
    return sums[0] + sums[1] + sums[2] + sums[3];
}

static const double *column_of(const solver *state, size_t column) {
    return state->problem->matrix + column * state->problem->rows;
}

static double *gram_row(const solver *state, size_t column) {
    return state->gram + column * state->problem->columns;
}

static void activate(solver *state, size_t column) {
    double *row = gram_row(state, column);
    const bool is_filled = row[column] > 0;
    for (size_t j = 0; !is_filled && j < state->problem->columns; j++) {
        row[j] = dot(column_of(state, column), column_of(state, j), state->problem->rows) *
                 state->scale[column] * state->scale[j];
    }
    state->active[state->count] = column;
    state->value[state->count++] = 0;
}

static void deactivate(solver *state, size_t place) {
    state->count--;
    state->active[place] = state->active[state->count];
    state->value[place] = state->value[state->count];
}

static void substitute_forward(const solver *state, double *vector) {
    for (size_t i = 0; i < state->count; i++) {
        vector[i] = (vector[i] - dot(state->factor[i], vector, i)) / state->factor[i][i];
    }
}

static void solve_unconstrained(solver *state, double *solution) {
    const double ridge = 1e-9;
    for (size_t i = 0; i < state->count; i++) {
        for (size_t j = 0; j <= i; j++) {
            const double rest = gram_row(state, state->active[i])[state->active[j]] -
                                dot(state->factor[i], state->factor[j], j);
            state->factor[i][j] = i == j ? sqrt(fmax(rest, 0) + ridge) : rest / state->factor[j][j];
        }
        solution[i] = state->projection[state->active[i]];
    }
    substitute_forward(state, solution);
    for (size_t i = state->count; i-- > 0;) {
        for (size_t j = i + 1; j < state->count; j++) {
            solution[i] -= state->factor[j][i] * solution[j];
        }
        solution[i] /= state->factor[i][i];
    }
}

/* Moves towards the unconstrained solution, dropping each column that reaches 0 on the way. */
static void solve_active(solver *state) {
    for (;;) {
        double solution[MAX_ACTIVE];
        solve_unconstrained(state, solution);
        double step = 1;
        size_t blocking = state->count;
        for (size_t i = 0; i < state->count; i++) {
            const double reach = state->value[i] / fmax(state->value[i] - solution[i], 1e-300);
            if (solution[i] <= 0 && reach <= step) {
                step = reach;
                blocking = i;
            }
        }
        for (size_t i = 0; i < state->count; i++) {
            state->value[i] += step * (solution[i] - state->value[i]);
        }
        if (blocking == state->count) {
            return;
        }
        deactivate(state, blocking);
    }
}

static double gradient(const solver *state, size_t column) {
    double slope = state->projection[column];
    for (size_t i = 0; i < state->count; i++) {
        slope -= state->value[i] * gram_row(state, state->active[i])[column];
    }
    return slope;
}

static double squared_error(const solver *state) {
    double error = state->target_square;
    for (size_t i = 0; i < state->count; i++) {
        error -= state->value[i] * state->projection[state->active[i]];
    }
    return fmax(error, 0);
}

static void add_columns(solver *state) {
    for (size_t round = 0; round < MAX_ROUNDS && state->count < MAX_ACTIVE; round++) {
        double steepest = 1e-5 * sqrt(state->target_square);
        size_t best = SIZE_MAX;
        for (size_t j = 0; j < state->problem->columns; j++) {
            const double slope = gradient(state, j);
            if (slope > steepest * (1 + 1e-9)) {
                steepest = slope;
                best = j;
            }
        }
        if (best == SIZE_MAX) {
            return;
        }
        activate(state, best);
        solve_active(state);
    }
}

static void remove_columns(solver *state) {
    while (state->count > 1) {
        double least = INFINITY;
        size_t weakest = 0;
        for (size_t i = 0; i < state->count; i++) {
            double unit[MAX_ACTIVE] = {0};
            unit[i] = 1;
            substitute_forward(state, unit);
            const double gain = state->value[i] * state->value[i] / dot(unit, unit, state->count) /
                                state->problem->least_gain[state->active[i]];
            if (gain < least) {
                least = gain;
                weakest = i;
            }
        }
        if (state->count <= state->problem->most && least > squared_error(state)) {
            return;
        }
        deactivate(state, weakest);
        solve_active(state);
    }
}

hone_status least_squares_solve(const least_squares *problem, double *coefficients, double *error) {
    const size_t columns = problem->columns;
    double *memory = calloc(columns * (columns + 2), sizeof *memory);
    REQUIRE_MEMORY(memory);
    solver state = {.problem = problem,
                    .scale = memory,
                    .projection = memory + columns,
                    .gram = memory + 2 * columns,
                    .target_square = dot(problem->target, problem->target, problem->rows)};
    for (size_t j = 0; j < columns; j++) {
        const double *column = column_of(&state, j);
        const double square = dot(column, column, problem->rows);
        if (isnormal(square)) {
            state.scale[j] = 1 / sqrt(square);
            state.projection[j] = dot(column, problem->target, problem->rows) * state.scale[j];
        }
    }
    add_columns(&state);
    remove_columns(&state);
    memset(coefficients, 0, columns * sizeof *coefficients);
    for (size_t i = 0; i < state.count; i++) {
        coefficients[state.active[i]] = state.value[i] * state.scale[state.active[i]];
    }
    *error = squared_error(&state);
    free(memory);
    return HONE_OK;
}
