/* A time is modelled as the candidate's sum of terms, times a factor for the size that all
 * candidates share. That factor takes up what the terms miss alike for all, such as a cache's
 * capacity; it changes no ranking, so the rule does without it.
 *
 * One pooled model is fitted to all the times first. Each candidate's own then leans on it with the
 * weight of a fraction of a measurement, which decides where the candidate has none. */
#include "select/fit_models.h"

#include "base/arena.h"
#include "base/number.h"
#include "select/least_squares.h"
#include "select/model_terms.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    PRIOR_ROWS = 24,
    POOLED_ROWS = 1000,
    ROUNDS = 2
};

typedef struct fitting {
    timing_table *table;
    extent_roles roles;
    term_list list;
    double pooled[TERM_LIST_CAPACITY], least_gain[TERM_LIST_CAPACITY];
    double *matrix, *target;
    double *prior; /* one candidate's pooled time at each size */
    size_t round;
    size_t *row_size;
    double *row_seconds;
} fitting;

/* A time matters less the further it is from the best. */
static double relevance(const table_size *size, double seconds) {
    return pow(size->best / seconds, 0.5);
}

/* A term with a condition fits noise most easily, and the constant always belongs. */
static void set_least_gains(fitting *fit, size_t measured) {
    for (size_t j = 0; j < fit->list.count; j++) {
        const double price = j == 0                                     ? 0.01
                             : term_is_conditional(&fit->list.terms[j]) ? 15
                             : j < fit->list.shared                     ? 1
                                                                        : 2;
        fit->least_gain[j] = price / (double)(measured + 8);
    }
}

/* Rows are in relative error. */
static void fill_row(fitting *fit, const least_squares *problem, size_t row, const tiling *tiles,
                     table_size *size, double seconds) {
    factors_set_tiling(&size->factors, tiles);
    const double scale = fit->target[row] / seconds;
    for (size_t j = 0; j < problem->columns; j++) {
        fit->matrix[j * problem->rows + row] =
            term_value(&fit->list.terms[j], &size->factors) * scale;
    }
}

static hone_status fit_pooled_terms(fitting *fit, size_t measured, double *error) {
    timing_table *table = fit->table;
    const size_t stride = (measured + POOLED_ROWS - 1) / POOLED_ROWS;
    least_squares problem = {.rows = (measured + stride - 1) / stride,
                             .matrix = fit->matrix,
                             .target = fit->target,
                             .most = MODEL_MAX_TERMS,
                             .least_gain = fit->least_gain};
    size_t seen = 0;
    for (size_t c = 0; c < table->candidate_count; c++) {
        const table_candidate *candidate = &table->candidates[c];
        model_terms_list(&candidate->readings[0], fit->roles, &fit->list);
        problem.columns = fit->list.shared;
        for (size_t s = 0; s < table->size_count; s++) {
            if (table_learns_from(table, c, s) && seen++ % stride == 0) {
                const size_t row = (seen - 1) / stride;
                const double seconds = candidate->cells[s].seconds;
                fit->target[row] = relevance(&table->sizes[s], seconds);
                fill_row(fit, &problem, row, &candidate->readings[0], &table->sizes[s], seconds);
            }
        }
    }
    set_least_gains(fit, problem.rows);
    return least_squares_solve(&problem, fit->pooled, error);
}

/* Higher powers can mimic a cache's edge, and then go wild beyond the range. So they are allowed
 * only if the times cannot be explained without them. */
static hone_status fit_pooled(fitting *fit, size_t measured) {
    double errors[MAX_EXTRA_DEGREE + 1];
    int degree = 0;
    for (int tried = 0; tried <= MAX_EXTRA_DEGREE; tried++) {
        fit->roles.extra_degree = tried;
        TRY(fit_pooled_terms(fit, measured, &errors[tried]));
        degree = errors[tried] < 0.6 * errors[degree] ? tried : degree;
    }
    fit->roles.extra_degree = degree;
    return degree == MAX_EXTRA_DEGREE ? HONE_OK : fit_pooled_terms(fit, measured, errors);
}

/* The pooled model with a reading's tiling, scaled to the candidate's times. */
static void predict_prior(fitting *fit, size_t c, const tiling *tiles) {
    timing_table *table = fit->table;
    double sum = 0;
    double weights = 0.1;
    for (size_t s = 0; s < table->size_count; s++) {
        table_size *size = &table->sizes[s];
        factors_set_tiling(&size->factors, tiles);
        fit->prior[s] = 1e-12;
        for (size_t j = 0; j < fit->list.shared; j++) {
            fit->prior[s] += fit->pooled[j]
                                 ? fit->pooled[j] * term_value(&fit->list.terms[j], &size->factors)
                                 : 0;
        }
        if (table_learns_from(table, c, s)) {
            sum += log(table->candidates[c].cells[s].seconds / fit->prior[s]) - size->offset;
            weights++;
        }
    }
    for (size_t s = 0; s < table->size_count; s++) {
        fit->prior[s] *= exp(sum / weights);
    }
}

static size_t choose_rows(fitting *fit, size_t c) {
    const timing_table *table = fit->table;
    const table_cell *cells = table->candidates[c].cells;
    size_t rows = 0;
    size_t lacking = 0;
    for (size_t s = 0; s < table->size_count; s++) {
        lacking += !table->sizes[s].held_out && !table_learns_from(table, c, s);
    }
    const size_t stride = lacking / PRIOR_ROWS + 1;
    for (size_t s = 0, seen = 0; s < table->size_count; s++) {
        if (table_learns_from(table, c, s)) {
            const table_size *size = &table->sizes[s];
            const double seconds = cells[s].seconds * exp(-size->offset);
            const double modelled =
                fit->round ? fmax(fmin(exp(cells[s].expected), seconds), seconds / 4) : seconds;
            fit->target[rows] = relevance(size, fmax(modelled * exp(size->offset), size->best)) *
                                sqrt(seconds / modelled);
            fit->row_seconds[rows] = seconds;
            fit->row_size[rows++] = s;
        } else if (!table->sizes[s].held_out && seen++ % stride == 0) {
            fit->target[rows] = 0.1;
            fit->row_seconds[rows] = fit->prior[s];
            fit->row_size[rows++] = s;
        }
    }
    return rows;
}

/* To four digits, which keeps the text short. */
static double round_coefficient(double coefficient) {
    const int exponent = (int)floor(log10(coefficient)) - 3;
    char digits[NUMBER_TEXT_BYTES];
    snprintf(digits, sizeof digits, "%lde%d", lround(coefficient / pow(10, exponent)), exponent);
    return number_scan_real(digits, NULL);
}

static hone_status fit_reading(fitting *fit, size_t c, time_model *model, double *error) {
    model_terms_list(&model->tiles, fit->roles, &fit->list);
    predict_prior(fit, c, &model->tiles);
    const least_squares problem = {.rows = choose_rows(fit, c),
                                   .columns = fit->list.count,
                                   .matrix = fit->matrix,
                                   .target = fit->target,
                                   .most = (size_t)MODEL_MAX_TERMS,
                                   .least_gain = fit->least_gain};
    set_least_gains(fit, fit->table->candidates[c].measured);
    for (size_t row = 0; row < problem.rows; row++) {
        fill_row(fit, &problem, row, &model->tiles, &fit->table->sizes[fit->row_size[row]],
                 fit->row_seconds[row]);
    }
    double coefficients[TERM_LIST_CAPACITY];
    TRY(least_squares_solve(&problem, coefficients, error));
    for (size_t j = 0; j < problem.columns; j++) {
        const double coefficient = coefficients[j] * fit->list.terms[j].coefficient;
        if (isnormal(coefficient)) {
            model->terms[model->count] = fit->list.terms[j];
            model->terms[model->count++].coefficient = round_coefficient(coefficient);
        }
    }
    return HONE_OK;
}

static hone_status fit_candidate(fitting *fit, size_t c) {
    table_candidate *candidate = &fit->table->candidates[c];
    double least = INFINITY;
    for (size_t r = 0; r < candidate->reading_count; r++) {
        time_model model = {.tiles = candidate->readings[r]};
        double error = 0;
        TRY(fit_reading(fit, c, &model, &error));
        if (error < least) {
            least = r == 0 ? 0.8 * error : error;
            candidate->model = model;
        }
    }
    for (size_t s = 0; s < fit->table->size_count; s++) {
        const double seconds = time_model_predict(&candidate->model, &fit->table->sizes[s].factors);
        candidate->cells[s].expected = log(fmax(seconds, 1e-12));
    }
    return HONE_OK;
}

static void fit_offsets(timing_table *table) {
    for (size_t s = 0; s < table->size_count; s++) {
        double sum = 0;
        double weights = 1;
        for (size_t c = 0; c < table->candidate_count; c++) {
            const table_cell *cell = &table->candidates[c].cells[s];
            if (table_learns_from(table, c, s)) {
                const double weight = pow(relevance(&table->sizes[s], cell->seconds), 2);
                sum += weight * (log(cell->seconds) - cell->expected);
                weights += weight;
            }
        }
        table->sizes[s].offset = sum / weights;
    }
}

/* Adds to each modelled time the size's offset, and the model's error at measured sizes nearby. */
static void predict_cells(fitting *fit, size_t c) {
    const timing_table *table = fit->table;
    table_cell *cells = table->candidates[c].cells;
    double *errors = fit->row_seconds;
    size_t count = 0;
    for (size_t s = 0; s < table->size_count; s++) {
        cells[s].expected += table->sizes[s].offset;
        if (table_learns_from(table, c, s)) {
            errors[count] = log(cells[s].seconds) - cells[s].expected;
            fit->row_size[count++] = s;
        }
    }
    for (size_t s = 0; s < table->size_count; s++) {
        double sum = 0;
        double weights = 0.5;
        cells[s].distance = INFINITY;
        for (size_t i = 0; isnan(cells[s].seconds) && i < count; i++) {
            const double distance =
                table_distance(&table->sizes[s], &table->sizes[fit->row_size[i]]);
            const double weight = 1 / (1 + distance * distance);
            sum += weight * errors[i];
            weights += weight;
            cells[s].distance = fmin(cells[s].distance, distance);
        }
        cells[s].expected =
            isnan(cells[s].seconds) ? cells[s].expected + sum / weights : log(cells[s].seconds);
    }
}

static extent_roles find_roles(const timing_table *table) {
    shape low;
    shape high;
    table_range(table, &low, &high);
    extent_roles roles = {0};
    for (size_t e = 0; e < low.rank; e++) {
        if (!table->settings.categorical[e]) {
            *(low.extent[e] < high.extent[e] ? &roles.varying : &roles.fixed) |= 1U << e;
        }
    }
    return roles;
}

/* Returns the number of times to learn from. */
static size_t summarise(timing_table *table) {
    size_t total = 0;
    for (size_t s = 0; s < table->size_count; s++) {
        const size_t winner = table_winner(table, s);
        table->sizes[s].best =
            winner == SIZE_MAX ? INFINITY : table->candidates[winner].cells[s].seconds;
        table->sizes[s].offset = 0;
    }
    for (size_t c = 0; c < table->candidate_count; c++) {
        table->candidates[c].measured = 0;
        for (size_t s = 0; s < table->size_count; s++) {
            table->candidates[c].measured += table_learns_from(table, c, s);
        }
        total += table->candidates[c].measured;
    }
    return total;
}

/* Before anything is measured, a time is guessed from the product of the extents. */
static void guess_cells(timing_table *table, size_t c) {
    for (size_t s = 0; s < table->size_count; s++) {
        double doublings = 0;
        for (size_t e = 0; e < SHAPE_MAX_RANK; e++) {
            doublings += table->sizes[s].place[e];
        }
        table->candidates[c].cells[s].expected = log(1e-5 + 1e-12 * exp2(doublings));
    }
}

static hone_status fit_within(timing_table *table, arena *pool) {
    const size_t measured = summarise(table);
    const size_t rows = table->size_count > POOLED_ROWS ? table->size_count : POOLED_ROWS;
    fitting *fit = arena_allocate(pool, 1, sizeof *fit);
    REQUIRE_MEMORY(fit);
    fit->table = table;
    fit->roles = find_roles(table);
    fit->matrix = arena_allocate(pool, rows * TERM_LIST_CAPACITY, sizeof(double));
    fit->target = arena_allocate(pool, rows, sizeof(double));
    fit->prior = arena_allocate(pool, rows, sizeof(double));
    fit->row_seconds = arena_allocate(pool, rows, sizeof(double));
    fit->row_size = arena_allocate(pool, rows, sizeof(size_t));
    REQUIRE_MEMORY(fit->matrix && fit->target && fit->prior && fit->row_seconds && fit->row_size);
    TRY(measured ? fit_pooled(fit, measured) : HONE_OK);
    for (; measured && fit->round < ROUNDS; fit->round++) {
        for (size_t c = 0; c < table->candidate_count; c++) {
            TRY(table->candidates[c].dropped ? HONE_OK : fit_candidate(fit, c));
        }
        fit_offsets(table);
    }
    for (size_t c = 0; c < table->candidate_count; c++) {
        if (!measured) {
            guess_cells(table, c);
        }
        predict_cells(fit, c);
    }
    return HONE_OK;
}

hone_status fit_models(timing_table *table) {
    arena pool = {0};
    const hone_status status = table->size_count ? fit_within(table, &pool) : HONE_OK;
    arena_free(&pool);
    return status;
}
